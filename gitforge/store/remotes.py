"""Which remote a push goes to, and which commits are nothing new there."""

from gitforge.errors import ForgeError
from gitforge.git import Git
from gitforge.model.names import TRUNKS
from gitforge.store.scopes import Store

_USUAL_SOURCES = ("origin", "upstream")


def default(git: Git, branch: str | None) -> str | None:
    """As `git push` would choose."""
    candidates = [
        git.setting(f"branch.{branch}.pushremote"),
        git.setting("remote.pushdefault"),
        git.setting(f"branch.{branch}.remote"),
        "origin",
    ]
    if len(git.remotes) == 1:
        candidates += git.remotes
    return next((name for name in candidates if name in git.remotes), None)


def choose(git: Git, given: str | None, branch: str | None = None) -> str:
    name = given or default(git, branch)
    if name and name in git.remotes:
        return name
    problem = f"no remote is named {given!r}" if given else "there is no remote to use"
    hint = f"Name one of {', '.join(git.remotes)}." if git.remotes else "Add one: git remote add origin URL"
    raise ForgeError(problem, hint)


def sources(git: Git) -> list[str]:
    """The remotes whose trunk is the project's own, unlike that of a backup or a teammate."""
    followed = {git.setting(f"branch.{trunk}.remote") for trunk in TRUNKS}
    return [name for name in git.remotes if name in _USUAL_SOURCES or name in followed]


def sent_to(store: Store, remote: str | None) -> list[str]:
    """Revisions that reach what this remote has, and what the project has merged. `remote` may be a URL."""
    git = store.git
    revisions = [f"refs/remotes/{name}/{trunk}" for name in sources(git) for trunk in ("HEAD", *TRUNKS)]
    for name in git.remotes:
        if remote in (name, url_of(git, name)):
            revisions += [f"--exclude={name}/{store.branch('*')}", f"--remotes={name}"]
    return revisions


def url_of(git: Git, remote: str | None) -> str:
    return git.setting(f"remote.{remote}.url")


def heads(git: Git, remote: str, *patterns: str) -> list[str]:
    """The refs of the branches that a remote, or a URL, has now."""
    return [line.partition("\t")[2] for line in git.lines("ls-remote", "--heads", "--", remote, *patterns)]
