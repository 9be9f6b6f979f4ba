"""Finds definitions by their shape, which is much the same across languages."""

import re

from gitforge.model.facts import Place
from gitforge.text import one_line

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
        r"|(?:\w++\.)++(\w++) = (?:async )?function\b"
        r"|[ \t]++(?:public|private|protected) [^=(;\n]{0,120}?(\w++)\("
        r"|(?:  |\t)(?:  )?(?:(?:async|static|get|set) )*+(?!(?:if|for|while|switch|catch|return|function)\b)"
        r"(\w++) ?\([^()\n'\"]*+\)(?:: [^\n{]++| )\{)"
    ).encode()
)
_IMPL = re.compile(rb"\nimpl\b(?:[^\n{]* for |(?:<[^\n>]*>)? )(\w+)")
_TEST_CASE = re.compile(rb"\n[ \t]*+(?:it|test)(?:\.\w+)?\((?:'([^'\n]+)'|\"([^\"\n]+)\"|`([^`\n]+)`)")


def names(data: bytes) -> set[bytes]:
    return {b"".join(groups) for groups in _DEFINITION.findall(b"\n" + data)}


def definitions(path: str, data: bytes, test_cases: bool = False) -> list[Place]:
    """In the file's order, less helpers nested in a function. With `test_cases`, `test("…")` counts as one."""
    data = b"\n" + data
    matches = [*_DEFINITION.finditer(data), *(_TEST_CASE.finditer(data) if test_cases else ())]
    matches += _IMPL.finditer(data) if path.endswith(".rs") else ()
    found, line, counted = [], 0, 0
    open_: list[tuple[int, str, bool]] = []  # indent, name, and whether it is a Python function
    for match in sorted(matches, key=re.Match.start):
        start = match.start() + 1
        line, counted = line + data.count(b"\n", counted, start), start
        head, name = match[0][1:].lstrip(), match[match.lastindex or 0].decode(errors="replace")
        indent = len(match[0]) - len(head)
        while open_ and open_[-1][0] >= indent:
            open_.pop()
        if not (open_ and open_[-1][2]):
            owner = open_[-1][1] if open_ else ""
            found += [] if match.re is _IMPL else [Place(path, line, name, owner=owner)]
            open_.append((indent, name, head.startswith((b"def ", b"async def "))))
    return found


def signature(data: bytes, line: int) -> str:
    """That line, and as many more as its open brackets need."""
    kept = ""
    for text in data.decode(errors="replace").split("\n")[line - 1 : line + 30]:
        kept += f" {text.strip()}"
        if kept.count("(") <= kept.count(")") or text.rstrip().endswith("{"):
            break
    return one_line(kept.replace("( ", "(").replace(", )", ")").rstrip("{:= "), 160)
