"""Learns from manifests and CI files how a package's tests are run."""

import json
import re
from collections.abc import Callable, Iterator

from gitforge.languages import file_kinds
from gitforge.model.facts import Runner
from gitforge.model.paths import folder_of, name_of
from gitforge.model.proof_commands import in_folder
from gitforge.survey.corpus import Corpus

_NODE_RUNNERS = {
    "vitest": "npx --no -- vitest run",
    "jest": "npx --no -- jest",
    "mocha": "npx --no -- mocha",
    "ava": "npx --no -- ava",
    "tap": "npx --no -- tap --disable-coverage",
    "tape": "npx --no -- tape",
    "bun test": "bun test",
    "tsx --test": "npx --no -- tsx --test",
    "borp": "node --test",
    "--test": "node --test",
}


def _manifests(corpus: Corpus, path: str, *names: str) -> Iterator[tuple[str, str]]:
    """The files of these names at or above `path`, nearest first, with their text."""
    parts = path.split("/")[:-1]
    for depth in range(len(parts), -1, -1):
        for name in names:
            if (manifest := "/".join([*parts[:depth], name])) in corpus.entries:
                yield manifest, corpus.blob(manifest).decode("utf-8-sig", "replace")


def _runner(manifest: str, command: str, arguments: str = "{changed_tests}", everything: str = "") -> Runner:
    folder = folder_of(manifest)
    return Runner(
        in_folder(folder, f"{command} {arguments}".strip()), in_folder(folder, everything or command), manifest
    )


def _tests(corpus: Corpus, language: str) -> list[str]:
    tests = (path for path, kind in corpus.kinds.items() if kind == "test" and file_kinds.language(path) == language)
    return [path for path in tests if file_kinds.is_runnable_test(path)]


def _python(corpus: Corpus, path: str) -> Runner | None:
    names = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "setup.py", "manage.py")
    manifests, tests = list(_manifests(corpus, path, *names)), _tests(corpus, "python")
    workflows = (p for p in corpus.kinds if p.startswith((".github/workflows/", ".gitlab-ci", "requirements")))
    told = [*manifests, *((p, corpus.blob(p).decode(errors="replace")) for p in workflows)]
    package = folder_of(manifests[0][0]) if manifests else ""
    # A package of a monorepo runs its own tests; one whose tests lie elsewhere runs from the root.
    home = f"{package}/" if package and any(test.startswith(f"{package}/") for test in tests) else ""
    if source := next((name for name, text in told if "pytest" in text or name.endswith("pytest.ini")), None):
        return _runner(home, "pytest")._replace(source=source)
    if django := next((name for name, _ in manifests if name.endswith("manage.py")), None):
        return _runner(django, "python manage.py test", "")
    if not tests:
        return None
    if all(re.search(rb"(?m)^(import|from) unittest\b(?!\.mock| import mock)", corpus.blob(t)) for t in tests[:5]):
        discover = f"python3 -m unittest discover -s {folder_of(tests[0]).removeprefix(home) or '.'}"
        return _runner(home, "python3 -m unittest", everything=discover)._replace(source=tests[0])
    return _runner(home, "pytest")._replace(source=tests[0])


def _javascript(corpus: Corpus, path: str) -> Runner | None:
    fallback = None
    for manifest, text in _manifests(corpus, path, "package.json"):
        scripts, tools = _package(text)
        chain = _test_scripts(scripts)
        script = " ".join(chain)
        named = (name for name in _NODE_RUNNERS if re.search(rf"(?<![\w.-]){name}(?![\w.-])", script))
        if name := next(named, None) or next((name for name in _NODE_RUNNERS if name in tools), None):
            everything = "npm test" if "test" in scripts else ""
            return _runner(manifest, _NODE_RUNNERS[name] + _loaders(name, chain), everything=everything)
        if "test" in scripts and "no test specified" not in script:
            fallback = fallback or _runner(manifest, "npm test", "")
    native = next((t for t in _tests(corpus, "javascript")[:5] if b"node:test" in corpus.blob(t)), None)
    return _runner("", "node --test")._replace(source=native) if native and not fallback else fallback


