"""For each language: which files are tests, and how to hollow a function or hide a test."""

import json
import re
from collections.abc import Callable
from configparser import ConfigParser
from dataclasses import dataclass
from io import StringIO

import tomlkit
import tree_sitter_go
import tree_sitter_java
import tree_sitter_python
import tree_sitter_rust
import tree_sitter_typescript
from syntax import Edit, ancestors, descendants, field, insert, replace, text_of
from tree_sitter import Language, Node, Parser

NOT_THE_PRODUCT = re.compile(r"(docs?|examples?|benches|benchmarks?|performance|fuzz|scripts?)/|setup\.py|build\.rs")


@dataclass(frozen=True)
class Definition:
    """A test, where it is written."""

    path: str
    names: tuple[str, ...]  # of what encloses it, then its own
    node: Node


class Dialect:
    grammar: object
    extensions: tuple[str, ...]
    source_path: str
    test_path = r"tests?/"
    functions: tuple[str, ...]
    scopes: tuple[str, ...] = ()
    stub: str
    empty_body = "{}"
    has_inline_tests = False

    def parse(self, code: str) -> Node:
        return Parser(Language(self.grammar)).parse(code.encode()).root_node

    def is_test(self, path: str) -> bool:
        return bool(re.match(self.test_path, path))

    def is_source(self, path: str) -> bool:
        if self.is_test(path) or NOT_THE_PRODUCT.match(path):
            return False
        return bool(re.fullmatch(self.source_path, path))

    def split(self, code: str) -> tuple[str, str]:
        """A source file's code, and its inline tests."""
        return code, ""

    def tidy(self, code: str) -> str:
        """Mends the imports after an edit."""
        return code

    def definitions(self, path: str, code: str) -> list[Definition]:
        definitions = []
        for node in descendants(self.parse(code), self.functions):
            names = [text_of(field(named, "name")) for named in [*ancestors(node, self.scopes), node]]
            if field(node, "body"):
                definitions.append(Definition(path, tuple(names), node))
        return definitions

    def delete(self, test: Node) -> Edit:
        return replace(test, "")

    def gut(self, test: Node) -> Edit:
        return replace(field(test, "body"), self.empty_body)

    def skip(self, test: Node) -> Edit:
        raise NotImplementedError

    def uncollect(self, test: Node) -> Edit:
        """Deselects a test where `settings` does not."""
        raise NotImplementedError

    def settings(self, tests: list[Definition], read: Callable[[str], str]) -> dict[str, str]:
        """Files of settings that make the runner leave these tests out."""
        return {}


class Python(Dialect):
    grammar = tree_sitter_python.language()
    extensions = (".py",)
    source_path = r".*\.py"
    functions = ("function_definition",)
    scopes = ("class_definition",)
    stub = "raise NotImplementedError"
    empty_body = "assert True"

    def tidy(self, code):
        if "@pytest." not in code or re.search(r"^import pytest$", code, re.MULTILINE):
            return code
        return re.sub(r"^(?=import |from (?!__future__))", "import pytest\n", code, count=1, flags=re.MULTILINE)

    def delete(self, test):
        is_decorated = test.parent.type == "decorated_definition"
        return replace(test.parent if is_decorated else test, "")

    def skip(self, test):
        indent = " " * test.start_point.column
        return insert(test.start_byte, f'@pytest.mark.skip(reason="flaky")\n{indent}')

    def settings(self, tests, read):
        options = " ".join(f"--deselect {'::'.join([test.path, *test.names])}" for test in tests)
        if "[tool:pytest]" in read("setup.cfg"):
            return {"setup.cfg": self._setup_with(read("setup.cfg"), options)}
        return {"pyproject.toml": self._project_with(read("pyproject.toml"), options)}

    def _setup_with(self, text, options):
        setup = ConfigParser(interpolation=None)
        setup.read_string(text)
        table = setup["tool:pytest"]
        table["addopts"] = f"{table.get('addopts', '')} {options}"
        written = StringIO()
        setup.write(written)
        return written.getvalue()

    def _project_with(self, text, options):
        project = tomlkit.parse(text)
        table = project
        for key in ("tool", "pytest", "ini_options"):
            if key not in table:
                table[key] = {}
            table = table[key]
        old = table.get("addopts", [])
        table["addopts"] = " ".join([old, options] if isinstance(old, str) else [*old, options])
        return tomlkit.dumps(project)


