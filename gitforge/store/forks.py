"""Takes scopes from a stranger's fork: their plans, and their word on which tests are whose. No evidence."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from gitforge import secrets
from gitforge.errors import ForgeError
from gitforge.git import lines_in, to_text
from gitforge.model import names, seal
from gitforge.objects import Content
from gitforge.store import history, summaries
from gitforge.store.branch import Branch, Draft, kept_busy, swap
from gitforge.store.evidence import Evidence
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot

MOST_COMMITS = 5000  # of HEAD's history, to tell which scopes it needs

_FETCHED = "refs/forge/fork/"


class Taken(NamedTuple):
    received: list[str]
    ours: list[str]  # the fork has sealed these differently, and this repository's seal counts
    problems: dict[str, str]


def take(store: Store, url: str, only: str | None = None) -> Taken:
    """The scope named, or else those of HEAD's commits. Nothing is pushed."""
    taken = Taken([], [], {})
    with _fetched(store, url) as scopes:
        if only and only not in scopes:
            raise ForgeError(f"the fork has no scope named {only!r}", "Its author sends it with: git forge sync")
        recent = [] if only else history.commits(store.git, "HEAD", most=MOST_COMMITS)
        stamped = {name for commit in recent for name in commit.scopes}
        keys = {commit.key for commit in recent if not commit.scopes}
        for name, theirs in scopes.items():
            try:
                adopts = theirs.seal().adopts if theirs.entry(names.ADOPTED) and theirs.run else ()
                if name == only or name in stamped or not keys.isdisjoint(adopts):
                    _take_one(store, theirs, taken)
            except ForgeError as error:
                taken.problems[name] = str(error)
    return taken


@contextmanager
def _fetched(store: Store, url: str) -> Iterator[dict[str, Snapshot]]:
    """No command looks for a scope, a trunk or an archive where these lie."""
    git = store.git
    options = ("-q", "--prune", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")
    done = git.call("fetch", *options, "--", url, f"+{store.ref('*')}:{_FETCHED}*", f"^{store.ref(names.ARCHIVE)}")
    if done.returncode:
        cause = secrets.redact(to_text(done.stderr).strip())
        raise ForgeError(f"the fork cannot be fetched:\n{cause}", "Check its URL, and that you may read it.")
    tips = git.refs(_FETCHED)
    try:
        named = ((store.name_in(store.ref(ref.removeprefix(_FETCHED))), tip) for ref, tip in tips.items())
        yield {name: Snapshot(git, name, tip) for name, tip in named if name and store.is_scope(name, tip)}
    finally:
        git.text("update-ref", "--stdin", stdin=lines_in(f"delete {ref}" for ref in tips))


def _take_one(store: Store, theirs: Snapshot, taken: Taken) -> None:
    name = theirs.name
    theirs.verify()
    branch = Branch(store, name)
    known = store.find(name)
    if known is None:
        changes = _without_evidence(theirs) | _links(theirs, theirs)
        tip = branch.commit(theirs.tip, [Draft("take from a fork, without its evidence", changes)])
        if not swap(store.git, branch.ref, tip, None):
            raise kept_busy(name)
        taken.received.append(name)
        return
    if known.closed or known.run is None:
        return
    if known.run != theirs.run:
        taken.ours.append(name)
    branch.update(lambda now: [Draft("link, as a fork has it", links)] if (links := _links(theirs, now)) else [])


def _without_evidence(scope: Snapshot) -> dict[str, Content]:
    """A stranger's sign-offs, overrulings and approvals are nobody's word here."""
    drawers = tuple(f"{names.run_folder(run)}/{drawer}/" for run in scope.runs for drawer in names.DRAWERS)
    paths = (path for path in scope.git.files(scope.tip) if path.startswith(drawers))
    return {path: None for path in paths if not path.endswith(f"/{names.KEEP}")}


def _links(theirs: Snapshot, ours: Snapshot) -> dict[str, Content]:
    """A link is only a claim, which every verdict checks."""
    claimed = Evidence(theirs)
    tree = claimed.last_proven
    tests_by_text = {(each.id, each.text): each.tests for each in summaries.requirements_of(claimed, tree)}
    evidence = Evidence(ours)
    links: dict[str, Content] = {}
    for requirement in evidence.seal.contract["requirements"]:
        about = (requirement["id"], requirement["text"])
        tests = tests_by_text.get(about)
        if tests and (ours is theirs or tests != evidence.linked(*about)):
            links[evidence.link_path(*about)] = seal.pretty({"tests": tests})
    return links
