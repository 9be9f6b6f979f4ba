"""The git command: refs, config, identity and batched reads."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import IO, NamedTuple, cast

from gitforge.errors import ForgeError

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
TREE_MODE = "40000"
OLDEST_GIT = (2, 39)
MOST_OBJECT_BYTES = 64 << 20  # above every limit on what is read, so a cut object is always refused

_UPGRADE_GIT = "Install git 2.39 or later."
_CHECK_REPOSITORY = "Check the repository: git fsck"
_SKIPPED_AT_ONCE = 1 << 20
_WORTH_TWO_READERS = 500  # objects

_LIST_CONFIG = ("config", "--list", "-z")
_READ_OBJECTS = ("cat-file", "--batch")
_PLACES = ("--git-common-dir", "--git-dir", "--show-object-format", "--show-prefix", "--show-toplevel")
_TELL_LAYOUT = ("rev-parse", "--path-format=absolute", *_PLACES)


class Object(NamedTuple):
    oid: str
    kind: str
    data: bytes


class Entry(NamedTuple):
    mode: str
    oid: str


class Change(NamedTuple):
    """One path of a diff. A side is None where there is no file."""

    path: str
    old: Entry | None
    new: Entry | None


class Layout(NamedTuple):
    common_dir: str
    git_dir: str
    object_format: str
    prefix: str  # the folder that the command was typed in, from the root
    top: str | None  # None in a bare repository


def to_text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def lines_in(items: Iterable[str]) -> bytes:
    return to_bytes("".join(f"{item}\n" for item in items))


class Git:
    """Runs git in one repository. `Git()` suits a hook; `Git.open()` finds and checks the repository."""

    def __init__(self, cwd: str | None = None, env: Mapping[str, str] | None = None) -> None:
        self.cwd = cwd
        # A push sends the real objects, so every verdict must be about those.
        self.env = {**(os.environ if env is None else env), "GIT_NO_REPLACE_OBJECTS": "1"}
        self._objects: dict[str, Object] = {}
        self._identities: dict[str, str] = {}
        self._reader: subprocess.Popen[bytes] | None = None
        self._begun: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}

    @classmethod
    def open(cls, path: str | os.PathLike[str] | None = None) -> "Git":
        git = cls(None if path is None else os.fspath(path))
        layout = git.layout
        # Some of git's commands narrow their output to the current folder.
        git.cwd = layout.top or git.cwd
        if "GIT_DIR" in git.env:
            git.env["GIT_DIR"] = layout.git_dir
        if "GIT_WORK_TREE" in git.env and layout.top:
            git.env["GIT_WORK_TREE"] = layout.top
        return git

    def __del__(self) -> None:
        for process in filter(None, (self._reader, *self._begun.values())):
            process.communicate()

    def look_ahead(self) -> None:
        """Starts what nearly every hook asks first, so that git answers while Python loads the rest."""
        for args in (_LIST_CONFIG, _TELL_LAYOUT):
            self._begun[args] = self._start(args, subprocess.PIPE, subprocess.PIPE)
        self._reader = self._start(_READ_OBJECTS, subprocess.PIPE, subprocess.DEVNULL)

    def at(self, folder: str) -> "Git":
        """Git in another checkout, with nothing inherited that points back at this one."""
        return Git(folder, self.neutral_env)

    @cached_property
    def neutral_env(self) -> dict[str, str]:
        local = set(self.lines("rev-parse", "--local-env-vars"))
        return {name: value for name, value in self.env.items() if name not in local}

    def _start(self, args: Sequence[str], stdin: int | IO[bytes], stderr: int) -> "subprocess.Popen[bytes]":
        try:
            return subprocess.Popen(
                ["git", *args], cwd=self.cwd, env=self.env, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr
            )
        except FileNotFoundError as error:
            raise ForgeError(f"cannot run git: {error}", _UPGRADE_GIT) from None

    def call(self, *args: str, stdin: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
        process = self._begun.pop(args, None) or self._start(args, subprocess.PIPE, subprocess.PIPE)
        out, err = process.communicate(stdin)
        return subprocess.CompletedProcess(args, process.returncode, out, err)

    def text(self, *args: str, stdin: bytes = b"") -> str:
        """The output of a command that must succeed."""
        done = self.call(*args, stdin=stdin)
        if done.returncode:
            if self.version < OLDEST_GIT:
                raise ForgeError("this git is too old", _UPGRADE_GIT)
            subcommand = next(arg for arg in args if not arg.startswith("-") and "=" not in arg)
            raise ForgeError(f"git {subcommand} failed: {to_text(done.stderr).strip()}")
        return to_text(done.stdout).removesuffix("\n")

    def lines(self, *args: str, stdin: bytes = b"") -> list[str]:
        return [line for line in self.text(*args, stdin=stdin).split("\n") if line]

    def fields(self, *args: str, stdin: bytes = b"") -> list[str]:
        """The output of a command that was given `-z`."""
        return self.text(*args, stdin=stdin).split("\0")[:-1]

    def maybe(self, *args: str) -> str | None:
        """The output of a command, or None if it fails."""
        done = self.call(*args)
        return None if done.returncode else to_text(done.stdout).removesuffix("\n")

    @cached_property
    def version(self) -> tuple[int, ...]:
        number = to_text(self.call("version").stdout).split()[2]
        major, minor = number.split(".")[:2]
        return int(major), int(minor)

    @cached_property
    def layout(self) -> Layout:
        done = self.call(*_TELL_LAYOUT)
        # With no work tree, git answers the first four and then fails.
        answers = to_text(done.stdout).split("\n")
        if len(answers) < 5:
            cause = to_text(done.stderr).strip().removeprefix("fatal: ")
            raise ForgeError(cause, "Run this inside a repository, or make one: git init")
        common_dir, git_dir, object_format, prefix, top = answers[:5]
        return Layout(common_dir, git_dir, object_format, prefix.rstrip("/"), top or None)

    @property
    def is_writable(self) -> bool:
        return os.access(self.layout.common_dir, os.W_OK)

    def local_path(self, *names: str) -> str:
        """A place for caches, logs and approvals, which never leave this clone."""
        return os.path.join(self.layout.common_dir, "forge", *names)

    @cached_property
    def config(self) -> dict[str, list[str]]:
        settings: dict[str, list[str]] = {}
        for record in self.fields(*_LIST_CONFIG):
            key, has_value, value = record.partition("\n")
            settings.setdefault(key, []).append(value if has_value else "true")
        return settings

    def setting(self, key: str, default: str = "") -> str:
        """The last value of `key`, whose section and variable name must be in lower case."""
        return self.config.get(key, [default])[-1]

    def flag(self, key: str) -> bool:
        return self.setting(key).lower() not in ("", "false", "no", "off", "0")

    def number(self, key: str, default: int) -> int:
        value = self.setting(key.lower(), str(default))
        if not value.isdecimal() or int(value) < 1:
            raise ForgeError(f"{key} is {value!r}", f"Set a whole number above 0: git config {key} {default}")
        return int(value)

    def configure(self, *args: str) -> None:
        """Changes this repository's own config. Removing what is not there is no error."""
        if args[0] in ("--unset-all", "--remove-section"):
            self.call("config", "--local", *args)
        else:
            self.text("config", "--local", *args)
        self.__dict__.pop("config", None)  # the next look reads it again

    def subsections(self, section: str, variable: str) -> list[str]:
        """Each NAME for which `section.NAME.variable` is set."""
        prefix = f"{section}."
        suffix = f".{variable}"
        keys = [key for key in self.config if key.startswith(prefix) and key.endswith(suffix)]
        return [key[len(prefix) : -len(suffix)] for key in keys]

    @property
    def remotes(self) -> list[str]:
        return self.subsections("remote", "url")

    def identity(self, role: str = "COMMITTER") -> str:
        """`Name <email>`, as git would write it."""
        identity_and_time = self._identities.get(role) or self.maybe("var", f"GIT_{role}_IDENT")
        if identity_and_time is None:
            raise ForgeError(
                "git does not know who you are",
                'Tell it: git config --global user.name "Your Name" && git config --global user.email ADDRESS',
            )
        self._identities[role] = identity_and_time
        return identity_and_time.rsplit(" ", 2)[0]

    def head_branch(self) -> str | None:
        """None where HEAD is detached."""
        ref = self.maybe("symbolic-ref", "-q", "HEAD")
        return None if ref is None else ref.removeprefix("refs/heads/")

    def refs(self, *filters: str) -> dict[str, str]:
        """The refs that these patterns and options of `for-each-ref` select, and what each points at."""
        lines = self.lines("for-each-ref", "--format=%(refname) %(objectname)", *filters)
        return dict(line.split(" ") for line in lines)

    def branch_tips(self, *filters: str) -> dict[str, str]:
        """As `refs`, for local branches, by their short names."""
        return {ref.removeprefix("refs/heads/"): tip for ref, tip in self.refs(*filters).items()}

    def commit(self, rev: str) -> str | None:
        """The commit that `rev` names, through any tags."""
        commit = self.read(f"{rev}^{{commit}}")
        return commit.oid if commit else None

    def require_commit(self, rev: str) -> str:
        oid = self.maybe("rev-parse", "-q", "--verify", "--end-of-options", f"{rev}^{{commit}}")
        if not oid:
            raise ForgeError(f"no commit is named {rev!r}", "Check the name, or fetch it first.")
        return oid

    def tree_of(self, commit: str) -> str:
        stored = self.read(commit)
        if stored is None or stored.kind != "commit":
            raise ForgeError(f"commit {commit[:8]} is not in this clone", "Fetch it: git fetch --all")
        first_line = stored.data.partition(b"\n")[0]
        return first_line.removeprefix(b"tree ").decode()

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.maybe("merge-base", "--is-ancestor", older, newer) is not None

    def independent(self, commits: Iterable[str]) -> list[str]:
        """The commits that no other one reaches, in the order given."""
        unique = list(dict.fromkeys(commits))
        if len(unique) < 2:
            return unique
        kept = set(self.lines("merge-base", "--independent", *unique))
        return [commit for commit in unique if commit in kept]

    def read(self, name: str) -> Object | None:
        """One object by id or ref, through a reader that stays open."""
        if name in self._objects:
            return self._objects[name]
        if self._reader is None:
            self._reader = self._start(_READ_OBJECTS, subprocess.PIPE, subprocess.DEVNULL)
        requests = cast(IO[bytes], self._reader.stdin)
        requests.write(lines_in([name]))
        requests.flush()
        stored = _next_object(self._reader, MOST_OBJECT_BYTES)
        if stored is not None and stored.kind != "blob":
            self._objects[stored.oid] = stored
        return stored

    def read_many(self, oids: Iterable[str], most: int = MOST_OBJECT_BYTES) -> Iterator[Object]:
        """Streams the objects that exist, with no round trip for each. Each is cut off at `most` bytes."""
        import tempfile

        wanted = list(oids)
        with tempfile.TemporaryFile() as requests:
            requests.write(lines_in(wanted))
            requests.seek(0)
            with self._start(["cat-file", "--batch", "--buffer"], requests, subprocess.DEVNULL) as process:
                for _ in wanted:
                    if stored := _next_object(process, most):
                        yield stored

    def preload(self, oids: Iterable[str]) -> None:
        """Makes later `read`s of these objects free."""
        missing = list({oid for oid in oids if oid not in self._objects})
        if len(missing) < _WORTH_TWO_READERS:
            self._keep(missing)
            return
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor() as threads:  # git opens and inflates a file for each loose object
            list(threads.map(self._keep, (missing[::2], missing[1::2])))

    def _keep(self, oids: list[str]) -> None:
        for stored in self.read_many(oids) if oids else ():
            self._objects[stored.oid] = stored

    def entries(self, tree: str) -> dict[str, Entry]:
        """One level of a tree."""
        stored = self.read(tree)
        if stored is None or stored.kind != "tree":
            raise ForgeError(f"tree {tree[:8]} is not in this clone", _CHECK_REPOSITORY)
        return _parse_tree(stored.data, oid_bytes=len(stored.oid) // 2)

    def file_at(self, commit: str, path: str) -> Entry | None:
        """A commit's file, link or submodule."""
        entry = Entry(TREE_MODE, self.tree_of(commit))
        for name in path.split("/"):
            inner = self.entries(entry.oid).get(name) if entry.mode == TREE_MODE else None
            if inner is None:
                return None
            entry = inner
        return None if entry.mode == TREE_MODE else entry

    def files(self, commit: str) -> dict[str, Entry]:
        """Every file, link and submodule of a commit, by path."""
        files = {}
        for record in self.fields("ls-tree", "-rz", "--full-tree", commit):
            about, path = record.split("\t", 1)
            mode, _kind, oid = about.split(" ")
            files[path] = Entry(mode, oid)
        return files

    def fetch_missing(self, commit: str, wanted: Iterable[str]) -> None:
        """In a partial clone, fetches the wanted blobs of a commit at once and not one by one."""
        promisors = [remote for remote in self.remotes if self.flag(f"remote.{remote}.promisor")]
        if not promisors:
            return
        listed = self.lines("rev-list", "--objects", "--no-walk", "--missing=print", commit)
        absent = {line.removeprefix("?") for line in listed if line.startswith("?")}
        if missing := absent.intersection(wanted):
            options = "--no-tags --no-write-fetch-head --recurse-submodules=no --filter=blob:none --stdin"
            fetch = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", promisors[0], *options.split())
            self.text(*fetch, stdin=lines_in(missing))

    def worktrees(self) -> dict[str, str | None]:
        """Each work tree's folder, and the ref that it has checked out."""
        checked_out: dict[str, str | None] = {}
        for record in self.text("worktree", "list", "--porcelain", "-z").split("\0\0"):
            about = {}
            for field in record.split("\0"):
                label, _, value = field.partition(" ")
                about[label] = value
            if "worktree" in about and "bare" not in about and "prunable" not in about:
                checked_out[about["worktree"]] = about.get("branch")
        return checked_out


def _next_object(process: "subprocess.Popen[bytes]", most: int) -> Object | None:
    """Reads one answer of `cat-file --batch`: "OID KIND SIZE" and the content, or "NAME missing"."""
    stream = cast(IO[bytes], process.stdout)
    header = to_text(stream.readline()).split()
    if not header:
        raise ForgeError("git cannot read an object of this repository", _CHECK_REPOSITORY)
    if not header[-1].isdigit():
        return None
    oid, kind, size = header
    data = stream.read(min(int(size), most))
    unread = int(size) - len(data) + 1  # a newline ends the answer
    while unread:
        skipped = stream.read(min(unread, _SKIPPED_AT_ONCE))
        if not skipped:
            break
        unread -= len(skipped)
    return Object(oid, kind, data)


def _parse_tree(data: bytes, oid_bytes: int) -> dict[str, Entry]:
    """Each entry is its mode, a space, its name, a NUL and its raw id."""
    entries = {}
    start = 0
    while start < len(data):
        nul = data.index(0, start)
        mode, _, name = to_text(data[start:nul]).partition(" ")
        start = nul + 1 + oid_bytes
        entries[name] = Entry(mode, data[nul + 1 : start].hex())
    return entries


def rebasing(git_dir: str) -> str | None:
    """The ref that a work tree is in the middle of rebasing, which `git worktree list` does not show."""
    for folder in ("rebase-merge", "rebase-apply"):
        path = os.path.join(git_dir, folder, "head-name")
        if os.path.exists(path):
            with open(path, "rb") as file:
                return to_text(file.read()).strip()
    return None
