"""The paths, names and commands that a text mentions."""

import re

from gitforge import markdown
from gitforge.languages import file_kinds

_PATH = re.compile(r"(?<![\w./@\[\]-])[\w.@*\[\]-]{0,200}(?:[/\\][\w.@*\[\]()+-]{0,200}){0,30}")
_CODE_NAME = re.compile(r"\b(?:\w*[a-z0-9][A-Z]\w*|[A-Z]{2,}[a-z]\w*|\w*[A-Za-z0-9]_\w+|_\w+|\w+(?=\())")
_TEST_COMMAND = re.compile(
    r"(?:\w+=\S+ )*(?:cd \S+ && )?(?:(?:uv|poetry|pdm) run |python3? -m |npx |bundle exec )?"
    r"(?:pytest|tox|nox|unittest|jest|vitest|mocha|rspec|node --test|(?:npm|pnpm|yarn|bun) (?:run )?test\S*"
    r"|(?:go|cargo|mvn|gradle|\./gradlew|\./mvnw|make|just|dotnet|mix) (?:test|check|verify)\S*)(?: |$)"
)
_FILE_NAME = re.compile(
    rf"\w\.(?:{'|'.join(e for e in file_kinds.LANGUAGE_OF if len(e) > 1)}|md|rst|txt|toml|ya?ml|json|html|ini|cfg|xml)$"
)


def without_blobs(text: str) -> str:
    """Drops unbroken runs too long to be a word or a path, such as base64. Patterns would crawl over them."""
    return re.sub(r"(?<!\S)[!-~]{400,}", " ", text)


def path_like(text: str) -> list[str]:
    """Words shaped like a path or a file name."""
    text = without_blobs(text)
    words = [*markdown.spans(text), *_PATH.findall(re.sub(r"https?://\S+", " ", markdown.without_spans(text)))]
    tidied = (re.sub(r"[:#]L?\d[\d:-]*$|::.*", "", _unwrapped(word)).replace("\\", "/") for word in words)
    found = (
        word.removeprefix("./")
        for word in tidied
        if "/" in word or "." in word[:-1] or word.istitle() or word.isupper()
    )
    return [word for word in dict.fromkeys(found) if re.search(r"\w", word)]


def _unwrapped(word: str) -> str:
    word = word.rstrip(".,")
    return word.rstrip(").") if word.count(")") > word.count("(") else word


def looks_like_file(word: str) -> bool:
    """Node.js is not one."""
    return _FILE_NAME.search(word) is not None and not re.fullmatch(r"[A-Z][a-z]+\.js", word)


def code_names(text: str) -> list[str]:
    """Identifiers, as told by backticks, their shape, or a capital in mid-sentence."""
    text = without_blobs(text)
    quoted = [span for span in markdown.spans(text) if " " not in span and "/" not in span]
    prose = re.sub(r"(?<!\S)\S*/\S*", " ", markdown.without_spans(text))
    dotted = re.findall(r"\b[A-Za-z_]\w+(?:(?:\.|::)[A-Za-z_]\w+)+", prose)
    chains = (chain for chain in quoted + dotted if not looks_like_file(chain))
    names = [name for chain in chains for name in re.findall(r"[A-Za-z_]\w*", chain)]
    names += _CODE_NAME.findall(prose) + re.findall(r"(?<=[a-z,] )[A-Z][a-z]+\b", prose)
    return [name for name in dict.fromkeys(names) if len(name) > 2]


def test_commands(text: str) -> list[str]:
    return [span for span in markdown.spans(text) if _TEST_COMMAND.match(span)]