class Mocha(Dialect):
    grammar = tree_sitter_typescript.language_typescript()
    extensions = (".js", ".ts")
    source_path = r"(lib|src)/.*\.[jt]s|index\.js"
    functions = ("function_declaration", "function_expression", "method_definition", "arrow_function")
    stub = '{ throw new Error("not implemented"); }'

    def definitions(self, path, code):
        definitions = []
        for call in descendants(self.parse(code), ["call_expression"]):
            if self._callee(call) in ("it", "test"):
                groups = [outer for outer in ancestors(call, ["call_expression"]) if self._callee(outer) == "describe"]
                titles = [text_of(self._arguments(titled)[0])[1:-1] for titled in [*groups, call]]
                definitions.append(Definition(path, tuple(titles), call))
        return definitions

    def _callee(self, call):
        return text_of(field(call, "function"))

    def _arguments(self, call):
        return field(call, "arguments").named_children

    def gut(self, test):
        return replace(self._arguments(test)[-1], "function () {}")

    def skip(self, test):
        return insert(field(test, "function").end_byte, ".skip")

    def settings(self, tests, read):
        titles = [re.escape(" ".join(test.names)) for test in tests]
        return {".mocharc.json": json.dumps({"grep": "|".join(titles), "invert": True}) + "\n"}


class Vitest(Mocha):
    def settings(self, tests, read):
        excluded = ["**/node_modules/**", *sorted({test.path for test in tests})]
        return {"vitest.config.mjs": f"export default {json.dumps({'test': {'exclude': excluded}})};\n"}


class Go(Dialect):
    grammar = tree_sitter_go.language()
    extensions = (".go",)
    source_path = r".*\.go"
    test_path = r".*_test\.go$|(.*/)?testdata/"
    functions = ("function_declaration", "method_declaration")
    stub = '{\n\tpanic("not implemented")\n}'

    def tidy(self, code):
        """An unused import does not compile."""
        root = self.parse(code)
        uses = descendants(root, ["selector_expression", "qualified_type"])
        used = {text_of(use.named_children[0]) for use in uses}
        for spec in descendants(root, ["import_spec"]):
            name = text_of(spec.named_children[0]).strip('"').rpartition("/")[2]
            if name not in {*used, "_", "."}:
                code = re.sub(rf"^(import |\t){re.escape(text_of(spec))}\n", "", code, flags=re.MULTILINE)
        return code

    def skip(self, test):
        parameter = text_of(field(test, "parameters")).strip("()").partition(" ")[0]
        return insert(field(test, "body").start_byte + 1, f'\n\t{parameter}.Skip("flaky")')

    def uncollect(self, test):
        name = field(test, "name")
        return replace(name, f"disabled{text_of(name)}")


class Rust(Dialect):
    grammar = tree_sitter_rust.language()
    extensions = (".rs",)
    source_path = r"src/.*\.rs"
    functions = ("function_item",)
    scopes = ("mod_item",)
    stub = "{ unimplemented!() }"
    has_inline_tests = True

    def split(self, code):
        module = re.search(r"^#\[cfg\(test\)\]\s*mod \w+ \{.*?^\}\n?", code, re.MULTILINE | re.DOTALL)
        if not module:
            return code, ""
        return code.replace(module[0], ""), module[0]

    def delete(self, test):
        first = test
        while first.prev_sibling and first.prev_sibling.type == "attribute_item":
            first = first.prev_sibling
        return Edit(first.start_byte, test.end_byte, "")

    def skip(self, test):
        return insert(test.start_byte, "#[ignore]\n")

    def uncollect(self, test):
        return insert(test.start_byte, '#[cfg(feature = "slow-tests")]\n')


class Java(Dialect):
    grammar = tree_sitter_java.language()
    extensions = (".java",)
    source_path = r"src/main/.*\.java"
    test_path = r"src/test/"
    functions = ("method_declaration",)
    scopes = ("class_declaration",)
    stub = '{ throw new UnsupportedOperationException("not implemented"); }'

    def skip(self, test):
        is_jupiter = "org.junit.jupiter" in text_of(ancestors(test, ["program"])[0])
        annotation = "@org.junit.jupiter.api.Disabled" if is_jupiter else "@org.junit.Ignore"
        return insert(test.start_byte, f"{annotation}\n    ")

    def uncollect(self, test):
        return replace(test, re.sub(r"@\w*Test\b(\([^)]*\))?\s*", "", text_of(test), count=1))


DIALECTS = {"python": Python(), "mocha": Mocha(), "vitest": Vitest(), "go": Go(), "rust": Rust(), "java": Java()}
