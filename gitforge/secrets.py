"""Finds keys and passwords in text, so that none reaches a scope, a report or a model."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from gitforge.errors import ForgeError

REDACTED = "[redacted]"

_SECRET_NAME = re.compile(
    r"""
      (?:key|token|secret|passw(?:or)?d|passphrase|credential) s? (?![a-z])
    | _(?:pass|pwd|pat|auth)\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Most keys are a table's or a cache's, so only these names speak for themselves.
_SURELY_SECRET_NAME = re.compile(
    r"(?i)token|secret|pass|pwd|credential|(?:api|access|private|signing|encryption)[_-]?key"
)
# A variable that says where a secret is, or what it is called, does not hold one.
_HARMLESS_NAME = re.compile(r"(?i)public|^git_config_key_|_(?:file|path|dir|id|name|type|url|uri|header|prefix|user)$")
_PLACEHOLDER = re.compile(
    r"""
      (?:my|your|the|test|fake|dummy)? [_-]? (?:pass(?:word|wd)?|pwd|pw|p|secret|token|changeme|example|test|bar)
    | x+ | [*.]+            # blanked out
    | \$[a-z_]+ | %s        # a variable
    | [$%\#]? [<{\[(] .*    # a template's field
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CODE = re.compile(
    r"""
      [A-Za-z_][\w.]* [(\[] .*              # a call or an index
    | [A-Za-z_]\w* (?:\.[A-Za-z_]\w*)+      # an attribute
    | [$/~<{\[] .*                          # a variable, a path or a template's field
    | \w+:// .*                             # a URL
    """,
    re.VERBOSE,
)
# Each issuer's documented prefix.
_TOKEN = re.compile(
    r"""
    (?<![A-Za-z0-9]) (
        gh[pousr]_[A-Za-z0-9]{30,} | github_pat_\w{30,}                     # GitHub
      | glpat-[\w-]{20,}                                                    # GitLab
      | [sr]k_(?:live|test)_[A-Za-z0-9]{16,} | whsec_[A-Za-z0-9]{24,}       # Stripe
      | sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,} | sk-[A-Za-z0-9]{32,}   # Anthropic, OpenAI, OpenRouter
      | (?:AKIA|ASIA) (?![A-Z0-9]{9}EXAMPLE) [A-Z0-9]{16} (?![A-Za-z0-9])   # AWS
      | AIza[\w-]{35} | ya29\.[\w-]{30,}                                    # Google
      | xox[abeprs]-[A-Za-z0-9-]{16,}                                       # Slack
      | hooks\.slack\.com/services/\w+/\w+/\w+
      | npm_[A-Za-z0-9]{36}                                                 # npm
      | pypi-AgE[\w-]{40,}                                                  # PyPI
      | hf_[A-Za-z0-9]{30,}                                                 # Hugging Face
      | SG\.[\w-]{20,40}\.[\w-]{40,}                                        # SendGrid
      | (?<![\w-]) eyJ[\w-]{10,} \. eyJ[\w-]{10,} \. [\w-]{10,}             # a JSON Web Token
    )
    """,
    re.VERBOSE,
)
_KEY_ARMOUR = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_KEY_BODY = r"(?:[\w+/=]{16,}\s*)+"
_PRIVATE_KEY = re.compile(rf"{_KEY_ARMOUR}[^-]{{0,200}}?({_KEY_BODY})")
_URL_PASSWORD = re.compile(r"://(?P<user>[^\s:/@]{0,200}):(?P<password>[^\s/\"'`\\]{1,300})@")
_HEADER = re.compile(r"(?i)\b(?:bearer|authorization: *(?:basic|token)) +([\w.~+/=-]{12,})")
_SECRET_OPTION = r"--(?:password|token|secret|api-key) +"
_CURL_USER = r"\bcurl\b[^\n]{0,200}? (?:-u|--user) [\"']?[\w.@-]+:"
_OPTION = re.compile(rf"(?:{_SECRET_OPTION}|{_CURL_USER})([^\s\"'`\\]+)")
_LABEL = re.compile(r"(?<![\w-])(?P<name>[\w-]{3,80}+)[\"']?(?P<sign> ?[=:] ?)(?P<quote>[\"']?)")
_WHOLE_VALUE = re.compile(r"[^\s\"'`\\]{1,500}")
_VALUE_IN_A_LIST = re.compile(r"[^\s\"'`\\&,;<>)\]}]{1,500}")  # as in a URL's query, or a call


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


@lru_cache(maxsize=1)
def _of_environment(variables: tuple[tuple[str, str], ...]) -> set[str]:
    values = set()
    for name, value in variables:
        if _is_secret_name(name) and not os.path.exists(value):
            values.add(value.strip())
        for password in _url_passwords(value):
            values.update((password, unquote(password)))
    return set(filter(_is_distinctive, values))


def certain(text: str) -> set[str]:
    """What is a secret even in code: a value from the environment, a URL's password, a token or a private key."""
    secrets = {value for value in _of_environment(tuple(os.environ.items())) if value in text}
    secrets.update(f":{password}@" for password in _url_passwords(text))
    secrets.update(_TOKEN.findall(text))
    secrets.update(body.strip() for body in _PRIVATE_KEY.findall(text))
    return secrets


def _could_be_secret(value: str) -> bool:
    return len(value) >= 8 and not _PLACEHOLDER.fullmatch(value) and not _CODE.fullmatch(value)


def _looks_generated(value: str) -> bool:
    return any(map(_has_letters_and_digits, re.findall("[A-Za-z0-9]{16,}", value)))


def _assigned(text: str) -> Iterator[str]:
    """The values that the text gives to a secret's name, as in `API_KEY=…` or `"token": "…"`."""
    for label in _LABEL.finditer(text):
        name = label["name"]
        if not _is_secret_name(name):
            continue
        is_variable = name.isupper() and label["sign"] == "="
        value = _value_after(label, text, is_variable)
        if not _could_be_secret(value):
            continue
        if _SURELY_SECRET_NAME.search(name):
            if _has_letters_and_digits(value) or (is_variable and _is_distinctive(value)):
                yield value
        elif _looks_generated(value):
            yield value


def _value_after(label: re.Match[str], text: str, is_variable: bool) -> str:
    pattern = _WHOLE_VALUE if is_variable or label["quote"] else _VALUE_IN_A_LIST
    match = pattern.match(text, label.end())
    if match is None:
        return ""
    before_closing_tag = match[0].partition("</")[0]
    return before_closing_tag.rstrip(".,")


def _all(text: str) -> set[str]:
    """Also what the text itself calls a secret, as a pasted log or command does. In code that is often made up."""
    labelled = [*_HEADER.findall(text), *_OPTION.findall(text)]
    plausible = (value for value in labelled if _could_be_secret(value) and _has_letters_and_digits(value))
    return {*certain(text), *plausible, *_assigned(text)}


def _replacement(match: re.Match[str]) -> str:
    is_in_url = match[0].startswith(":") and match[0].endswith("@")
    return f":{REDACTED}@" if is_in_url else REDACTED


def _replacement_on_as_many_lines(match: re.Match[str]) -> str:
    return _replacement(match) + "\n" * match[0].count("\n")


def redact(text: str, keep_lines: bool = False) -> str:
    # The longest go first, since one may hold another.
    longest_first = sorted(_all(text), key=len, reverse=True)
    if not longest_first:
        return text
    replacement = _replacement_on_as_many_lines if keep_lines else _replacement
    return re.sub("|".join(map(re.escape, longest_first)), replacement, text)


def refuse(name: str, text: str) -> None:
    """For a file that must be stored exactly as it is written, or not at all."""
    places = [text.index(secret) for secret in _all(text)]
    if places:
        line = text.count("\n", 0, min(places)) + 1
        raise ForgeError(
            f"{name}:{line}: this holds a key or a password, which a scope would publish",
            "Take it out. A command can read it from the environment, as in $DATABASE_URL.",
        )
