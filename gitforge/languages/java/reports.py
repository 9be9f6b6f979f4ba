"""Results from Maven and Gradle: the JUnit XML that they write anyway, and the compiler's errors."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from gitforge.languages import junit, wrappers
from gitforge.languages.java import wrapper
from gitforge.languages.language import Loan
from gitforge.languages.reading import MOST_MESSAGE, from_root, json_object, without_root
from gitforge.languages.results import UNFINISHED, Finished, Reports, Result, State
from gitforge.model.paths import folder_of, name_of

_EXTENSIONS = "java|kt|scala|groovy"
_BUILD_FILE = re.compile(r"pom\.xml|.+\.gradle(\.kts)?")
_REPORTS = ("target/surefire-reports/TEST-*.xml", "target/failsafe-reports/TEST-*.xml", "build/test-results/*/*.xml")
_SOURCE = rf"/[^\n:]+\.(?:{_EXTENSIONS})"
_COMPILE_ERRORS = (
    re.compile(rf"(?m)^\[ERROR\] (?:file://)?({_SOURCE}):(.*(?:\n  .*)*)"),  # Maven
    re.compile(rf"(?m)^({_SOURCE}):(\d+: error: .*(?:\n  .*)*)"),  # javac under Gradle
    re.compile(rf"(?m)^e: (?:file://)?({_SOURCE}):(.*)"),  # Kotlin under Gradle
)
_CLASS_STARTS = re.compile(r"(?m)^(?:\[INFO\] )?Running ([\w.$]+)$")
_TESTS_WERE_DUE = re.compile(r"(?m)^\[INFO\] --- \S*(surefire|failsafe)|^> Task \S*:test\b")
_METHOD = re.compile(r"([\w$]+)(?:\([^)]*\)|\{[^}]*\})?(\[.*|\s*$)", re.DOTALL)  # such as `adds(int, int)[1]`


class _Sources:
    """A report names a class, and never its file."""

    def __init__(self, finished: Finished) -> None:
        self._by_stem: defaultdict[str, list[str]] = defaultdict(list)
        self.modules: set[str] = set()
        for path in sorted(finished.files):
            if source := re.fullmatch(rf"(.+)\.(?:{_EXTENSIONS})", name_of(path)):
                self._by_stem[source[1]].append(path)
                self.modules.add(f"/{path}".partition("/src/")[0].lstrip("/") if "/src/" in f"/{path}" else "")
            elif _BUILD_FILE.fullmatch(name_of(path)):
                self.modules.add(folder_of(path))

    def file_of(self, class_name: str, module: str = "") -> str:
        outermost = class_name.partition("$")[0]

        def fit(path: str) -> tuple[bool, bool]:
            is_in_package = f"/{path}".rpartition(".")[0].endswith("/" + outermost.replace(".", "/"))
            return is_in_package, path.startswith(os.path.join(module, "src/"))

        return max(self._by_stem[outermost.rpartition(".")[2]], key=fit, default="")


def _written_since(began: float, sources: _Sources, finished: Finished) -> Iterator[tuple[str, Path]]:
    """Each with its module. An older report is a fixture, or what the setup left."""
    for module in sorted(sources.modules):
        for pattern in _REPORTS:
            for report in sorted((finished.root / module).glob(pattern)):
                if report.stat().st_mtime >= began and from_root(report, finished.root) not in finished.files:
                    yield module, report


def _result(case: junit.Case, module: str, sources: _Sources, root: Path) -> Result:
    """A display name may stand in the place of the class's."""
    names = [case.class_name, *case.suites]
    class_name = next((name for name in names if sources.file_of(name, module)), case.class_name)
    file = sources.file_of(class_name, module)
    owners = class_name.rpartition(".")[2].split("$") if file else [class_name]
    if method := _METHOD.fullmatch(case.name):
        name, parameters = method.groups()
    elif case.name.startswith("["):  # Gradle leaves out the method of a parameterized test
        name, parameters = "", case.name
    else:
        name, parameters = case.name.removesuffix("()"), ""
    whole_name = "::".join(filter(None, [*owners, name]))
    return Result(file, whole_name, case.state, without_root(parameters, root), case.message)


def _not_compiled(printed: str, root: Path) -> list[Result]:
    errors: defaultdict[str, str] = defaultdict(str)
    for pattern in _COMPILE_ERRORS:
        for path, error in pattern.findall(printed):
            errors[from_root(path, root)] += f"{error}\n"
    return [Result(file, "", State.NOT_LOADED, message=error[:MOST_MESSAGE]) for file, error in errors.items()]


def _unfinished(printed: str, results: list[Result], sources: _Sources) -> list[Result]:
    """Maven writes a class's report when the class ends, so one that hangs or ends the JVM has none."""
    started = {sources.file_of(name) for name in _CLASS_STARTS.findall(printed) if f" in {name}\n" not in printed}
    heard = {"", *(result.file for result in results)}
    return [Result(file, "", State.FAILED, message=UNFINISHED) for file in sorted(started - heard)]


def _read(finished: Finished) -> list[Result] | None:
    logs = wrappers.reports_of("java", finished.folder)
    if not logs:
        return None
    printed = "\n".join(map(wrappers.recorded, logs))
    began = json_object(printed.partition("\n")[0]).get("began", 0)
    sources = _Sources(finished)
    results = [
        _result(case, module, sources, finished.root)
        for module, report in _written_since(began, sources, finished)
        for case in junit.cases(report)
    ]
    results += _unfinished(printed, results, sources) + _not_compiled(printed, finished.root)
    return results if results or _TESTS_WERE_DUE.search(printed) else None


def _listen(loan: Loan) -> None:
    """The build tools' scripts prefer JAVA_HOME to PATH, so it leads to links to the real one and to our `java`."""
    wrappers.wrap(loan, "java", wrapper.__name__)
    java = loan.which("java")
    real_home = loan.variables.get("JAVA_HOME") or (java and str(Path(java).resolve().parent.parent))
    if not real_home or not Path(real_home, "release").exists():  # a shim, with which the scripts use PATH
        return
    home = loan.root.parent / "java"
    (home / "bin").mkdir(parents=True)
    for entry in [*Path(real_home).glob("*"), *Path(real_home).glob("bin/*")]:
        link = home / entry.relative_to(real_home)
        if link not in (home / "bin", home / "bin/java"):
            link.symlink_to(entry)
    wrappers.write_wrapper(home / "bin/java", os.path.join(real_home, "bin/java"), wrapper.__name__)
    loan.variables |= {"JAVA_HOME": str(home), wrapper.HOME_VARIABLE: real_home}


REPORTS = Reports(
    _listen,
    _read,
    missing_name=(
        r"cannot find symbol|package \S+ does not exist|cannot be applied to given types|no suitable \w+ found"
        r"|does not override or implement|[Uu]nresolved reference|NoSuch(Method|Field)Error|NoClassDefFoundError"
    ),
)
