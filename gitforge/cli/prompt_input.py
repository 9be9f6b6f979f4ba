"""A prompt, from an argument or from a file."""

from gitforge.drafting.outlining import MAX_PROMPT_BYTES
from gitforge.errors import ForgeError
from gitforge.files import read_file


def prompt_text(prompt: str | None, file: str | None) -> str:
    if file is None:
        return prompt or ""
    if prompt is not None:
        raise ForgeError("both a prompt and -F are given", "Give one of them.")
    return read_file(file, MAX_PROMPT_BYTES)
