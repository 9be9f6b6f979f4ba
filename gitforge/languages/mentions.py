"""The paths, names and commands that a text mentions."""

import re

from gitforge import markdown
from gitforge.languages.known import BUILD_TOOL, BY_EXTENSION, LANGUAGES, any_of

_PATH = re.compile(
    r"""(?<![\w./@\[\]-])
        [\w.@*\[\]-]{0,200}                     # the first part
        (?:[/\\][\w.@*\[\]()+-]{0,200}){0,30}   # the others
    """,
    re.VERBOSE,
)
# Chinese, Japanese, Korean and Thai put no space between a word and a path.
# A file or a folder with a name in such a script has a slash or an extension after it.
_GLUED_PROSE = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]++(?!/|\.\w)")
_PLACE_IN_FILE = re.compile(r"[:#]L?\d[\d:-]*$|::.*")
_CODE_NAME = re.compile(
    r"""\b(?: \w*[a-z0-9][A-Z]\w*     # camelCase
            | [A-Z]{2,}[a-z]\w*       # HTTPServer
            | \w*[A-Za-z0-9]_\w+      # snake_case
            | _\w+                    # _private
            | \w+(?=\()               # called()
        )""",
    re.VERBOSE,
)
_DOTTED_NAME = re.compile(r"\b[A-Za-z_]\w+(?:(?:\.|::)[A-Za-z_]\w+)+")
_CAPITAL_IN_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+\b")

_CODE_EXTENSION = any_of(extension for extension in BY_EXTENSION if len(extension) > 1)
_FILE_NAME = re.compile(rf"\w\.(?:{_CODE_EXTENSION}|md|rst|txt|toml|ya?ml|json|html|ini|cfg|xml)$")

_TOUCH = "(?:touch|change|edit|modify|alter)"
ONLY_THESE = any_of(
    [
        rf"\b(?:you (?:may|can|must|should) )?(?:only {_TOUCH}|{_TOUCH} only)\b",
        rf"\b(?:{_TOUCH} (?:nothing|no (?:other )?files?)"
        rf"|(?:don.?t|do not|never) {_TOUCH} (?:any\w*|other|files?)[\w ]{{0,20}}?)"
        r",? (?:except(?: for)?|other than|but|besides|apart from|outside(?: of)?)\b",
        r"\b(?:limit|restrict|confine|keep) (?:\w+ ){0,2}(?:changes?|edits?|work) (?:to|in|inside|within)\b",
        r"\bstay (?:in|inside|within)\b",
        "(?:只|仅)(?:能|可以)?(?:修改|改动|改|动)",
    ]
)
"""What goes before the only paths that may change."""

_LAUNCHER = any_of(language.commands.launchers for language in LANGUAGES)
_RUNNER = any_of(language.commands.tests for language in LANGUAGES)
_TEST_COMMAND = re.compile(
    rf"(?:\w+=\S+ )*(?:cd \S+ && )?(?:{_LAUNCHER} )?(?:{_RUNNER}|{BUILD_TOOL} (?:test|check|verify)\S*)(?: |$)"
)


def without_blobs(text: str) -> str:
    """Drops unbroken runs too long to be a word or a path, such as base64. Patterns would crawl over them."""
    return re.sub(r"(?<!\S)[!-~]{400,}", " ", text)


def path_like(text: str) -> list[str]:
    """Words shaped like a path or a file name."""
    text = without_blobs(text)
    prose = re.sub(r"https?://\S+", " ", markdown.without_spans(text))
    prose = _GLUED_PROSE.sub(" ", prose)
    words = [_tidied(word) for word in (*markdown.spans(text), *_PATH.findall(prose))]
    paths = [word.removeprefix("./") for word in words if _has_shape_of_path(word)]
    return [path for path in dict.fromkeys(paths) if re.search(r"\w", path)]


def _tidied(word: str) -> str:
    """Less the sentence's punctuation, and any line number or test's name."""
    word = word.rstrip(".,")
    if word.count(")") > word.count("("):
        word = word.rstrip(").")
    return _PLACE_IN_FILE.sub("", word).replace("\\", "/")


def _has_shape_of_path(word: str) -> bool:
    """Makefile and README have it too."""
    return "/" in word or "." in word[:-1] or word.istitle() or word.isupper()


def looks_like_file(word: str) -> bool:
    """Node.js is not one."""
    return _FILE_NAME.search(word) is not None and not re.fullmatch(r"[A-Z][a-z]+\.js", word)


def code_names(text: str) -> list[str]:
    """Identifiers, as told by backticks, their shape, or a capital in mid-sentence."""
    text = without_blobs(text)
    quoted = [span for span in markdown.spans(text) if " " not in span and "/" not in span]
    prose = re.sub(r"(?<!\S)\S*/\S*", " ", markdown.without_spans(text))
    names = []
    for chain in quoted + _DOTTED_NAME.findall(prose):
        if not looks_like_file(chain):
            names += re.findall(r"[A-Za-z_]\w*", chain)
    names += _CODE_NAME.findall(prose)
    names += _CAPITAL_IN_SENTENCE.findall(prose)
    return [name for name in dict.fromkeys(names) if len(name) > 2]


def test_commands(text: str) -> list[str]:
    return [span for span in markdown.spans(text) if _TEST_COMMAND.match(span)]
