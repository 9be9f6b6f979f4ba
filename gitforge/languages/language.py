"""The shape of a language.

Every pattern is a regular expression kept as text, and an empty one matches nothing. Its user joins it with those of
the other languages and compiles it when it is needed. The push gate reads these files, so they import nothing slow.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple, Protocol

from gitforge.model.proof_commands import Runner, in_folder

if TYPE_CHECKING:
    from pathlib import Path


class Grammar(NamedTuple):
    """A tree-sitter grammar, and the query that finds a file's symbols with it.

    Each pattern of the query captures a `@name`, and the whole of what it names as one of these:

    - `@definition`: a class, a type, a constant. It owns the definitions inside it.
    - `@function`: a definition too, but those inside it are only its helpers.
    - `@test`: a function that is marked as a test. One whose name starts with "test" needs no mark.
    - `@case`: a test that has a title in place of a name, as in `it("adds")`.
    - `@block`: no definition, but the owner of those inside it, as is Rust's `impl`.

    It may capture an `@owner` too, where that is not what lies around it.
    """

    extensions: str  # separated by spaces
    loader: str  # the function that returns the grammar, as `module.function`
    query: str
    depth: int = 80  # how far down the tree a pattern may start; the query takes time for every node above that


class Files(NamedTuple):
    """What a path says of a file. These are searched for in the file's name, but for `vendored`."""

    tests: str = ""  # what a runner takes as a test, wherever it lies
    test_support: str = ""  # what belongs to the tests without being one
    generated: str = ""  # in lower case
    settings: str = ""  # in lower case
    vendored: str = ""  # the whole name of a folder of other people's code
    manifests: tuple[str, ...] = ()  # the names that make a folder a package
    declaring: str = ""  # the whole name of a file that declares dependencies
    locking: str = ""  # and of one that locks their versions
    entry_stems: tuple[str, ...] = ()  # the stems of files that stand for their folder
    module_suffix: str = ""  # if `a.b` names a file, what follows `a/b`


class Tests(NamedTuple):
    """How tests are written."""

    first: str = "tests/**"  # where a package with none would put one, as a pattern of bounds
    first_command: str = ""  # how a new project runs them
    any_name: bool = False  # whether a file in a folder of tests is run, whatever its name
    can_be_watched: bool = False  # whether its runners tell which tests run a line, as `Order.watched` asks
    can_build_hastily: bool = False  # whether its runners take `Order.builds_hastily`
    only_marked: bool = False  # whether a name that starts with "test" says nothing
    hooks: tuple[str, ...] = ()  # functions that are named like tests, and are none
    runner_settings: str = ""  # searched for in the name of a file that only configures a runner
    # For a manifest, given its name and text: the part that configures a runner, and the rest. None for other files.
    split_manifest: Callable[[str, str], tuple[object, object] | None] | None = None


class Commands(NamedTuple):
    """How its tools are spelled. Whatever these match may be drafted as a proof from a stranger's report."""

    file_runners: str = ""  # whole words that show a command to take only this language's files
    tests: str = ""  # the start of a command that runs tests
    checks: str = ""  # the start of any other command that only checks
    build_tools: str = ""  # programs with `test`, `check` or the like as a subcommand
    target_tools: str = ""  # those of them to which every bare word is one more thing to do
    launchers: str = ""  # what may stand before a command, to run it among the project's dependencies
    launcher_options: str = ""  # what a drafted proof may have after one of those
    variables: str = ""  # the names of those that a drafted proof may set
    options: str = ""  # those that only choose tests or shape the output


class Tree(Protocol):
    """A commit's files."""

    @property
    def entries(self) -> Mapping[str, object]:
        """By path. Two files are the same if their entries are equal."""

    @property
    def kinds(self) -> Mapping[str, str]:
        """What each file that people write is for."""

    def blob(self, path: str) -> bytes:
        """Nothing for a missing file."""


class Loan(Protocol):
    """A throwaway checkout's environment, while it is being made."""

    root: "Path"  # the checkout; the folder around it goes when it does
    tools: "Path"  # a prefix, for what would be installed for the whole account
    homes: "list[Path]"  # the user's own checkouts, the current one first
    has_setup: bool  # whether the plan builds what the user's checkout would have lent
    inherited: Mapping[str, str]  # the user's variables
    variables: dict[str, str]  # the checkout's variables, but for PATH
    own_path: list[str]  # the start of PATH: the throwaway's programs
    lent_path: list[str]  # the rest of PATH: the user's programs

    def ask(self, command: list[str], folder: "Path") -> str:
        """Runs one of the user's programs. The last line that it prints, or nothing if it fails."""

    def which(self, program: str) -> str | None:
        """Looks among the user's programs."""

    def packages(self, *manifests: str) -> list[str]:
        """The root, and the folders with a manifest that are not just fixtures."""

    def is_tracked(self, folder: "Path") -> bool: ...


class Dependencies(NamedTuple):
    """What a throwaway checkout borrows from the user's, and how it is kept from writing there."""

    pointers: tuple[str, ...] = ()  # variables to drop, since they would lead a tool to the user's folders
    programs: tuple[str, ...] = ()  # folders of the checkout to put on PATH
    copied: Callable[[Collection[str]], Iterable[str]] | None = None  # given the commit's files, the ignored paths
    lend: Callable[[Loan], None] | None = None  # changes the environment
    caches: tuple[str, ...] = ()  # folders that running the code leaves, and that are never part of the work
    # Given one side of a change and the other: the commands that install what this side declares differently.
    install: Callable[[Tree, Tree], list[str]] | None = None
    manifest: str = ""  # the name of the file that declares them
    declared_under: tuple[str, ...] = ()  # its dotted keys for that; with none, it declares nothing else


class Manifest(NamedTuple):
    path: str
    text: str


class Surroundings(Protocol):
    """A commit, as seen from the file whose tests are to be run."""

    def manifests(self, *names: str) -> list[Manifest]:
        """The files of these names in its folder or above, nearest first."""

    def tests(self) -> list[str]:
        """All the runnable tests in its language."""

    def starting_with(self, *prefixes: str) -> list[str]: ...

    def has(self, path: str) -> bool: ...

    def text(self, path: str) -> str: ...


class Language(NamedTuple):
    name: str
    extensions: str  # separated by spaces
    grammars: tuple[Grammar, ...] = ()  # an extension with none has its symbols guessed from the shape of its lines
    runner: Callable[[Surroundings], Runner | None] | None = None  # learns how the tests are run
    checks: Callable[[Surroundings], list[str]] | None = None  # learns the project's own lint and type commands
    called: str = ""  # how a request names it
    files: Files = Files()
    tests: Tests = Tests()
    commands: Commands = Commands()
    dependencies: Dependencies = Dependencies()
    # Modules that only a verdict loads
    reports: str = ""  # has its `REPORTS`; without one, a command is one opaque test
    syntax: str = ""  # has its `SYNTAX`; without one, a change is known only as hunks


def runner_in(folder: str, command: str, *, source: str, selection: str = "", everything: str = "") -> Runner:
    """The `selection` follows the command to pick the changed tests. Without it, the command runs `everything`."""
    changed = f"{command} {selection}".strip()
    return Runner(in_folder(folder, changed), in_folder(folder, everything or command), source)
