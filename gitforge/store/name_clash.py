"""Two clones gave one name to different prompts: the scope that is not yet pushed makes way."""

from gitforge.errors import Refusal
from gitforge.model import scope_names
from gitforge.model.names import SCOPE_TRAILER, WORK
from gitforge.store.binding import Bindings
from gitforge.store.branch import refuse_checked_out
from gitforge.store.own_binding import own_bindings, set_scope
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.work import find_work


def clashes(ours: Snapshot, theirs: Snapshot) -> bool:
    """Two clones that opened the same prompt have no history in common either, but mean one scope."""
    if ours.git.maybe("merge-base", ours.tip, theirs.tip):
        return False
    return theirs.header.prompt != ours.header.prompt


def make_way(store: Store, ours: Snapshot, remote: str) -> str:
    """Gives our scope a suffix, moves its branches and bindings along, and returns the new name."""
    git = store.git
    name = scope_names.distinct(ours.name, ours.header.prompt)
    refuse_checked_out(git, store.ref(ours.name))
    work = find_work(Bindings(store), ours) if ours.run else None
    bound = [binding.branch for binding in own_bindings(store) if binding.scope == ours.name]
    git.text("branch", "-m", store.branch(ours.name), store.branch(name))
    for branch in bound:
        set_scope(git, branch, name)
        if branch == WORK + ours.name:
            git.text("branch", "-m", branch, WORK + name)
    if work and work.branch and work.commits:
        restamp = f"git -c trailer.ifExists=replace commit -q --amend --no-edit --trailer {SCOPE_TRAILER}:{name}"
        raise Refusal(
            f"{remote} has another scope of this name, so yours is now {name}, but its commits carry the old name",
            f"On its work branch, run: git rebase --rebase-merges {work.before[:12]} --exec '{restamp}'",
        )
    return name
