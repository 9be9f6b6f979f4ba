"""Scope names, from a prompt in any script."""

import hashlib
import re

from anyascii import anyascii

from gitforge.errors import ForgeError

MAX_WORDS, MAX_LENGTH = 5, 40
_FILLER = frozenset(
    (
        "a an the in on of to for from with and or but is are be it its this that should must when as at by"
        " so please we i show shows does do not has have there if into"
    ).split()
)


def suggest(title: str) -> str:
    # anyascii capitalises each syllable of a script without spaces, which is where its words divide.
    spelled = "".join(f" {anyascii(c)} " if "\u3400" <= c <= "\u9fff" else anyascii(c) for c in title[:400])
    words = re.findall(r"[a-z0-9]+", spelled.lower().replace("'", ""))
    telling = list(dict.fromkeys(w for w in words if w not in _FILLER and len(w) > 1)) or words
    most = 2 * MAX_WORDS if re.search("[\u3400-\u9fff]", title) else MAX_WORDS
    name = "-".join(telling[:most])
    if len(name) > MAX_LENGTH:
        name = name[: MAX_LENGTH + 1].rpartition("-")[0] or name[:MAX_LENGTH]
    return name or distinct("scope", title)


def distinct(name: str, prompt: str) -> str:
    """The name for `prompt` when another prompt has taken `name`."""
    return f"{name}-{hashlib.sha256(prompt.encode()).hexdigest()[:6]}"


def check(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,63}", name) or re.fullmatch(r"run-[0-9a-f]{16}", name):
        raise ForgeError(
            f"{name!r} cannot name a scope", f"Use up to 64 of a-z, 0-9 and '-', as in --name {suggest(name)}"
        )
    return name
