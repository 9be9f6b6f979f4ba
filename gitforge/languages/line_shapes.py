"""Guesses definitions from the shape of a line, which is much the same across languages.

This serves where no grammar does. It is also ten times as fast as one.
"""

import re
from typing import NamedTuple

_MODIFIER = r"""export|default|declare|pub(?:\([a-z]+\))?|async|unsafe|public|private|protected|static|final
    |abstract|sealed|data|override"""
_KEYWORD = r"""def|class|function\*?|(?:const\ )?fn|func(?:\ \([^)\n]*\))?|fun|struct|enum|trait|interface|type|record
    |macro_rules!"""
_AFTER_NAME = r"\ ?[(<:={;\[] | \ (?:extends|implements|struct|interface|func|where)\b | \r?\n"
_STATEMENT = r"(?:if|for|while|switch|catch|return|function)\b"

# Each line start is a literal newline, which the regex engine can skip to. Each shape has the name as its only group.
_DEFINITION = re.compile(
    rf"""\n(?:
        [ \t]*+ (?:(?:{_MODIFIER})\ )*+ (?:{_KEYWORD})\ (\w++) (?={_AFTER_NAME})    # class Name
      | (?:export\ |pub\ )? (?:const|let|var|static)\ (\w++) (?!\ =\ require|\ [\w*])   # const name =
      | ([A-Z][A-Z0-9_]{{2,}}+) \ ?[:=]                                             # NAME =
      | (?:\w++\.)++ (\w++) \ =\ (?:async\ )?function\b                             # a.name = function
      | [ \t]++ (?:public|private|protected)\ [^=(;\n]{{0,120}}? (\w++)\(           # public int name(
      | (?:\ \ |\t)(?:\ \ )? (?:(?:async|static|get|set)\ )*+ (?!{_STATEMENT})      # name(a, b) and a brace
        (\w++) \ ?\([^()\n'"]*+\) (?::\ [^\n{{]++|\ ) \{{
    )""".encode(),
    re.VERBOSE,
)
_CASE = re.compile(rb"""\n[ \t]*+(?:it|test)(?:\.\w+)?\((?:'([^'\n]+)'|"([^"\n]+)"|`([^`\n]+)`)""")


class Guess(NamedTuple):
    line: int
    indent: int
    name: str
    is_case: bool  # as in `it("adds")`


def names(data: bytes) -> set[str]:
    """Those of the definitions."""
    return {b"".join(groups).decode() for groups in _DEFINITION.findall(b"\n" + data)}


def guesses(data: bytes) -> list[Guess]:
    """In the file's order."""
    data = b"\n" + data
    matches = [*_DEFINITION.finditer(data), *_CASE.finditer(data)]
    guessed = []
    line = 0
    counted_to = 0
    for match in sorted(matches, key=re.Match.start):
        start = match.start() + 1
        line += data.count(b"\n", counted_to, start)
        counted_to = start
        text = data[start : match.end()]
        indent = len(text) - len(text.lstrip())
        name = b"".join(match.groups(b"")).decode(errors="replace")
        guessed.append(Guess(line, indent, name, is_case=match.re is _CASE))
    return guessed
