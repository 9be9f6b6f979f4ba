"""Keeps the keys in the user's environment out of prompts and commits."""

import os
import re


def values() -> list[str]:
    named = (value for name, value in os.environ.items() if re.search(r"(?i)key|token|secret|password", name))
    return sorted((value for value in named if len(value) >= 12 and not os.path.exists(value)), key=len, reverse=True)


def redact(text: str) -> str:
    for value in values():
        text = text.replace(value, "[redacted]")
    return text
