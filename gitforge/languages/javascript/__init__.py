"""JavaScript and TypeScript, and the components that hold them."""

import os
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
    Tree,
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


def _runner(around: Surroundings) -> Runner | None:
    from gitforge.languages.javascript import commands  # these are too slow to load for the push gate

    return commands.runner(around)


def _checks(around: Surroundings) -> list[str]:
    from gitforge.languages.javascript import commands

    return commands.checks(around)


def _split_manifest(name: str, text: str) -> tuple[object, object] | None:
    from gitforge.languages.javascript import commands

    return commands.split_manifest(text) if name == "package.json" else None


def _install(own: Tree, other: Tree) -> list[str]:
    from gitforge.languages.javascript import installs

    return installs.commands(own, other)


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
    checks=_checks,
    called=r"(?i:javascript|typescript|node(js)?|npm)",
    files=Files(
        declaring=r"package\.json|pnpm-workspace\.yaml",
        locking=r"package-lock\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?",
        tests=r"[._-](test|spec|test-d|tst|e2e|cy)\.[cm]?[jt]sx?$|^test(-.+)?\.[cm]?[jt]s$",
        test_support=r"\.snap\Z",
        generated=r"\.min\.js$|^(package-lock\.json|pnpm-lock\.yaml)$",
        vendored=r"node_modules|\.yarn",
        manifests=("package.json",),
        entry_stems=("index",),
    ),
    tests=Tests(
        first_command="npm test",
        first="test/**",
        any_name=True,
        runner_settings=(
            r"^(jest|vitest|ava)(\.[\w-]+)*\.(config|workspace|setup)\.[\w.]+$"
            r"|^\.mocharc\.|^(mocha\.opts|\.taprc)$"
        ),
        split_manifest=_split_manifest,
    ),
    commands=Commands(
        file_runners="node|jest|vitest|mocha|ava|tap|borp|bun|deno|tsx|tape|react-scripts|craco",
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
        install=_install,
        manifest="package.json",
        declared_under=("dependencies", "devDependencies", "peerDependencies", "optionalDependencies"),
    ),
    reports="gitforge.languages.javascript.reports",
    syntax="gitforge.languages.javascript.syntax",
)
