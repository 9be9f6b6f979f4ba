"""A project's own rules, from `.gitforge.toml`. The push gate reads them, so they are checked without pydantic."""

from typing import NamedTuple

from gitforge.errors import ForgeError
from gitforge.model import bounds, proof_commands
from gitforge.model.names import POLICY
from gitforge.model.seal import MAX_ITEMS, Source
from gitforge.text import MIB, as_seen, decode

FILE = POLICY

_SINGLE_KEYS = ("suite", "signers")
_PATTERN_KEYS = ("lend", "allow", "deny", "tests", "source")
_COMMAND_KEYS = ("suite", "checks", "setup")


class Policy(NamedTuple):
    checks: tuple[str, ...] | None = None  # None for the project's own lint and type commands
    suite: str = ""
    setup: tuple[str, ...] = ()
    lend: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    source: tuple[str, ...] = ()
    signers: str = ""


NO_POLICY = Policy()


def parse(data: bytes) -> Policy:
    settings = Source(FILE, as_seen(decode(data, FILE, MIB))).data()
    policy = NO_POLICY
    for key, value in settings.items():
        texts = _checked_texts(key, value)
        policy = policy._replace(**{key: value if key in _SINGLE_KEYS else texts})  # type: ignore[arg-type]
    return policy


def _checked_texts(key: str, value: object) -> tuple[str, ...]:
    if key not in Policy._fields:
        import difflib

        closest = difflib.get_close_matches(key.lower(), Policy._fields, 1)
        remedy = f"Did you mean {closest[0]!r}?" if closest else f"Its keys are {', '.join(Policy._fields)}."
        raise ForgeError(f"{FILE}: {key!r} is an unknown key", remedy)
    texts = [value] if key in _SINGLE_KEYS else value
    if not isinstance(texts, list) or not all(isinstance(text, str) and text.strip() for text in texts):
        example = '"…"' if key in _SINGLE_KEYS else '["…"]'
        raise ForgeError(f"{FILE}: {key} has the wrong shape, or is empty", f"Write {key} = {example}.")
    if len(texts) > MAX_ITEMS:
        raise ForgeError(f"{FILE}: {key} has more than {MAX_ITEMS} entries", "Use wider patterns.")
    for text in texts:
        if problem := _problem(key, text):
            raise ForgeError(f"{FILE}: {key}: {problem}", "Mend it on the trunk.")
    return tuple(texts)


def _problem(key: str, text: str) -> str | None:
    if key in _PATTERN_KEYS or key == "signers":
        return bounds.problem(text)
    if key in _COMMAND_KEYS and proof_commands.needs_tests(text):
        return "it takes no placeholder; name the whole command"
    if key in ("suite", "checks") and proof_commands.cannot_fail(text):
        return f"{text!r} cannot fail, so it checks nothing"
    return None
