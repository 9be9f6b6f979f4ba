"""Each side of a change runs with the dependencies that it declares."""

import io
import json
import shlex
import sys
import tarfile
import zipfile

import pytest
from support import needs

from gitforge.git import Git
from gitforge.text import quiet
from gitforge.verdict import installs
from gitforge.verdict.bench import Bench
from gitforge.verdict.checkout import Needs, SetupFailed


def change(repo, old, new):
    repo.commit("Before", old)
    repo.commit("After", new)
    return Git.open(repo.path), repo.git("rev-parse", "HEAD~"), repo.git("rev-parse", "HEAD")


def printed_on_each_side(sides, command):
    with Bench(*sides, Needs(), "test", quiet) as bench:
        return [bench.run(version, command, "test").ran.output.strip() for version in (bench.base, bench.head)]


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    """The only index: versions 1 and 2 of `dep`."""
    for version in (1, 2):
        with zipfile.ZipFile(tmp_path / f"dep-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr("dep.py", f"print({version})")
            wheel.writestr(
                f"dep-{version}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: dep\nVersion: {version}\n"
            )
            wheel.writestr(
                f"dep-{version}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
            )
            wheel.writestr(f"dep-{version}.dist-info/RECORD", "dep.py,,\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    return tmp_path


@pytest.mark.runners
def test_a_python_bump_is_installed_over_the_borrowed_version(empty, wheels):
    project = """[project]
dependencies = ["dep=={0}", "elsewhere=={0}; sys_platform == 'none'"]
[dependency-groups]
docs = ["unheard-of=={0}"]
"""
    empty.run([sys.executable, "-m", "venv", "--without-pip", ".venv"])
    [packages] = empty.path.glob(".venv/lib/*/site-packages")
    zipfile.ZipFile(wheels / "dep-1-py3-none-any.whl").extractall(packages)
    sides = change(
        empty, {".gitignore": ".venv", "pyproject.toml": project.format(1)}, {"pyproject.toml": project.format(2)}
    )
    assert printed_on_each_side(sides, "python -m dep") == ["1", "2"]
    assert empty.run(".venv/bin/python -m dep").strip() == "1"


@pytest.mark.runners
def test_a_requirement_that_cannot_be_installed_stops_the_run(empty, wheels):
    sides = change(empty, {}, {"requirements.txt": "dep==3\n"})
    with Bench(*sides, Needs(), "test", quiet) as bench, pytest.raises(SetupFailed, match="dep==3"):
        bench.run(bench.head, "true", "test")


@pytest.mark.runners
@pytest.mark.parametrize("manager", [pytest.param(name, marks=needs(name)) for name in ("npm", "pnpm")])
def test_a_javascript_bump_is_installed_over_the_borrowed_version(empty, tmp_path, monkeypatch, manager):
    monkeypatch.setenv("npm_config_offline", "true")

    def package(version):
        tarball = tmp_path / f"dep-{version}.tgz"
        files = {
            "package.json": json.dumps({"name": "dep", "version": f"{version}.0.0"}),
            "index.js": f"console.log('{version}')",
        }
        with tarfile.open(tarball, "w:gz") as archive:
            for name, text in files.items():
                entry = tarfile.TarInfo(f"package/{name}")
                entry.size = len(text)
                archive.addfile(entry, io.BytesIO(text.encode()))
        return {"package.json": json.dumps({"dependencies": {"dep": f"file:{tarball}"}})}

    empty.write(package(1) | {".gitignore": "node_modules"})
    empty.run(f"{manager} install")
    sides = change(empty, {}, package(2))
    assert printed_on_each_side(sides, "node -r dep -e 0") == ["1", "2"]
    assert empty.run("node -r dep -e 0").strip() == "1"


def locked(**versions):
    return "".join(f"[[package]]\nname = '{name}'\nversion = '{version}'\n" for name, version in versions.items())


@pytest.mark.parametrize(
    ("old", "new", "arguments"),
    [
        (
            {"pyproject.toml": "[project]\ndependencies = ['A[x]>=1']", "uv.lock": locked(a=1, b=1, c=1)},
            {"uv.lock": locked(a=2, b=2, c=1)},
            ["if-present:a==2", "if-present:b==2", "required:a[x]==2"],
        ),
        (
            {},
            {"pyproject.toml": "[tool.poetry.dependencies]\npython = '^3'\na = '^0.2.1'\nb = {path = 'b'}\n[tool.poetry.group.dev.dependencies]\nc = '~1.2'"},
            ["required:a>=0.2.1,==0.2.*", "wanted:c>=1.2,==1.2.*"],
        ),
        (
            {"requirements/test.txt": "a==1\nb==1\n"},
            {"requirements/test.txt": "-f wheels\n-e .\na == 1  # kept\nb==2 \\\n  --hash=sha256:0\n", "docs/requirements.txt": "c\n"},
            ["if-present:c", "required:b==2", "--find-links=requirements/wheels"],
        ),
    ],
)  # fmt: skip
def test_only_what_differs_is_installed(empty, old, new, arguments):
    git, base, head = change(empty, old, new)
    [command] = installs.for_each_side(git, base, head)[head]
    assert shlex.split(command)[2:] == arguments


def test_a_release_changes_no_dependency(empty):
    def release(version):
        return {
            "pyproject.toml": f"[project]\nname = 'shop'\nversion = '{version}'\ndependencies = ['a']",
            "uv.lock": locked(a=1, shop=version),
            "package.json": json.dumps({"version": version, "dependencies": {"a": "1", "part": version}}),
            "part/package.json": json.dumps({"name": "part", "version": version}),
            "package-lock.json": json.dumps(
                {"version": version, "packages": {"": {"version": version}, "node_modules/a": {}}}
            ),
            "tests/fixtures/app/requirements.txt": f"a=={version}",
            "broken/pyproject.toml": f"project = {version}",
        }

    assert installs.for_each_side(*change(empty, release("1"), release("2"))) == {}
