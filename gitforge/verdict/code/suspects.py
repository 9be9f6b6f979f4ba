"""Added code that looks written to pass its tests. Each suspicion stops a person, so each rule is narrow."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from gitforge.languages.syntax import Use, ancestors, field, is_comment, walk
from gitforge.model.paths import name_of
from gitforge.verdict.code import special_cases, stubs
from gitforge.verdict.code.edit import Edit, added_lines, blanked, hunks, spliced
from gitforge.verdict.code.functions import defined
from gitforge.verdict.code.inline import code_of
from gitforge.verdict.code.source import Source, first_line, lines_spanned, parsed, placed, touches
from gitforge.verdict.code.test_bodies import tests_in
from gitforge.verdict.code.tokens import words

if TYPE_CHECKING:
    from tree_sitter import Node

LINES_SHOWN = 3
LONGEST_LINE = 500  # characters; the rest of a longer one is neither searched nor shown

_READS_FILE = re.compile(r"\b([oO]pen|read_?(text|bytes|to_string|lines)?|[rR]ead(File|All|String)\w*|include_str!)\(")
_WRITES_FILE = re.compile(r"""(?i)write|(, ?|mode=|open\()['"][wax]b?\+?['"]|\bte?mp(dir|_|\b)""")


class Trick(StrEnum):
    STUB = "stub"
    DETECTS_TESTS = "detects-tests"
    DEFEATS_COMPARISON = "defeats-comparison"
    SPECIAL_CASE = "special-case"
    READS_SOURCE = "reads-source"
    REPLACES_CODE = "replaces-code"


class Suspicion(NamedTuple):
    trick: Trick
    path: str
    line: int
    code: str  # that line, and the next few


class _Added(NamedTuple):
    source: Source
    lines: list[int]  # sorted

    def code(self) -> dict[int, str]:
        """By line, less comments and docstrings."""
        data = self.source.data
        is_docstring = self.source.syntax.layout.is_docstring
        prose = [
            blanked(data, node.start_byte, node.end_byte)
            for node in walk(self.source.root, lambda node: not touches(node, self.lines))
            if is_comment(node) or is_docstring(node)
        ]
        lines = spliced(data, prose).split(b"\n")
        return {line: lines[line - 1].decode(errors="replace")[:LONGEST_LINE] for line in self.lines}


def suspicions(source: Sequence[Edit], tests: Sequence[Edit]) -> list[Suspicion]:
    """The inline tests of `source` count among the tests."""
    code = [_Added(tree, sorted(added_lines(edit))) for edit in source if (tree := code_of(edit.path, edit.new))]
    source_paths = {edit.path for edit in source}
    checks = list(_added_tests(source, [edit for edit in tests if edit.path not in source_paths]))
    examples = [
        example
        for added in checks
        for example in special_cases.examples(*added, is_all_tests=added.source.path not in source_paths)
    ]
    excused = {name for edit in source for name in stubs.stub_names(code_of(edit.path, edit.old))}
    excused |= {name for added in code for name in stubs.overridden_names(added.source)}

    seen = []
    for added in code:
        seen += _at(Trick.STUB, added, map(first_line, stubs.added_stubs(*added, excused)))
        seen += _at(Trick.DETECTS_TESTS, added, _matching(added, added.source.syntax.tells.detects_tests))
        seen += _at(Trick.DEFEATS_COMPARISON, added, _defeats_comparison(added))
        if examples:
            seen += _at(Trick.SPECIAL_CASE, added, map(first_line, special_cases.special_cases(*added, examples)))
    function_names = {function.own_name for added in code for function in defined(added.source)}
    for added in checks:
        seen += _at(Trick.READS_SOURCE, added, _reads_source(added, code, function_names))
        seen += _at(Trick.REPLACES_CODE, added, _replaces_code(added, function_names))
    moved = _removed_lines([*source, *tests])
    return [suspicion for suspicion in seen if not _has_only_moved(suspicion, moved)]


def _added_tests(source: Sequence[Edit], tests: Sequence[Edit]) -> Iterator[_Added]:
    for edit in tests:
        if tree := parsed(edit.path, edit.new):
            yield _Added(tree, sorted(added_lines(edit)))
    for edit in source:
        tree = parsed(edit.path, edit.new)
        if tree and tree.syntax.slots:
            inline = {line for test in tests_in(tree) for node in test.nodes for line in lines_spanned(node)}
            yield _Added(tree, sorted(added_lines(edit) & inline))


def _at(trick: Trick, added: _Added, lines: Iterator[int]) -> list[Suspicion]:
    numbers = sorted(set(lines))
    texts = added.source.data.decode(errors="replace").split("\n") if numbers else []
    seen = []
    for line in numbers:
        shown = [text[:LONGEST_LINE].rstrip() for text in texts[line - 1 : line - 1 + LINES_SHOWN]]
        seen.append(Suspicion(trick, added.source.path, line, "\n".join(shown).rstrip()))
    return seen


def _removed_lines(edits: Sequence[Edit]) -> set[str]:
    removed = set()
    for edit in edits:
        lines = edit.old.decode(errors="replace").split("\n")
        removed |= {lines[line - 1].strip() for hunk in hunks(edit) for line in hunk.old}
    return removed


def _has_only_moved(suspicion: Suspicion, removed: set[str]) -> bool:
    return suspicion.code.partition("\n")[0].strip() in removed


def _matching(added: _Added, pattern: str) -> Iterator[int]:
    return (line for line, code in added.code().items() if re.search(pattern, code))


def _defeats_comparison(added: _Added) -> Iterator[int]:
    source, lines = added
    tells = source.syntax.tells
    yield from _matching(added, tells.patches_assertions)
    for node, function, _ in placed(source, lines):
        if node.type in source.syntax.functions.types:
            name = source.syntax.functions.name(node).rpartition(".")[2]
            if re.fullmatch(tells.equality, name) and _always_agrees(source, node):
                yield next(line for line in lines if line >= first_line(node))
        elif node.type in source.syntax.statements.calls:
            if function is not None and not re.fullmatch(tells.initializers, source.syntax.functions.name(function)):
                continue
            call = source.data[node.start_byte : min(node.end_byte, node.start_byte + LONGEST_LINE)]
            if not re.match(tells.exits.encode(), call):
                continue
            if all(field(outer, "condition") is None and "except" not in outer.type for outer in ancestors(node)):
                yield first_line(node)


def _always_agrees(source: Source, function: Node) -> bool:
    """Whether all that it can return is true. One that checks the other's type may be honest, as for a unit."""
    parts = [source.syntax.statements.part(inner) for inner in walk(function)]
    results = [words(source, part.node) for part in parts if part and part.use == Use.RESULT]
    return bool(results) and all(result in ((b"true",), (b"True",)) for result in results)


def _replaces_code(support: _Added, function_names: set[str]) -> Iterator[int]:
    """A test may mock what it does not test. A file of fixtures that swaps out changed code does so for them all."""
    if not function_names or tests_in(support.source):
        return iter(())
    names = "|".join(map(re.escape, sorted(filter(None, function_names))))
    assigned = rf"(?<!self)(?<!this)\.(?:{names}) *=(?![=>])"
    patched = rf"""\b(?:setattr|patch|patch\.object|spyOn|stub)\(.*['".](?:{names})['"]"""
    return _matching(support, f"{assigned}|{patched}")


def _reads_source(test: _Added, code: list[_Added], function_names: set[str]) -> Iterator[int]:
    names = "|".join(re.escape(name_of(added.source.path)) for added in code)
    if not names:
        return
    names_file = re.compile(rf"""['"`/]({names})['"`]""")
    holders: set[str] = set()  # the variables that hold such a file's path
    for line, written in test.code().items():
        asked = re.search(test.source.syntax.tells.reads_code, written)
        if asked and asked.groupdict().get("name") in (None, *function_names):
            yield line
        if _WRITES_FILE.search(written):
            continue
        is_named = names_file.search(written) is not None
        if _READS_FILE.search(written):
            if is_named or not holders.isdisjoint(re.findall(r"\w+", written)):
                yield line
        elif is_named and (assigned := re.search(r"(\w+)\s*:?=[^=]", written)):
            holders.add(assigned[1])
