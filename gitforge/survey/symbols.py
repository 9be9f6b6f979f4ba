"""Finds definitions by their shape, which is much the same across languages."""

import re

from gitforge.facts import Place

_MODIFIERS = (
    r"(?:(?:export|default|declare|pub(?:\([a-z]+\))?|async|unsafe|public|private|protected|static|final"
    r"|abstract|sealed|data|override) )*+"
)
_KEYWORDS = r"def|class|function\*?|(?:const )?fn|func(?: \([^)\n]*\))?|fun|struct|enum|trait|interface|type|record"
# Each line start is a literal newline, which the regex engine can skip to.
_DEFINITION = re.compile(
    (
        rf"\n(?:[ \t]*+{_MODIFIERS}(?:{_KEYWORDS}|macro_rules!) (\w++)(?=[ ]?[(<:={{;\[]| (?:extends|implements"
        r"|struct|interface|func|where)\b|\r?\n)"
        r"|(?:export |pub )?(?:const|let|var|static) (\w++)(?! = require)"
        r"|([A-Z][A-Z0-9_]{2,}+) ?[:=]"
        r"|[\w.]++(?<=\w) = (?:async )?function (\w++)"
        r"|[ \t]++(?:public|private|protected) [^=(;\n]{0,120}?(\w++)\("
        r"|(?:  |\t)(?:  )?(?:(?:async|static|get|set) )*+(?!(?:if|for|while|switch|catch|return|function)\b)"
        r"(\w++) ?\([^()\n'\"]*+\)(?:: [^\n{]++| )\{)"
    ).encode()
)
_TEST_CASE = re.compile(rb"\n[ \t]*+(?:it|test)(?:\.\w+)?\((?:'([^'\n]+)'|\"([^\"\n]+)\"|`([^`\n]+)`)")


def names(data: bytes) -> set[bytes]:
    return {b"".join(groups) for groups in _DEFINITION.findall(b"\n" + data)}


def definitions(path: str, data: bytes, test_cases: bool = False) -> list[Place]:
    """In the file's order. With `test_cases`, JavaScript's `test("…")` counts as one."""
    data = b"\n" + data
    matches = [*_DEFINITION.finditer(data), *(_TEST_CASE.finditer(data) if test_cases else ())]
    found, line, counted = [], 0, 0
    for match in sorted(matches, key=re.Match.start):
        start = match.start() + 1
        line, counted = line + data.count(b"\n", counted, start), start
        name = match[match.lastindex or 0].decode(errors="replace")
        found.append(Place(path, line, name, _signature(data[start : start + 400].decode(errors="replace"))))
    return found


def _signature(text: str) -> str:
    """The first line, and as many more as its open brackets need."""
    kept = ""
    for line in text.split("\n"):
        kept += f" {line.strip()}"
        if kept.count("(") <= kept.count(")") or line.rstrip().endswith("{"):
            break
    return kept.replace("( ", "(").replace(", )", ")").strip().rstrip("{:= ")
