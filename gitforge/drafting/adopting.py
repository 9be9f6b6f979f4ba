"""Makes a scope of the commits that a branch already has, and rewrites none of them."""

from collections.abc import Sequence

from gitforge import markdown
from gitforge.drafting.pipeline import Pipeline
from gitforge.errors import ForgeError
from gitforge.languages import file_kinds
from gitforge.markdown import Section, item, span
from gitforge.model import bounds, names, outline
from gitforge.model.outline import MAX_TITLE, Outline, Passage
from gitforge.model.seal import MAX_ITEMS
from gitforge.steps import acceptance
from gitforge.steps.acceptance import Acceptance
from gitforge.store import history
from gitforge.store.binding import Bindings
from gitforge.store.history import Commit
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.text import one_line

_KINDS_IN_ORDER = ("source", "other", "test", "config", "skip", "doc")


def adopt(pipeline: Pipeline, prompt: str = "", name: str | None = None, base: str | None = None) -> Snapshot:
    """With no prompt, the commits' subjects say what the change is for."""
    store = pipeline.store
    start, commits = _branch(store, base)
    paths = history.paths_in(history.changes(store.git, commits))
    if not paths or max(len(paths), len(commits)) > MAX_ITEMS:
        size = f"{len(commits):,} commits change {len(paths):,} files"
        raise ForgeError(f"this branch's {size}; a scope takes 1 to {MAX_ITEMS:,} of each", "Check --base.")
    in_order = sorted(paths, key=lambda path: (_KINDS_IN_ORDER.index(file_kinds.kind(path)), path))
    files = {names.ADOPTED: markdown.write(_document(commits, in_order))}
    if prompt:
        return pipeline.new(prompt, name=name, base=start, files=files)
    drawn = _outline(commits, in_order[0])
    return pipeline.new(drawn.title, name=name, base=start, page=outline.render(drawn), files=files)


def _branch(store: Store, base: str | None) -> tuple[str, list[Commit]]:
    """Where the branch starts, and its commits, oldest first."""
    git = store.git
    bindings = Bindings(store)
    branch = git.head_branch()
    if branch is None or git.commit("HEAD") is None:
        raise ForgeError("HEAD is not on a branch with commits", "Switch to the branch that is to be adopted.")
    if binding := bindings.current():
        raise ForgeError(f"{branch} is bound to {binding.scope} already", "See: git forge status")
    earlier = [git.require_commit(base)] if base else [ref for ref in bindings.trunks if ref != f"refs/heads/{branch}"]
    start = git.maybe("merge-base", "HEAD", *earlier) if earlier else None
    if start is None:
        raise ForgeError(f"it cannot be told where {branch} starts", "Name that: git forge adopt --base REV")
    commits = history.commits(git, "HEAD", "--not", *earlier)[::-1]
    if not commits:
        raise ForgeError(f"{branch} has no commits of its own", 'Open a scope for new work: git forge "<prompt>"')
    if stamped := next((commit for commit in commits if commit.scopes), None):
        hint = "Adopt only what follows that scope's work: git forge adopt --base REV"
        raise ForgeError(f"{stamped.oid[:8]} belongs to {stamped.scopes[0]} already", hint)
    return start, commits


def _document(commits: Sequence[Commit], paths: Sequence[str]) -> markdown.Document:
    listed = (item(f"C{number}", _subject(commit), key=span(commit.key)) for number, commit in enumerate(commits, 1))
    files = (item(f"F{number}", span(bounds.escape(path))) for number, path in enumerate(paths, 1))
    return markdown.document("Adopted", Section("Commits", tuple(listed)), Section("Files", tuple(files)))


def _subject(commit: Commit) -> str:
    return one_line(commit.subject, MAX_TITLE) or commit.oid[:8]


def _outline(commits: Sequence[Commit], path: str) -> Outline:
    """One demand: the first subject that needs a test. The others only tell of the way there."""
    subjects = [_subject(commit) for commit in commits if len(commit.parents) < 2] or [_subject(commits[0])]
    needy = [subject for subject in subjects if acceptance.usual(subject, path) is Acceptance.NEW_TEST]
    demand = (needy or subjects)[0]
    return Outline(demand, (demand,), background=tuple(Passage(each) for each in subjects if each != demand))
