"""Takes a package.json's scripts apart into the commands that they come to."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from gitforge.languages.manifests import from_json, table

# A word keeps its quotes, so that it means the same when it is written out again.
_WORD = re.compile(r"""&&|\|\||[;|]|(?:\$\([^)]*\)|`[^`]*`|'[^']*'|"(?:[^"\\]|\\.)*"|\\.|&(?!&)|[^\s;|&])+""")
_ASSIGNMENT = re.compile(r"\w+=")
_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_RUNS_SEVERAL = ("npm-run-all", "npm-run-all2", "run-s", "run-p")
_DEEPEST_CALL = 5
_MOST_STEPS = 50

_CHECKERS = re.compile(
    r"(es|ts|ox|style|js|markdown|lockfile-)lint(-cli2?)?|(semi|ts-)?standard|xo|jshint|prettier|biome|dprint|tsd|tstyche"
    r"|dtslint|flow|attw|publint|knip|cspell|size-limit|bundlesize|codecov|coveralls"
)
_CHECKING_SCRIPT = re.compile(
    r"(^|[:_-])(lint|eslint|format|fmt|prettier|style|type-?check|check|audit|spell)($|[:_-])"
)


class Step(NamedTuple):
    """One command of a script."""

    variables: tuple[str, ...]
    words: tuple[str, ...]
    scripts: tuple[str, ...]  # the one that it stands in, after those that led there

    @property
    def program(self) -> str:
        words = [word for word in self.words if word != "npx" and not word.startswith("-")]
        return posixpath.basename(words[0]) if words else ""

    @property
    def only_checks(self) -> bool:
        """Whether it neither runs tests nor makes anything that they need."""
        if self.program in ("tsc", "vue-tsc") and "--noEmit" in self.words:
            return True
        if self.program in ("c8", "nyc") and self.words[1:2] in (("report",), ("check-coverage",)):
            return True
        return bool(_CHECKERS.fullmatch(self.program)) or any(map(_CHECKING_SCRIPT.search, self.scripts))


def scripts_of(text: str) -> dict[str, str]:
    return {name: str(script) for name, script in table(from_json(text), "scripts").items()}


def steps_of(name: str, scripts: Mapping[str, str], callers: tuple[str, ...] = ()) -> list[Step]:
    """With those of its `pre` and `post` scripts, and of the scripts that it calls."""
    steps: list[Step] = []
    for part in (f"pre{name}", name, f"post{name}"):
        for words in _commands(scripts.get(part, "")):
            if len(steps) < _MOST_STEPS:
                steps += _expanded(_step(words, (*callers, part)), scripts)
    return steps


def _commands(script: str) -> Iterator[list[str]]:
    command: list[str] = []
    for word in [*_WORD.findall(script), ";"]:
        if word not in ("&&", ";"):
            command.append(word)
        elif command:
            yield command
            command = []


def _step(words: list[str], scripts: tuple[str, ...]) -> Step:
    count = next((index for index, word in enumerate(words) if not _ASSIGNMENT.match(word)), len(words))
    return Step(tuple(words[:count]), tuple(words[count:]), scripts)


def _expanded(step: Step, scripts: Mapping[str, str]) -> list[Step]:
    """In `nyc npm run unit -- --bail`, what stands around the call goes around the commands that it comes to."""
    before, names, after = _call(step.words, scripts)
    if not names or len(step.scripts) > _DEEPEST_CALL or any(name in step.scripts for name in names):
        return [step]
    steps = []
    for name in names:
        inner = steps_of(name, scripts, step.scripts)
        own = [each for each in inner if each.scripts[len(step.scripts)] == name]
        for each in inner:
            words = (*before, *each.words, *after) if [each] == own[-1:] else each.words
            steps.append(Step(step.variables + each.variables, words, each.scripts))
    return steps


def _call(words: tuple[str, ...], scripts: Mapping[str, str]) -> tuple[tuple[str, ...], list[str], list[str]]:
    """The words before a call of scripts, their names, and the arguments that they are given."""
    for index, word in enumerate(words):
        rest = [later for later in words[index + 1 :] if later not in ("-s", "--silent")]
        if word in _RUNS_SEVERAL:
            patterns = [later.strip("'\"") for later in rest]
            return words[:index], [name for pattern in patterns for name in scripts if fnmatchcase(name, pattern)], []
        if word in _MANAGERS or (word == "node" and rest[:1] == ["--run"]):
            if rest[:1] in (["run"], ["run-script"], ["--run"]):
                rest = rest[1:]
            elif word == "bun":  # `bun test` is its own runner
                break
            is_for_others = word == "npm" and rest[1:2] not in ([], ["--"])  # such as with `--workspaces`
            if rest and rest[0] in scripts and not is_for_others:
                return words[:index], rest[:1], [later for later in rest[1:] if later != "--"]
    return (), [], []
