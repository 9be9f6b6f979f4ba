"""Each program's answer, out of its own wrapping."""

import pytest

from gitforge.agents.agent import Reply
from gitforge.agents.configured import agent_named

CLAUDE_USAGE = {"input_tokens": 3, "cache_read_input_tokens": 4, "output_tokens": 2}
GEMINI_STATS = {"models": {"a": {"tokens": {"prompt": 3, "candidates": 2}}, "b": {"tokens": {"prompt": 4}}}}


@pytest.mark.parametrize(
    ("name", "printed", "reply"),
    [
        (
            "claude",
            {"structured_output": {"go": True}, "result": "", "usage": CLAUDE_USAGE},
            Reply('{"go": true}', 7, 2),
        ),
        ("claude", {"title": "A plain answer"}, None),
        ("gemini", {"response": "text", "stats": GEMINI_STATS}, Reply("text", 7, 2)),
        ("gemini", {"error": {"code": 429}}, Reply('{"code": 429}', failed=True)),
        ("gemini", {"type": "result", "status": "error", "error": {"message": "No"}}, Reply("No", failed=True)),
        ("codex", {"type": "turn.failed", "error": {"message": "No"}}, Reply("No", failed=True)),
        ("codex", {"title": "A plain answer"}, None),
    ],
)
def test_by_its_own_name_and_by_a_users_command(empty, name, printed, reply):
    empty.git("config", "forge.agent.mine.command", name)
    git = empty.store.git
    assert agent_named(git, name).unwrap([printed]) == reply
    assert agent_named(git, "mine").unwrap([printed]) == reply
