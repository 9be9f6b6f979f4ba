"""Learns a package's test, lint and type commands from its scripts."""

import posixpath
import re
import shlex
from collections.abc import Callable
from typing import NamedTuple

from gitforge.languages.javascript.scripts import Step, scripts_of, steps_of
from gitforge.languages.language import Manifest, Surroundings, runner_in
from gitforge.languages.manifests import from_json, table
from gitforge.model.paths import folder_of
from gitforge.model.proof_commands import Runner, in_folder

_TEST_SCRIPTS = ("test", "test:unit", "unit")
_CHECK_SCRIPTS = re.compile(r"lint|type-?check|(check|lint|test)[:-]types?|types:check|tsc")
_NPX = ("npx", "--no", "--")

# Where no script names one, the first that is installed is taken.
_RUNNERS = ("vitest", "jest", "mocha", "ava", "tap", "tape", "borp")
_RUNNER = re.compile(rf"_?({'|'.join(_RUNNERS)})(\.m?js)?")
_WITH_TEST_COMMAND = ("bun", "react-scripts", "craco")
_COVERAGE_TOOLS = ("c8", "nyc")
_LAUNCHERS = (*_COVERAGE_TOOLS, "cross-env", "env", "dotenv", "istanbul", "node", "tsx", "pnpm", "yarn", "bunx")
_ON_PATH = ("node", "bun", "bunx", "env", "npx", "pnpm", "yarn")

# After these, what looks like a path is no test.
_TAKES_A_PATH = re.compile(
    r"-[rcR]|--(require|import|(experimental-)?loader|config|file|opts|package|ignore|exclude|reporters?|ui|preload"
    r"|root(Dir|s)?|dir|projects?|selectProjects|workspace|env(ironment)?|env-file.*|tsconfig|output[\w.]*|grep"
    r"|test-reporter.*|setup\w+|global\w+|\w+Patterns|test(Environment|Match|Regex|Runner)|coverage[.A-Z-][\w.-]+)"
)
_TAKES_A_LIST = re.compile(r"--(reporters|roots|projects|\w+Projects|setup\w+|\w+Patterns|testMatch|testRegex)(=.*)?")
_PICKS_FILES = re.compile(r"--(spec|testPathPatterns?)(=.*)?")
_WATCHES = re.compile(r"--watch(All)?(=true)?")
_MEASURES = re.compile(r"--(coverage|collectCoverage|100|check-coverage|experimental-test-coverage)(=true)?")
_THRESHOLD = re.compile(r"--(test-coverage-(lines|branches|functions)|coverage\.thresholds\.\w+)=.*")
_ENDS_ARGUMENTS = re.compile(r"\|\|?|&|\d?>.*")


class _Call(NamedTuple):
    """A step that starts a runner."""

    runner: str
    start: list[str]  # up to the runner's name
    arguments: list[str]


def _call_in(step: Step) -> _Call | None:
    words = list(step.words)
    for index, word in enumerate(words):
        program = posixpath.basename(word)
        if program != step.program and step.program not in _LAUNCHERS:
            continue
        if named := _RUNNER.fullmatch(program):
            return _Call(named[1], words[: index + 1], words[index + 1 :])
        if program in _WITH_TEST_COMMAND and words[index + 1 : index + 2] == ["test"]:
            return _Call(program, words[: index + 2], words[index + 2 :])
        if word == "--test":
            return _Call("node", words[: index + 1], words[index + 1 :])
    return None


def _run_once(call: _Call) -> _Call:
    arguments = [word for word in call.arguments if word != "-w" or call.runner not in ("mocha", "vitest", "ava")]
    arguments = [word for word in arguments if not _WATCHES.fullmatch(word)]
    if call.runner != "vitest":
        return call._replace(arguments=arguments)
    arguments = [word for word in arguments if word not in ("run", "watch", "dev", "--run")]
    return _Call(call.runner, [*call.start, "run"], arguments)


def _options(arguments: list[str], is_path: Callable[[str], bool]) -> list[str]:
    """Without the script's own choice of files, and without what only a whole suite can satisfy."""
    options = []
    for previous, word in zip(["", *arguments], arguments, strict=False):
        if _ENDS_ARGUMENTS.fullmatch(word):
            break
        if word.startswith("-"):
            is_kept = not any(pattern.fullmatch(word) for pattern in (_PICKS_FILES, _MEASURES, _THRESHOLD))
        elif previous.startswith("-") and "=" not in previous and previous in options:
            is_kept = bool(_TAKES_A_PATH.fullmatch(previous)) or not is_path(word)
        else:
            is_kept = False
        if is_kept:
            options.append(word)
    return options


def _without_thresholds(start: list[str]) -> list[str]:
    words = []
    for word in start:
        if not _MEASURES.fullmatch(word) and not _THRESHOLD.fullmatch(word):
            words.append(word)
        if word in _COVERAGE_TOOLS:
            words.append("--check-coverage=false")
    return words


def _written(step: Step, words: list[str]) -> str:
    launcher = () if words[0] in _ON_PATH else _NPX
    if "/" in words[0]:
        launcher = ()
    return " ".join([*step.variables, *launcher, *words])


