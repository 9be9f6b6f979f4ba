"""Fills the pages in `data/`, so that users' text stays text and holds no secret."""

import re
from functools import cache

import jinja2

from gitforge import markdown, secrets
from gitforge.files import data_file
from gitforge.pages import summary
from gitforge.text import count, one_line, printable

_CODE_OR_MARKUP = re.compile(r"(?P<code>`[^`|]+`)|[\\`*_\[\]<>|&~@#]")


def inert(text: object) -> str:
    """One line in which Markdown, HTML and mentions mean nothing. Code spans stay code."""
    line = one_line(secrets.redact(str(text)))
    return _CODE_OR_MARKUP.sub(lambda match: match["code"] or f"\\{match[0]}", line)


def _span(text: str) -> str:
    return markdown.span(one_line(text))


def _pieces(text: str) -> list[str]:
    """Prose and code in turn."""
    return re.split(r"`([^`]+)`", text)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(data_file("")),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"inert": inert, "span": _span, "pieces": _pieces, "counted": count}
    environment.globals["summary"] = summary
    return environment


def render(template: str, **values: object) -> str:
    return secrets.redact(printable(_environment().get_template(template).render(values)))
