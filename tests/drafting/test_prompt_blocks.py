import pytest

from gitforge.drafting import prompt_blocks
from gitforge.drafting.prompt_blocks import Block, Kind


@pytest.mark.parametrize(
    ("prompt", "blocks"),
    [
        ("## Steps:", [Block(Kind.HEADING, "Steps", "h2")]),
        ("**Expected**:", [Block(Kind.HEADING, "Expected")]),
        ("- [ ] one\n  wrapped", [Block(Kind.ITEM, "one wrapped")]),
        ("- [X] I have searched", [Block(Kind.TICKED, "I have searched", is_ticked=True)]),
        (
            "Fix login\nIt is slow,\nVery slow",
            [Block(Kind.TEXT, "Fix login"), Block(Kind.TEXT, "It is slow, Very slow")],
        ),
        ("```\n# a\n\nb\n```", [Block(Kind.CODE, "# a\n\nb")]),
        ("<!-- Describe the bug -->\n\n```\n```", []),
    ],
)
def test_kinds_of_block(prompt, blocks):
    assert prompt_blocks.split(prompt) == blocks


@pytest.mark.parametrize(
    "line",
    ["Traceback (most", 'File "a.py", line 3', "at f (a.js:3)", "$ make", "In [1]: x", "panic: nil", "thread 'main'"],
)
def test_code_is_known_without_a_fence(line):
    assert prompt_blocks.split(f"It says\n{line}") == [Block(Kind.CODE, f"It says\n{line}")]


def test_the_tail_of_a_long_log_is_one_block():
    blocks = prompt_blocks.split("line\n\n" * (prompt_blocks.MAX_BLOCKS + 2))
    assert blocks[prompt_blocks.MAX_BLOCKS :] == [Block(Kind.CODE, "line\nline")]
