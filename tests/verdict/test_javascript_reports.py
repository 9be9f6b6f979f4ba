"""Results from the real jest, vitest, mocha, `node --test` and bun."""

import json
import re
import shlex
import shutil

import pytest
from support import needs

from gitforge.languages.javascript.reports import REPORTS

pytestmark = [pytest.mark.runners, needs("node", "npm")]

ODD = "app/(shop)/[id]/page.test.js"
BROKEN = "test/a_broken.test.js"
TESTS = """
describe('cart', () => {
  it('fails', () => { throw new Error('wrong total') });
  describe('empty', () => { it('passes', () => {}); it('passes', () => {}) });
  it.skip('later', () => {});
});
it('starts no reporter', () => { if (process.env.GIT_FORGE_REPORTS) throw new Error() });
"""
STATES = {
    "test/cart.test.js::cart > fails": "failed",
    "test/cart.test.js::cart > empty > passes": "passed",
    "test/cart.test.js::cart > empty > passes #2": "passed",
    "test/cart.test.js::cart > later": "skipped",
    "test/cart.test.js::starts no reporter": "passed",
    f"{ODD}::renders": "passed",
    BROKEN: "not loaded",
}
FILES = shlex.join([BROKEN, "test/cart.test.js", ODD])


def project(script, imports="", more="", **settings):
    return {
        "package.json": json.dumps({"type": "module", "scripts": {"test": script}, **settings}),
        "test/cart.test.js": imports + TESTS + more,
        "test/unchosen.test.js": imports + "it('is not chosen', () => {})",
        ODD: imports + "it('renders', () => {})",
        BROKEN: imports + "import './nowhere.js'",
    }


def assert_explained(trial):
    assert trial.ran.code != 0
    assert "wrong total" in trial.ran.output
    assert "wrong total" in trial.reported["test/cart.test.js::cart > fails"].message
    assert re.search(REPORTS.missing_name, trial.reported[BROKEN].message)


@needs("jest")
def test_jest(heard):
    settings = {"transform": {}, "reporters": ["default", "./own.cjs"]}
    files = project("NODE_OPTIONS=--experimental-vm-modules jest -i --bail", more="it.todo('soon')", jest=settings)
    files["own.cjs"] = "module.exports = class { onRunComplete() { console.log('their reporter') } }"
    assert heard(files, f"npm test -- {FILES}") == STATES | {"test/cart.test.js::soon": "skipped"}
    assert_explained(heard.trial)
    assert "their reporter" in heard.trial.ran.output


@needs("vitest")
def test_vitest(heard):
    files = project("vitest run --globals --bail 1", more="it.fails('known', () => { throw 1 })")
    assert heard(files, f"npm test -- {FILES}") == STATES | {"test/cart.test.js::known": "skipped"}
    assert_explained(heard.trial)


@needs("mocha")
def test_mocha(heard):
    more = "describe('db', () => { before(() => { throw new Error() }); it('reads', () => {}) })"
    files = project("mocha -r ./setup.cjs --bail --no-warnings", more=more)
    files["setup.cjs"] = "globalThis.isSetUp = true"
    files[BROKEN] = "describe('half', () => { it('made', () => {}); isSetUp && nowhere() })"
    assert heard(files, f"npm test -- {FILES}") == STATES | {"test/cart.test.js::db > reads": "failed"}
    assert_explained(heard.trial)


@needs("jest", "mocha")
def test_a_test_that_ends_its_runner_has_failed(heard):
    tests = "it('passes', () => {}); it('ends', async () => { await new Promise((go) => setTimeout(go, 50)); process.exit(0) })"
    files = {"package.json": "{}", "a.test.js": tests, "b.js": tests}
    assert heard(files, "jest -i; mocha b.js") == {
        "a.test.js::passes": "passed",
        "a.test.js::ends": "failed",
        "b.js::passes": "passed",
        "b.js::ends": "failed",
    }


def test_nodes_own_runner(heard):
    files = project("", "import { describe, it } from 'node:test';", "it.todo('soon', () => { throw 1 })")
    files["test/none.test.js"] = "console.log('no test here')"
    command = f"node --test --test-reporter tap test/none.test.js {FILES}"
    others = {"test/cart.test.js::soon": "skipped", "test/none.test.js::(script)": "passed"}
    assert heard(files, command) == STATES | others
    assert_explained(heard.trial)
    assert "TAP version" in heard.trial.ran.output


@pytest.mark.skipif(not shutil.which("bun"), reason="needs bun")
def test_bun(heard):
    assert heard(project(""), f"bun test --bail {FILES}") == STATES
    assert_explained(heard.trial)
