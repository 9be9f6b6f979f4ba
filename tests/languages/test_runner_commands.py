"""What is learnt from a project's manifests: its commands, and which of their parts configure a runner."""

import json
import re

import pytest

from gitforge.languages import file_kinds, runners
from gitforge.languages.known import language_of
from gitforge.languages.placeholders import expand

NPX = "npx --no --"


class Files:
    def __init__(self, files):
        self.entries = files
        self.kinds = {path: file_kinds.kind(path) for path in files}

    def blob(self, path):
        return self.entries.get(path, "").encode()


def learnt(scripts, **package):
    scripts = {"test": scripts} if isinstance(scripts, str) else scripts
    files = {"package.json": json.dumps({"scripts": scripts, **package}), "test/a.js": "", "setup.js": ""}
    return runners.runner(Files(files), "a.js")


@pytest.mark.parametrize(
    ("scripts", "command"),
    [
        ("NODE_OPTIONS='--experimental-vm-modules' jest", f"NODE_OPTIONS='--experimental-vm-modules' {NPX} jest"),
        ("node --experimental-vm-modules node_modules/jest/bin/jest.js test", "node --experimental-vm-modules node_modules/jest/bin/jest.js"),
        ("cross-env TZ=UTC jest --config setup.js --coverage --watch", f"{NPX} cross-env TZ=UTC jest --config setup.js"),
        ("jest --testPathPattern test --selectProjects a", f"{NPX} jest --selectProjects a --"),
        ("mocha -r setup.js -t 500 --recursive test 'x/**/*.js' | tee log", f"{NPX} mocha -r setup.js -t 500 --recursive"),
        ("mocha $(find test -name '*.js')", f"{NPX} mocha"),
        ("c8 --100 node --import tsx --test test/*.js", f"{NPX} c8 --check-coverage=false node --import tsx --test"),
        ("eslint --env mocha . && vitest watch --coverage", f"{NPX} vitest run"),
        ({"test": "nyc npm run unit -- --exit", "unit": "A=1 mocha test"}, f"A=1 {NPX} nyc --check-coverage=false mocha --exit"),
        ({"pretest": "npm run build", "build": "tsc -b", "test": "ava"}, f"npx --no -c 'tsc -b' && {NPX} ava"),
        ({"test": "run-s test:*", "test:web": "karma start", "test:unit": "bun test"}, "bun test"),
    ],
)  # fmt: skip
def test_changed_tests_run_with_the_scripts_flags(scripts, command):
    assert learnt(scripts).changed == f"{command} {{changed_tests}}"


@pytest.mark.parametrize(
    ("scripts", "command"),
    [
        ({"pretest": "tsc", "test": "jest --coverage"}, "npm test"),
        ({"test": "npm run lint && tsc && mocha test", "lint": "own-linter"}, f"npx --no -c tsc && {NPX} mocha test"),
        ({"pretest": "xo", "test": "c8 ava", "posttest": "tsc --noEmit"}, f"{NPX} c8 ava"),
        ("jest --watchAll", f"{NPX} jest"),
        ("standard && node test/a.js", "npx --no -c 'node test/a.js'"),
        ("npm test", "npm test"),
        ({"unit": "mocha"}, "npm run unit"),
    ],
)
def test_the_suite_is_the_script_without_its_linters(scripts, command):
    assert learnt(scripts).everything == command


def test_no_file_is_picked_where_a_script_runs_two_suites_differently():
    assert learnt("jest && jest --config setup.js").changed == "npm test"


def test_a_package_with_no_script_has_its_installed_runner():
    assert learnt('echo "Error: no test specified"', devDependencies={"mocha": "1"}).everything == f"{NPX} mocha"


@pytest.mark.parametrize(
    "paths",
    [
        ["tests/test_a.py"],
        ["tests/__init__.py", "tests/test_a.py", "tests/deep/__init__.py", "tests/deep/b_test.py"],
        ["src/shop/__init__.py", "src/shop/tests/__init__.py", "src/shop/tests/test_a.py"],
        ["tests/unit/test_a.py", "tests/system/test_b.py"],
    ],
)
def test_unittest_finds_every_test(empty, paths):
    test = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self): pass\n"
    files = {path: "" if "__init__" in path else test for path in paths}
    empty.write(files)
    assert f"Ran {sum(map(bool, files.values()))} test" in empty.run(runners.runner(Files(files), "a.py").everything)


def test_django_is_given_labels():
    runner = runners.runner(Files({"site/manage.py": ""}), "site/shop/models.py")
    assert (
        expand(runner.changed, ["site/shop/tests.py", "site/a.test.js"])
        == "cd site && python manage.py test shop.tests"
    )


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({"pyproject.toml": "[project]\n", "package.json": "[]"}, []),
        ({"pyproject.toml": "[tool.ruff.lint]\n[tool.mypy]\nfiles = 'p'"}, ["ruff check --no-fix .", "mypy"]),
        ({"p/setup.cfg": "[mypy]\n", "p/src/a.py": ""}, ["cd p && mypy src"]),
        ({"p/package.json": '{"scripts": {"lint": "x", "lint:fix": "x", "typecheck": "x"}}'}, ["cd p && npm run lint", "cd p && npm run typecheck"]),
    ],
)  # fmt: skip
def test_checks_are_those_that_the_project_configures(files, commands):
    assert runners.checks(Files(files), ["p/a.py", "p/a.ts"]) == commands


@pytest.mark.parametrize(
    ("language", "name", "template"),
    [
        ("py", "pyproject.toml", "[project]\nversion = 'REST'\n[tool.pytest.ini_options]\naddopts = 'RUNNER'"),
        ("py", "setup.cfg", "[metadata]\nversion = REST\n[tool:pytest]\naddopts = RUNNER"),
        ("js", "package.json", '{"version": "REST", "jest": {"roots": "RUNNER"}}'),
        ("js", "package.json", '{"scripts": {"build": "REST", "test": "yarn specs", "specs": "mocha RUNNER"}}'),
    ],
)
def test_a_manifest_is_split_into_the_runners_part_and_the_rest(language, name, template):
    split = language_of(f"a.{language}").tests.split_manifest

    def differing(word):
        return [
            old != new for old, new in zip(split(name, template), split(name, template.replace(word, "x")), strict=True)
        ]

    assert differing("RUNNER") == [True, False]
    assert differing("REST") == [False, True]
    assert split(name, "[[{")[0] is None
    assert split("other.toml", template) is None


@pytest.mark.parametrize(
    ("language", "name"), [("py", "tox.ini"), ("js", "vitest.config.mts"), ("js", ".mocharc.yml"), ("rb", ".rspec")]
)
def test_a_runners_own_settings_are_known(language, name):
    assert re.search(language_of(f"a.{language}").tests.runner_settings, name)


def test_of_two_java_builds_mavens_is_taken():
    files = Files({"pom.xml": "", "build.gradle": "", "gradlew": "", "src/A.java": ""})
    assert runners.runner(files, "src/A.java").everything == "mvn -B test"
