"""JavaScript and TypeScript, and the components that hold them."""

import json
import os
import re
from collections.abc import Collection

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
from gitforge.model.paths import folder_of, name_of
from gitforge.model.proof_commands import Runner

# Functions are owners too, since whole modules are written as one closure.
_SYMBOLS = r"""
(function_declaration name: (_) @name) @definition
(generator_function_declaration name: (_) @name) @definition
(function_signature name: (_) @name) @definition
(class_declaration name: (_) @name) @definition
(abstract_class_declaration name: (_) @name) @definition
(interface_declaration name: (_) @name) @definition
(type_alias_declaration name: (_) @name) @definition
(enum_declaration name: (_) @name) @definition
(method_definition name: [(property_identifier) (private_property_identifier)] @name) @definition
(public_field_definition name: (property_identifier) @name value: (arrow_function)) @definition
(return_statement (function_expression name: (_) @name) @definition)

(export_statement declaration: (_ (variable_declarator name: (identifier) @name) @definition))
(program (_ (variable_declarator name: (identifier) @name) @definition)
  (#not-match? @definition "^\\w+ = require\\b"))
(program (expression_statement
  (assignment_expression
    left: (member_expression property: (_) @name)
    right: [(function_expression) (arrow_function)]) @definition))

; it("…"), it.skip("…") and it.each(rows)("…")
(call_expression
  function: [
    (identifier) @callee
    (member_expression object: (identifier) @callee)
    (call_expression function: (member_expression object: (identifier) @callee))]
  arguments: (arguments . [(string) (template_string) (binary_expression)] @name)
  (#any-of? @callee "it" "test")) @case
"""

# By what a script or a dependency calls it. The first that is named wins.
_RUNNERS = {
    "vitest": "npx --no -- vitest run",
    "jest": "npx --no -- jest",
    "mocha": "npx --no -- mocha",
    "ava": "npx --no -- ava",
    "tap": "npx --no -- tap --disable-coverage",
    "tape": "npx --no -- tape",
    "bun test": "bun test",
    "tsx --test": "npx --no -- tsx --test",
    "borp": "node --test",
    "--test": "node --test",
}
_LOADER_OPTION = r"(?<!\S)(?:--(?:require|import|loader|config)[= ][\w@./-]+|--experimental-(?:strip|transform)-types)"


class _Package:
    """A package.json. A malformed one says nothing."""

    def __init__(self, text: str) -> None:
        try:
            package = json.loads(text)
            self.scripts = {name: str(script) for name, script in package.get("scripts", {}).items()}
            self.tools = set(package.get("devDependencies", ()))
        except (ValueError, AttributeError, TypeError, RecursionError):
            self.scripts = {}
            self.tools = set()

    def test_scripts(self) -> list[str]:
        """The `test` script, and those that it calls."""
        names = sorted(self.scripts.keys() & {"test", "test:unit", "unit"})[:1]
        for name in names:  # it grows on the way
            for word in self.scripts[name].split():
                if word in self.scripts and word not in names:
                    names.append(word)
        return [self.scripts[name] for name in names]

    def has_test_script(self) -> bool:
        """`npm init` writes one that only fails."""
        return "test" in self.scripts and "no test specified" not in " ".join(self.test_scripts())

    def runner_name(self) -> str | None:
        script = " ".join(self.test_scripts())
        called = [name for name in _RUNNERS if re.search(rf"(?<![\w.-]){name}(?![\w.-])", script)]
        installed = [name for name in _RUNNERS if name in self.tools]
        return next(iter(called + installed), None)

    def loader_options(self, runner_name: str) -> list[str]:
        """The options that a runner needs before it can load a test at all."""
        commands = "&&".join(self.test_scripts()).split("&&")
        command = next((command for command in commands if runner_name in command), "")
        if runner_name != "--test":  # node's own options may stand before that
            program = runner_name.split()[0]
            command = command.partition(program)[2]
        return re.findall(_LOADER_OPTION, command)


def _runner(around: Surroundings) -> Runner | None:
    by_script = None
    for manifest in around.manifests("package.json"):
        package = _Package(manifest.text)
        folder = folder_of(manifest.path)
        if name := package.runner_name():
            command = " ".join([_RUNNERS[name], *package.loader_options(name)])
            everything = "npm test" if "test" in package.scripts else ""
            return runner_in(folder, command, selection="{changed_tests}", everything=everything, source=manifest.path)
        if by_script is None and package.has_test_script():
            by_script = runner_in(folder, "npm test", source=manifest.path)
    return by_script or _nodes_own_runner(around)


def _nodes_own_runner(around: Surroundings) -> Runner | None:
    for test in around.tests()[:5]:
        if "node:test" in around.text(test):
            return runner_in("", "node --test", selection="{changed_tests}", source=test)
    return None


def _installed_modules(files: Collection[str]) -> list[str]:
    packages = [folder_of(path) for path in files if name_of(path) == "package.json"]
    return [os.path.join(package, "node_modules") for package in ["", *packages]]


def _lend(loan: Loan) -> None:
    (loan.tools / "lib").mkdir(exist_ok=True)  # npx fails without it
    loan.variables["NPM_CONFIG_PREFIX"] = str(loan.tools)
    # npm looks for its global settings, such as a registry, under the prefix.
    settings = {name.upper(): value for name, value in loan.inherited.items()}
    node = loan.which("node")
    if node and "NPM_CONFIG_GLOBALCONFIG" not in settings:
        nodes_prefix = os.path.dirname(os.path.dirname(os.path.realpath(node)))
        global_settings = os.path.join(settings.get("NPM_CONFIG_PREFIX") or nodes_prefix, "etc/npmrc")
        if os.path.exists(global_settings):
            loan.variables["NPM_CONFIG_GLOBALCONFIG"] = global_settings


LANGUAGE = Language(
    name="javascript",
    extensions="js jsx mjs cjs ts tsx mts cts vue svelte astro",
    grammars=(
        Grammar("ts mts cts", "tree_sitter_typescript.language_typescript", _SYMBOLS),
        # TSX takes in JavaScript and JSX, and most of Flow.
        Grammar("js jsx mjs cjs tsx", "tree_sitter_typescript.language_tsx", _SYMBOLS),
    ),
    runner=_runner,
    files=Files(
        tests=r"[._-](test|spec|test-d|tst|e2e|cy)\.[cm]?[jt]sx?$|^test(-.+)?\.[cm]?[jt]s$",
        test_support=r"\.snap\Z",
        generated=r"\.min\.js$|^(package-lock\.json|pnpm-lock\.yaml)$",
        vendored=r"node_modules|\.yarn",
        manifests=("package.json",),
        entry_stems=("index",),
    ),
    tests=Tests(
        first="test/**",
        any_name=True,
    ),
    commands=Commands(
        file_runners="node|jest|vitest|mocha|ava|tap|borp|bun|deno|tsx",
        tests=r"jest|vitest|mocha|node --test|(?:npm|pnpm|yarn|bun) (?:run )?test\S*",
        checks=r"tsc|eslint|(?:npm|pnpm|yarn|bun) (?:run )?(?:lint|build|check|typecheck)\S*",
        launchers="npx",
        launcher_options="--no --",
        variables="NODE_ENV",
        options="--run|--grep",
    ),
    dependencies=Dependencies(
        pointers=("NODE_PATH", "npm_config_prefix"),
        programs=("node_modules/.bin",),
        copied=_installed_modules,
        lend=_lend,
        caches=("node_modules",),
    ),
    reports="gitforge.languages.javascript.reports",
    syntax="gitforge.languages.javascript.syntax",
)
