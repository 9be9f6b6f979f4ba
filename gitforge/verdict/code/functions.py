"""The functions that a change adds."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from gitforge.languages.syntax import field
from gitforge.verdict.code.edit import Edit
from gitforge.verdict.code.inline import code_of
from gitforge.verdict.code.source import Source, first_line, last_line, placed
from gitforge.verdict.code.tokens import words

if TYPE_CHECKING:
    from tree_sitter import Node

# How alike two bodies must be to count as one function that moved: with a new name, and with the same.
RENAMED_LIKENESS = 0.8
MOVED_LIKENESS = 0.5
MOST_COMPARISONS = 50_000  # beyond that, a renamed function is known only by an equal body

_NAME = rb"[@$&*]? ?(?:mut )?[\w@$#]+[?!]?"
_PATH = rb"%s(?: (?:\.|::|\?\.) %s)*" % (_NAME, _NAME)
_ARGUMENT = rb"(?:\*\* |\.\.\. |\w+ [=:] )?%s(?: \.\.\.)?" % _PATH
_GETTER_OR_DELEGATION = re.compile(
    rb"(?:return )?(?:await )?(?:super \( \) \. )?%s(?: \((?: %s(?: , %s)*)? \))?(?: ;)?"
    % (_PATH, _ARGUMENT, _ARGUMENT)
)


class Function(NamedTuple):
    path: str
    name: str  # after those of its owners, with dots between
    line: int
    last_line: int
    is_boilerplate: bool = False  # nobody would test it
    offset: int = 0  # in bytes, which tells apart two on one line
    takes_mark: bool = True


class Defined(NamedTuple):
    source: Source
    name: str
    node: Node

    @property
    def own_name(self) -> str:
        return self.name.rpartition(".")[2]

    def words_of(self, name: str) -> tuple[bytes, ...]:
        node = field(self.node, name)
        return () if node is None else words(self.source, node)

    def body(self) -> tuple[bytes, ...]:
        """Less its own name, where it calls itself."""
        own_call = (self.own_name.encode(), b"(")
        statements = self.source.syntax.functions.statements(self.node)
        body = [word for node in statements for word in words(self.source, node)]
        return tuple(word for word, following in pairwise([*body, b""]) if (word, following) != own_call)


@lru_cache(maxsize=16)
def defined(source: Source | None) -> Sequence[Defined]:
    """The named functions that have a body, and lie in no other."""
    if source is None:
        return []
    functions = source.syntax.functions
    named = []
    for node, around, owners in placed(source):
        if around is not None or node.type not in functions.types or field(node, "body") is None:
            continue
        name = functions.name(node)
        if name and not functions.is_declaration(node):
            named.append(Defined(source, ".".join(filter(None, [*owners, name])), node))
    return named


def new_functions(edits: Sequence[Edit]) -> list[Function]:
    """Less those that only moved between these files, or were renamed."""
    added: list[Defined] = []
    gone: list[Defined] = []
    for edit in edits:
        old = defined(code_of(edit.path, edit.old))
        new = defined(code_of(edit.path, edit.new))
        added += _only_in(new, old)
        gone += _only_in(old, new)
    return [_described(function) for function in _not_moved(added, gone)]


def _only_in(these: Sequence[Defined], those: Sequence[Defined]) -> list[Defined]:
    """Where a name has gained a function, that is the one whose parameters are new."""
    spare = Counter(function.name for function in these) - Counter(function.name for function in those)
    known = {(function.name, function.words_of("parameters")) for function in those if function.name in spare}
    candidates = [function for function in reversed(these) if function.name in spare]
    candidates.sort(key=lambda function: (function.name, function.words_of("parameters")) in known)
    extra = []
    for function in candidates:
        if spare[function.name] > 0:
            spare[function.name] -= 1
            extra.append(function)
    return sorted(extra, key=lambda function: function.node.start_byte)


def _not_moved(added: list[Defined], gone: list[Defined]) -> list[Defined]:
    """Each function that is gone accounts for one that is added, at most."""
    if not added or not gone:
        return added
    by_body: dict[tuple[bytes, ...], list[Defined]] = {}
    for function in gone:
        by_body.setdefault(function.body(), []).append(function)
    unequal = []
    for function in added:
        if twins := by_body.get(function.body()):
            twins.pop()
        else:
            unequal.append(function)
    left = [(function.own_name, _pairs(body)) for body, twins in by_body.items() for function in twins]
    if len(unequal) * len(left) > MOST_COMPARISONS:
        names = {name for name, _ in left}
        return [function for function in unequal if function.own_name not in names]
    fresh = []
    for function in unequal:
        pairs = _pairs(function.body())
        for index, (name, old_pairs) in enumerate(left):
            if _likeness(pairs, old_pairs) >= (MOVED_LIKENESS if name == function.own_name else RENAMED_LIKENESS):
                del left[index]
                break
        else:
            fresh.append(function)
    return fresh


def _pairs(body: tuple[bytes, ...]) -> set[tuple[bytes, bytes]]:
    return set(pairwise((b"", *body, b"")))


def _likeness(these: set[tuple[bytes, bytes]], those: set[tuple[bytes, bytes]]) -> float:
    return 2 * len(these & those) / (len(these) + len(those))


def _described(function: Defined) -> Function:
    source, name, node = function
    return Function(
        source.path,
        name,
        first_line(field(node, "name") or node),
        last_line(node),
        is_boilerplate=_is_boilerplate(function),
        offset=node.start_byte,
        takes_mark=source.syntax.functions.is_traceable(node),
    )


def _is_boilerplate(function: Defined) -> bool:
    functions = function.source.syntax.functions
    if re.fullmatch(functions.descriptions, function.own_name):
        return True
    statements = functions.statements(function.node)
    if len(statements) != 1:
        return not statements
    statement = words(function.source, statements[0])
    if re.match(function.source.syntax.tells.stub.encode(), b" ".join(statement)):
        return True  # it is abstract, or else a suspect
    if len(statement) > 40:
        return False
    # Handing on to a member or to an overload is plumbing. A call of any other function is the function's work.
    called = re.match(rb"(?:return )?(?:await )?(\w+) \(", b" ".join(statement))
    if called and called[1].decode() not in (function.own_name, "this", "super"):
        return False
    return _GETTER_OR_DELEGATION.fullmatch(b" ".join(statement)) is not None
