"""Makes a commit of the work tree. Its objects lie in a temporary folder, so the repository stays as it is."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from gitforge.errors import ForgeError
from gitforge.git import EMPTY_TREE, Git, to_bytes
from gitforge.languages.known import LANGUAGES
from gitforge.text import MIB, some

MOST_NEW_BYTES = 200 * MIB
OUR_PAGE = b'<meta name="generator" content="git forge">'

# Where no .gitignore says so yet
_NEVER_WORK = {".venv", "venv", "node_modules", *(name for each in LANGUAGES for name in each.dependencies.caches)}
_PLAIN_INDEX = ("-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c", "core.safecrlf=false")
# The same files give the same commit.
_FIXED = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "git-forge"), ("EMAIL", "git-forge@localhost"), ("DATE", "@0 +0000"))
}


class Snapshot(NamedTuple):
    git: Git  # it can read the commit
    commit: str
    paths: list[str]  # those that differ from the tip


@contextlib.contextmanager
def snapshot(git: Git, tip: str, left_out: Collection[str] = ()) -> Iterator[Snapshot]:
    """Ignored files are left out too, and so is an audit's own output."""
    if git.text("ls-files", "--unmerged"):
        raise ForgeError(
            "a merge or a rebase has left conflicts", "Resolve them and git add the files, or give a range."
        )
    with tempfile.TemporaryDirectory(prefix="git-forge-audit-") as folder:
        objects = Path(folder, "objects")
        (objects / "info").mkdir(parents=True)
        (objects / "info/alternates").write_bytes(os.fsencode(Path(git.layout.common_dir, "objects")) + b"\n")
        reading = Git(git.cwd, git.env | {"GIT_OBJECT_DIRECTORY": str(objects)})
        index = Path(folder, "index")
        with contextlib.suppress(FileNotFoundError):  # its times tell git which files to read again
            shutil.copy2(git.text("rev-parse", "--path-format=absolute", "--git-path", "index"), index)
        writing = Git(git.cwd, reading.env | _FIXED | {"GIT_INDEX_FILE": str(index)})
        changed = writing.fields("ls-files", "-z", "--modified", "--deleted")
        paths = "".join(f"{path}\0" for path in (*changed, *_new_files(git, left_out)))
        writing.text(
            *_PLAIN_INDEX, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=to_bytes(paths)
        )
        if left_out:
            listed = to_bytes("".join(f"{path}\0" for path in left_out))
            reset = ("--literal-pathspecs", "reset", "-q", "--pathspec-from-file=-", "--pathspec-file-nul", tip)
            writing.text(*_PLAIN_INDEX, *reset, stdin=listed)
        tree = writing.text(*_PLAIN_INDEX, "write-tree")
        differing = reading.fields("diff-tree", "-r", "-z", "--name-only", tip, tree)
        merged = git.commit("MERGE_HEAD")
        if not differing and not merged:
            yield Snapshot(git, tip, [])
            return
        parents = [word for parent in (tip, merged) if parent and parent != EMPTY_TREE for word in ("-p", parent)]
        yield Snapshot(reading, writing.text("commit-tree", *parents, "-m", "Uncommitted work", tree), differing)


def _new_files(git: Git, left_out: Collection[str]) -> list[str]:
    """Git lists a repository inside this one as a folder."""
    excluded = (f"--exclude={name}" for name in sorted(_NEVER_WORK))
    listed = git.fields("ls-files", "-z", "--others", "--exclude-standard", *excluded)
    files = {path: Path(git.cwd or "", path) for path in listed if not path.endswith("/") and path not in left_out}
    sizes = {path: file.lstat().st_size for path, file in files.items() if not _is_our_output(file)}
    if sum(sizes.values()) > MOST_NEW_BYTES:
        largest = some(sorted(sizes, key=sizes.__getitem__, reverse=True), 3)
        raise ForgeError(
            f"the untracked files hold over {MOST_NEW_BYTES // MIB} MiB: {largest}",
            "Add them to .gitignore, or audit only what is committed: git forge audit HEAD",
        )
    return list(sizes)


def _is_our_output(file: Path) -> bool:
    """A page of ours, or what the shell has just made for `>`."""
    with contextlib.suppress(OSError):
        if any(os.path.samestat(file.lstat(), os.fstat(descriptor)) for descriptor in (1, 2)):
            return True
        if file.suffix.lower() in (".html", ".htm"):
            with file.open("rb") as page:
                return OUR_PAGE in page.read(300)
    return False
