"""Ruby."""

import os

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
(class name: [(constant) @name (scope_resolution name: (_) @name)]) @definition
(module name: [(constant) @name (scope_resolution name: (_) @name)]) @definition
(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(assignment left: (constant) @name) @definition

(call !receiver method: (identifier) @callee arguments: (argument_list . (string) @name)
  (#any-of? @callee "it" "specify" "example" "scenario" "test")) @case
; An example with no title goes by its body: it { is_expected.to be_valid }
(call !receiver method: (identifier) @callee !arguments block: (_ body: (_) @name)
  (#any-of? @callee "it" "specify")) @case
"""


def _runner(around: Surroundings) -> Runner | None:
    for gemfile in around.manifests("Gemfile"):
        if "rspec" in gemfile.text:
            folder = folder_of(gemfile.path)
            return runner_in(folder, "bundle exec rspec", selection="{changed_tests}", source=gemfile.path)
    return None


def _lend(loan: Loan) -> None:
    loan.variables["GEM_HOME"] = str(loan.tools)
    if users_gems := loan.inherited.get("GEM_HOME"):
        # With no GEM_PATH this ends in a separator, which stands for the default folders.
        loan.variables["GEM_PATH"] = users_gems + os.pathsep + loan.inherited.get("GEM_PATH", "")


LANGUAGE = Language(
    name="ruby",
    extensions="rb",
    grammars=(Grammar("rb", "tree_sitter_ruby.language", _SYMBOLS),),
    runner=_runner,
    called=r"[Rr]uby",
    files=Files(
        declaring=r"Gemfile|.+\.gemspec",
        locking=r"Gemfile\.lock",
        tests=r"_(test|spec)\.rb$|^test[_-].+\.rb$",
        settings="^gemfile$",
    ),
    tests=Tests(first_command="rspec", runner_settings=r"^\.rspec$"),
    commands=Commands(file_runners="rspec", tests="rspec", launchers="bundle exec"),
    dependencies=Dependencies(lend=_lend),
    reports="gitforge.languages.ruby.reports",
    syntax="gitforge.languages.ruby.syntax",
)
