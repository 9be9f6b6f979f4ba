"""Scope names, from a prompt in any script."""

import hashlib
import re

from anyascii import anyascii

from gitforge.errors import ForgeError
from gitforge.model import seal

MAX_WORDS = 5
MAX_LENGTH = 40

_NAME = "[a-z0-9][a-z0-9-]{0,63}"
_IDEOGRAPH = "[\u3400-\u9fff]"
_FILLER = frozenset(
    (
        "a an the in on of to for from with and or but is are be it its this that should must when as at by"
        " so please we i show shows does do not has have there if into"
    ).split()
)


def suggest(title: str) -> str:
    words = _words(title[:400])
    telling = [word for word in dict.fromkeys(words) if word not in _FILLER and len(word) > 1]
    most = 2 * MAX_WORDS if re.search(_IDEOGRAPH, title) else MAX_WORDS
    name = "-".join((telling or words)[:most])
    if len(name) > MAX_LENGTH:
        whole_words = name[: MAX_LENGTH + 1].rpartition("-")[0]
        name = whole_words or name[:MAX_LENGTH]
    return name or distinct("scope", title)


def _words(title: str) -> list[str]:
    # Ideographs have no spaces between them, so each counts as a word.
    spaced = re.sub(_IDEOGRAPH, r" \g<0> ", title)
    return re.findall("[a-z0-9]+", anyascii(spaced).lower().replace("'", ""))


def distinct(name: str, prompt: str) -> str:
    """The name for `prompt` when another prompt has taken `name`."""
    return f"{name}-{hashlib.sha256(prompt.encode()).hexdigest()[:6]}"


def check(name: str) -> str:
    if not re.fullmatch(_NAME, name) or re.fullmatch(seal.RUN_ID, name):
        raise ForgeError(
            f"{name!r} cannot name a scope", f"Use up to 64 of a-z, 0-9 and '-', as in --name {suggest(name)}"
        )
    return name