def _package(text: str) -> tuple[dict[str, str], set[str]]:
    try:
        package = json.loads(text)
        return {k: str(v) for k, v in package.get("scripts", {}).items()}, set(package.get("devDependencies", ()))
    except (ValueError, AttributeError, TypeError, RecursionError):
        return {}, set()


def _test_scripts(scripts: dict[str, str]) -> list[str]:
    """The `test` script, and those that it calls."""
    chain = sorted(scripts.keys() & {"test", "test:unit", "unit"})[:1]
    for name in chain:
        chain += [word for word in dict.fromkeys(scripts[name].split()) if word in scripts and word not in chain]
    return [scripts[name] for name in chain]


def _loaders(runner: str, scripts: list[str]) -> str:
    """The options that a runner needs before it can load a test at all."""
    own = next((part for script in scripts for part in script.split("&&") if runner in part), "")
    pattern = r"(?<!\S)(?:--(?:require|import|loader|config)[= ][\w@./-]+|--experimental-(?:strip|transform)-types)"
    return "".join(
        f" {option}"
        for option in re.findall(pattern, own.partition(runner.split()[0])[2] if runner != "--test" else own)
    )


def _go(corpus: Corpus, path: str) -> Runner | None:
    found = next(_manifests(corpus, path, "go.mod"), None)
    return found and _runner(found[0], "go test", "{changed_packages}", "go test ./...")


def _rust(corpus: Corpus, path: str) -> Runner | None:
    """Cargo cannot pick tests by file, and a crate's deciding test often lies in another of its workspace."""
    manifests = list(_manifests(corpus, path, "Cargo.toml"))
    if workspace := next((name for name, text in manifests if "[workspace" in text), None):
        return _runner(workspace, "cargo test --workspace", "")
    return _runner(manifests[0][0], "cargo test", "") if manifests else None


def _java(corpus: Corpus, path: str) -> Runner | None:
    manifests = [name for name, _ in _manifests(corpus, path, "pom.xml", "build.gradle", "build.gradle.kts")]
    if not manifests:
        return None
    maven, root = manifests[-1].endswith(".xml"), manifests[-1][: -len(name_of(manifests[-1]))]
    wrapper, plain = ("mvnw", "mvn") if maven else ("gradlew", "gradle")
    program = f"./{wrapper}" if root + wrapper in corpus.entries else plain
    if not maven:
        return _runner(manifests[-1], f"{program} test", "")
    return _runner(
        manifests[-1], f"{program} -B test", "-Dtest={changed_classes} -Dsurefire.failIfNoSpecifiedTests=false"
    )


def _ruby(corpus: Corpus, path: str) -> Runner | None:
    found = next((name for name, text in _manifests(corpus, path, "Gemfile") if "rspec" in text), None)
    return _runner(found, "bundle exec rspec") if found else None


def _make(corpus: Corpus, path: str) -> Runner | None:
    for manifest, text in _manifests(corpus, path, "Makefile"):
        if target := re.search(r"(?m)^(test|check):", text):
            return _runner(manifest, f"make {target[1]}", "")
    return None


RECIPES: dict[str, Callable[[Corpus, str], Runner | None]] = {
    "python": _python,
    "javascript": _javascript,
    "go": _go,
    "rust": _rust,
    "java": _java,
    "ruby": _ruby,
}


def runner(corpus: Corpus, path: str) -> Runner | None:
    """By the file's own language; for a template, a style sheet or a folder, by the code around it."""
    language = file_kinds.language(path)
    if language not in RECIPES:
        parts = path.split("/")
        for depth in range(len(parts), -1, -1):
            folder = "".join(f"{part}/" for part in parts[:depth])
            near = [p for p, kind in corpus.kinds.items() if kind == "source" and p.startswith(folder)]
            if near := [p for p in near if file_kinds.language(p) in RECIPES]:
                path = near[len(near) // 2]
                break
    recipe = RECIPES.get(file_kinds.language(path) or "")
    return (recipe(corpus, path) if recipe else None) or _make(corpus, path)