def _selecting(step: Step, call: _Call, is_path: Callable[[str], bool]) -> str:
    """The command that test files are to follow."""
    if call.runner == "borp":  # it only drives Node's own runner
        return _written(step, ["node", "--test"])
    call = _run_once(call)
    options = _options(call.arguments, is_path)
    if call.runner == "tap" and "--disable-coverage" not in options:
        options.append("--disable-coverage")
    if call.runner == "jest" and any(map(_TAKES_A_LIST.fullmatch, options)):
        options.append("--")
    return _written(step, _without_thresholds(call.start) + options)


def _whole(step: Step) -> str:
    """The step as a command of its own."""
    if call := _call_in(step):
        call = _run_once(call)
        return _written(step, call.start + call.arguments)
    command = " ".join(step.variables + step.words)
    return command if step.program in ("cd", "export") else f"npx --no -c {shlex.quote(command)}"


def _is_dropped(step: Step) -> bool:
    return step.only_checks and not _call_in(step)


def _watches(step: Step) -> bool:
    call = _call_in(step)
    return call is not None and any(
        word in ("watch", "dev", "-w") or _WATCHES.fullmatch(word) for word in call.arguments
    )


def _everything(name: str, steps: list[Step]) -> str:
    """Empty if the script runs no tests."""
    kept = [step for step in steps if not _is_dropped(step)]
    if kept and kept == steps and not any(map(_watches, steps)):
        return "npm test" if name == "test" else f"npm run {name}"
    return " && ".join(map(_whole, kept))


def _changed(steps: list[Step], is_path: Callable[[str], bool]) -> str:
    """Empty unless the script starts one runner in one way: else nothing says which of them a file is for."""
    calls = {index: call for index, step in enumerate(steps) if (call := _call_in(step))}
    commands = {_selecting(steps[index], call, is_path) for index, call in calls.items()}
    if len(commands) != 1:
        return ""
    builds = [step for step in steps[: min(calls)] if not _is_dropped(step) and not _is_another_suite(step)]
    if any(step.program == "cd" for step in builds):  # the files' paths would start elsewhere
        return ""
    return " && ".join([*map(_whole, builds), *commands])


def _is_another_suite(step: Step) -> bool:
    name = step.scripts[-1]
    return len(step.scripts) > 1 and name.startswith("test") and not re.search("build|compile|set-?up|prepare", name)


def _learn(manifest: Manifest, around: Surroundings) -> tuple[Runner | None, bool]:
    """The package's commands, and whether they start a runner that we know."""
    folder = folder_of(manifest.path)

    def is_path(word: str) -> bool:
        path = posixpath.join(folder, word.strip("'\""))
        return bool(re.search(r"[/*$`]|^\.$", word) or around.has(path) or around.starting_with(f"{path}/"))

    scripts = scripts_of(manifest.text)
    scripts = {name: script for name, script in scripts.items() if "no test specified" not in script}  # `npm init`'s
    name = next((name for name in _TEST_SCRIPTS if name in scripts), "")
    steps = steps_of(name, scripts) if name else []
    everything = _everything(name, steps)
    if not any(map(_call_in, steps)):
        installed = table(from_json(manifest.text), "devDependencies")
        steps = [Step((), (runner,), ()) for runner in _RUNNERS if runner in installed][:1]
    if changed := _changed(steps, is_path):
        return runner_in(
            folder, changed, selection="{changed_tests}", everything=everything, source=manifest.path
        ), True
    return (runner_in(folder, everything, source=manifest.path) if everything else None), bool(steps)


def runner(around: Surroundings) -> Runner | None:
    by_script = None
    for manifest in around.manifests("package.json"):
        learnt, is_known = _learn(manifest, around)
        if is_known:
            return learnt
        by_script = by_script or learnt
    return by_script or _nodes_own_runner(around)


def _nodes_own_runner(around: Surroundings) -> Runner | None:
    for test in around.tests()[:5]:
        if "node:test" in around.text(test):
            return runner_in("", "node --test", selection="{changed_tests}", source=test)
    return None


def checks(around: Surroundings) -> list[str]:
    """Those of the nearest package that has any."""
    for manifest in around.manifests("package.json"):
        scripts = scripts_of(manifest.text)
        names = [name for name, script in scripts.items() if _CHECK_SCRIPTS.fullmatch(name) and "--watch" not in script]
        if names:
            return [in_folder(folder_of(manifest.path), f"npm run {name}") for name in names]
    return []


def split_manifest(text: str) -> tuple[object, object]:
    package = from_json(text)
    if not package:
        return None, text
    scripts = scripts_of(text)
    names = {name for name in scripts if re.match(r"(pre|post)?(test|unit)\b", name)}
    steps = [step for name in _TEST_SCRIPTS for step in steps_of(name, scripts)]
    names.update(name for step in steps if _call_in(step) for name in step.scripts)
    settings = {key: package.pop(key) for key in ("jest", "mocha", "ava", "tap") if key in package}
    test_scripts = {name: scripts.pop(name) for name in names}
    return (settings, test_scripts), package | {"scripts": scripts}
