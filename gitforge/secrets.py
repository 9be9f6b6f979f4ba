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
    r"|x+|[*.]+|\$[a-z_]+|%s|[$%#]?[<{\[(].*"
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
_OPTION = re.compile(
    r"(?:--(?:password|token|secret|api-key) +|\bcurl\b[^\n]{0,200}? (?:-u|--user) [\"']?[\w.@-]+:)([^\s\"'`\\]+)"
)
_LABEL = re.compile(r"(?<![\w-])(?P<name>[\w-]{3,80}+)[\"']?(?P<sign> ?[=:] ?)(?P<quote>[\"']?)")
_WHOLE_VALUE = re.compile(r"[^\s\"'`\\]{1,500}")
_VALUE_IN_A_LIST = re.compile(r"[^\s\"'`\\&,;<>)\]}]{1,500}")  # as in a URL's query, or a call
_CODE = re.compile(r"[A-Za-z_][\w.]*[(\[].*|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|[$/~<{\[].*|\w+://.*")
# Most keys are a table's or a cache's, so only these names speak for themselves.
_SURELY_SECRET_NAME = re.compile(
    r"(?i)token|secret|pass|pwd|credential|(?:api|access|private|signing|encryption)[_-]?key"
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


def _could_be_secret(value: str) -> bool:
    return len(value) >= 8 and not _PLACEHOLDER.fullmatch(value) and not _CODE.fullmatch(value)


def _assigned(text: str) -> Iterator[str]:
    for label in _LABEL.finditer(text):
        name = label["name"]
        if not _is_secret_name(name):
            continue
        is_variable = name.isupper() and label["sign"] == "="
        pattern = _WHOLE_VALUE if is_variable or label["quote"] else _VALUE_IN_A_LIST
        match = pattern.match(text, label.end())
        value = match[0].partition("</")[0].rstrip(".,") if match else ""
        if not _could_be_secret(value):
            continue
        if _SURELY_SECRET_NAME.search(name):
            if _has_letters_and_digits(value) or (is_variable and _is_distinctive(value)):
                yield value
        elif any(map(_has_letters_and_digits, re.findall("[A-Za-z0-9]{16,}", value))):
            yield value


def _all(text: str) -> set[str]:
    """Also what the text itself calls a secret, as a pasted log or command does. In code that is often made up."""
    labelled = [*_HEADER.findall(text), *_OPTION.findall(text)]
    plausible = (value for value in labelled if _could_be_secret(value) and _has_letters_and_digits(value))
    return {*certain(text), *plausible, *_assigned(text)}


def _replacement(match: re.Match[str]) -> str:
    is_in_url = match[0].startswith(":") and match[0].endswith("@")
    return f":{REDACTED}@" if is_in_url else REDACTED


def redact(text: str) -> str:
    # The longest go first, since one may hold another.
    longest_first = sorted(_all(text), key=len, reverse=True)
    if not longest_first:
        return text
    return re.sub("|".join(map(re.escape, longest_first)), _replacement, text)


def refuse(name: str, text: str) -> None:
    """For a file that must be stored exactly as it is written, or not at all."""
    if places := [text.index(secret) for secret in _all(text)]:
        line = text.count("\n", 0, min(places)) + 1
        raise ForgeError(
            f"{name}:{line}: this holds a key or a password, which a scope would publish",
            "Take it out. A command can read it from the environment, as in $DATABASE_URL.",
        )
