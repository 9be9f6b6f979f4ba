"""Finds keys and passwords in text, so that none reaches a scope, a report or a model."""

import os
import re
from collections.abc import Iterator
from urllib.parse import unquote

from gitforge.errors import ForgeError

REDACTED = "[redacted]"

_SECRET_NAME = re.compile(
    r"(?i)(?:key|token|secret|passw(?:or)?d|passphrase|credential)s?(?![a-z])|_(?:pass|pwd|pat|auth)\b"
)
# A variable that says where a secret is, or what it is called, does not hold one.
_HARMLESS_NAME = re.compile(r"(?i)public|^git_config_key_|_(?:file|path|dir|id|name|type|url|uri|header|prefix|user)$")
_PLACEHOLDER = re.compile(
    r"(?i)(?:my|your|the|test|fake|dummy)?[_-]?(?:pass(?:word|wd)?|pwd|pw|p|secret|token|changeme|example|test|bar)"
    r"|x+|[*.]+|\$[a-z_]+|%s|.*[<{\[(].*[>}\])].*"
)
# Each issuer's documented prefix.
_TOKEN = re.compile(
    r"(?<![A-Za-z0-9])("
    r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}"
    r"|[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}"
    r"|sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}"
    r"|(?:AKIA|ASIA)(?![A-Z0-9]{9}EXAMPLE)[A-Z0-9]{16}(?![A-Za-z0-9])|AIza[\w-]{35}|ya29\.[\w-]{30,}"
    r"|xox[abeprs]-[A-Za-z0-9-]{16,}|hooks\.slack\.com/services/\w+/\w+/\w+"
    r"|npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40,}|hf_[A-Za-z0-9]{30,}|SG\.[\w-]{20,40}\.[\w-]{40,}"
    r"|(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}"
    r")"
)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----[^-]{0,200}?((?:[\w+/=]{16,}\s*)+)")
_URL_PASSWORD = re.compile(r"://(?P<user>[^\s:/@]{0,200}):(?P<password>[^\s/\"'`\\]{1,300})@")
_HEADER = re.compile(r"(?i)\b(?:bearer|authorization: *(?:basic|token)) +([\w.~+/=-]{12,})")
_ASSIGNMENT = re.compile(
    r"(?<![\w-])(?P<name>[\w-]{3,80})[\"']? ?[=:] ?[\"']?(?=(?P<value>[\w+/=!@#%^*~-]{8,}+)(?![(\[]|\.\w))"
)


def _is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _HARMLESS_NAME.search(name)


def _has_letters_and_digits(value: str) -> bool:
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _url_passwords(text: str) -> Iterator[str]:
    for match in _URL_PASSWORD.finditer(text):
        password = match["password"]
        if password != match["user"] and not _PLACEHOLDER.fullmatch(password):
            yield password


def _is_distinctive(value: str) -> bool:
    """A short or plain value, such as `postgres`, would be found in honest text all the time."""
    return len(value) >= 12 or (len(value) >= 8 and _has_letters_and_digits(value))


def _of_environment() -> set[str]:
    values = set()
    for name, value in os.environ.items():
        if _is_secret_name(name) and not os.path.exists(value):
            values.add(value.strip())
        for password in _url_passwords(value):
            values.update((password, unquote(password)))
    return set(filter(_is_distinctive, values))


def certain(text: str) -> set[str]:
    """What is a secret even in code: a value from the environment, a URL's password, a token or a private key."""
    found = {value for value in _of_environment() if value in text}
    found.update(f":{password}@" for password in _url_passwords(text))
    found.update(_TOKEN.findall(text))
    found.update(body.strip() for body in _PRIVATE_KEY.findall(text))
    return found


def _labelled(text: str) -> Iterator[str]:
    """Values that the text itself calls secret, as a pasted log or .env file does."""
    values = _HEADER.findall(text)
    values += [match["value"] for match in _ASSIGNMENT.finditer(text) if _is_secret_name(match["name"])]
    return filter(_has_letters_and_digits, values)


def _without(text: str, found: set[str]) -> str:
    def replacement(match: re.Match[str]) -> str:
        is_in_url = match[0].startswith(":") and match[0].endswith("@")
        return f":{REDACTED}@" if is_in_url else REDACTED

    if not found:
        return text
    # The longest go first, since one may hold another.
    longest_first = sorted(found, key=len, reverse=True)
    return re.sub("|".join(map(re.escape, longest_first)), replacement, text)


def redact(text: str) -> str:
    """For any text, code and commands included."""
    return _without(text, certain(text))


def redact_pasted(text: str) -> str:
    """For what a person typed or pasted, where `DB_PASSWORD=…` is no test's made-up value."""
    return _without(text, certain(text) | set(_labelled(text)))


def refuse(name: str, text: str) -> None:
    """For a file that must be stored exactly as it is written, or not at all."""
    if places := [text.index(secret) for secret in certain(text)]:
        line = text.count("\n", 0, min(places)) + 1
        raise ForgeError(
            f"{name}:{line}: this holds a key or a password, which a scope would publish",
            "Take it out. A command can read it from the environment, as in $DATABASE_URL.",
        )
