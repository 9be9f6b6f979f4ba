from hypothesis import given
from hypothesis import strategies as st

from gitforge.errors import ForgeError
from gitforge.hooks import pushing


@given(
    st.lists(st.sampled_from([b"a" * 40, b"0" * 40, b" ", b"\n", b"refs/heads/x", b"\xff", b"--all"])).map(b"".join),
    st.booleans(),
)
def test_hook_input_is_understood_or_refused(data, on_server):
    try:
        updates = pushing.parse(data, on_server)
    except ForgeError:
        return
    assert len(updates) == len([line for line in data.split(b"\n") if line.strip()])
    assert all(oid is None or set(oid) <= set("a0") for update in updates for oid in update[1:])
