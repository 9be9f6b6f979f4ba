"""Rust."""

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

_SYMBOLS = r"""
(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(macro_definition name: (_) @name) @function
(struct_item name: (_) @name) @definition
(enum_item name: (_) @name) @definition
(union_item name: (_) @name) @definition
(trait_item name: (_) @name) @definition
(type_item name: (_) @name) @definition
(associated_type name: (_) @name) @definition
(const_item name: (_) @name) @definition
(static_item name: (_) @name) @definition
(impl_item type: [
  (type_identifier) @name
  (generic_type type: (type_identifier) @name)
  (scoped_type_identifier name: (_) @name)
  (reference_type type: (type_identifier) @name)]) @block

((attribute_item) @mark . [(attribute_item) (line_comment)]* . (function_item name: (_) @name) @test
  (#match? @mark "^#\\[(\\w+::)?test\\b"))

; What a macro such as `proptest!` or `cfg_if!` is given is not parsed, and is only tokens.
(token_tree ["fn" "struct" "enum" "trait"] @keyword . (identifier) @name @definition)
(token_tree (token_tree) @mark . ("#" . (token_tree))* . "async"? . "fn" . (identifier) @name @test
  (#match? @mark "^\\[(\\w+::)?test\\b"))
"""


def _runner(around: Surroundings) -> Runner | None:
    """Cargo cannot pick tests by file, and a crate's deciding test often lies in another of its workspace."""
    manifests = around.manifests("Cargo.toml")
    if not manifests:
        return None
    for manifest in manifests:
        if "[workspace" in manifest.text:
            return runner_in(folder_of(manifest.path), "cargo test --workspace", source=manifest.path)
    nearest = manifests[0].path
    return runner_in(folder_of(nearest), "cargo test", source=nearest)


def _lend(loan: Loan) -> None:
    loan.variables["CARGO_INSTALL_ROOT"] = str(loan.tools)


LANGUAGE = Language(
    name="rust",
    extensions="rs",
    grammars=(Grammar("rs", "tree_sitter_rust.language", _SYMBOLS),),
    runner=_runner,
    called=r"[Rr]ust|[Cc]argo",
    files=Files(
        declaring=r"Cargo\.toml",
        locking=r"Cargo\.lock",
        tests=r"_(test|spec)\.rs$|^tests\.rs$",
        manifests=("Cargo.toml",),
        entry_stems=("mod", "lib", "main"),
    ),
    tests=Tests(first_command="cargo test", any_name=True, only_marked=True),
    commands=Commands(build_tools="cargo", options="--lib|--test|--workspace"),
    dependencies=Dependencies(
        pointers=("CARGO_TARGET_DIR",),
        lend=_lend,
        manifest="Cargo.toml",
        declared_under=("dependencies", "dev-dependencies", "build-dependencies", "target", "workspace.dependencies"),
    ),
    reports="gitforge.languages.rust.reports",
    syntax="gitforge.languages.rust.syntax",
)
