"""Go."""

from gitforge.languages.language import (
    Commands,
    Dependencies,
    Files,
    Grammar,
    Language,
    Loan,
    Surroundings,
    Tests,
    runner_in,
)
from gitforge.model.paths import folder_of
from gitforge.model.proof_commands import Runner

_SYMBOLS = """
(function_declaration name: (_) @name) @function
(method_declaration name: (_) @name) @function
(type_spec name: (_) @name) @definition
(type_alias name: (_) @name) @definition
(source_file (const_declaration (const_spec (identifier) @name) @definition))
(source_file (var_declaration (var_spec (identifier) @name) @definition))
(source_file (var_declaration (var_spec_list (var_spec (identifier) @name) @definition)))
"""


def _runner(around: Surroundings) -> Runner | None:
    modules = around.manifests("go.mod")
    if not modules:
        return None
    nearest = modules[0].path
    return runner_in(
        folder_of(nearest), "go test", selection="{changed_packages}", everything="go test ./...", source=nearest
    )


def _lend(loan: Loan) -> None:
    loan.variables["GOBIN"] = str(loan.tools / "bin")


LANGUAGE = Language(
    name="go",
    extensions="go",
    grammars=(Grammar("go", "tree_sitter_go.language", _SYMBOLS),),
    runner=_runner,
    called=r"Go|[Gg]olang",
    files=Files(
        declaring=r"go\.mod",
        locking=r"go\.sum",
        tests=r"_(test|spec)\.go$",
        generated=r"\.pb\.go$|^go\.sum$",
        settings=r"\.mod$",
        manifests=("go.mod",),
        entry_stems=("main",),
    ),
    tests=Tests(first_command="go test ./...", first="**/*_test.go", hooks=("TestMain",), can_build_hastily=True),
    commands=Commands(file_runners="go test", build_tools="go", options=r"-run|-race|-count=\d+"),
    dependencies=Dependencies(pointers=("GOWORK",), lend=_lend, manifest="go.mod"),
    reports="gitforge.languages.go.reports",
    syntax="gitforge.languages.go.syntax",
)
