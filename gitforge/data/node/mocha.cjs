// Listens to mocha beside its one reporter, and keeps a file that does not load from stopping the others.
'use strict';
const { resolve } = require('path');
const { Report, explain } = require('./report.cjs');

let report;
const standIns = new Set(); // tests of ours that fail for a file, so that mocha shows it and exits as it should

function claimed() {
  report = report || new Report();
  return report;
}

function testsUnder(suite) {
  return (suite.tests || []).concat(...(suite.suites || []).map(testsUnder));
}

function listen(runner) {
  const keys = new Map();
  const ended = new Set();
  // A worker of `--parallel` sends a new copy of a test with each event.
  const identity = (test) => test.id || test.__mocha_id__ || test;
  function key(test) {
    if (!keys.has(identity(test))) keys.set(identity(test), keys.size);
    return keys.get(identity(test));
  }
  function end(test, state, message) {
    ended.add(identity(test));
    if (!standIns.has(test)) report.add(key(test), test.file, test.titlePath(), state, message);
  }
  function failHook(hook, message) {
    const prevented = testsUnder(hook.parent).filter((test) => !ended.has(identity(test)) && !test.isPending());
    for (const test of prevented.length ? prevented : [hook]) end(test, 'failed', message);
  }
  // A retry is a copy of the test, with a start of its own.
  runner.on('retry', (test) => report.remove(key(test)));
  runner.on('test', (test) => standIns.has(test) || report.start(key(test), test.file, test.titlePath()));
  runner.on('pass', (test) => end(test, 'passed'));
  runner.on('pending', (test) => end(test, 'skipped'));
  runner.on('fail', (test, error) => {
    if (test.type === 'hook') failHook(test, explain(error));
    else end(test, 'failed', explain(error));
  });
}

function giveUpOn(file, error, mocha, Mocha) {
  report.add(file, file, [], 'not loaded', explain(error));
  const root = mocha.suite;
  root.suites = root.suites.filter((suite) => suite.file !== file);
  root.tests = root.tests.filter((test) => test.file !== file);
  const standIn = new Mocha.Test(`loads ${file}`, () => Promise.reject(error));
  standIns.add(standIn);
  root.addTest(standIn);
  mocha.ui(mocha.options.ui); // a `describe` that threw is still open
}

function join(Mocha) {
  const { run, loadFilesAsync } = Mocha.prototype;
  const isNested = () => !report && !Report.isWanted();
  let reporting; // the first Mocha; another is a test's own

  Mocha.Suite.prototype.bail = function () {
    return arguments.length ? this : false;
  };

  Mocha.prototype.run = function () {
    reporting = reporting || this;
    if (reporting !== this || isNested()) return run.apply(this, arguments);
    claimed();
    this.options.bail = false;
    const runner = run.apply(this, arguments);
    listen(runner);
    return runner;
  };

  if (!loadFilesAsync) return;
  Mocha.prototype.loadFilesAsync = async function (...options) {
    reporting = reporting || this;
    if (reporting !== this || isNested()) return loadFilesAsync.apply(this, options);
    const files = this.files;
    this._lazyLoadFiles = true;
    for (const file of files.map((path) => resolve(path))) {
      this.files = [file];
      claimed().start(file, file, []);
      try {
        await loadFilesAsync.apply(this, options);
        report.remove(file);
      } catch (error) {
        giveUpOn(file, error, this, Mocha);
      }
    }
    this.files = files;
  };
}

// What `--require` names is loaded before there is a Mocha.
function joinSetUp(helpers) {
  const { handleRequires } = helpers;
  if (!handleRequires) return;
  helpers.handleRequires = async (...words) => {
    try {
      return await handleRequires(...words);
    } catch (error) {
      claimed().add('set-up', '', [], 'not loaded', explain(error));
      throw error;
    }
  };
}

module.exports = { join, joinSetUp };
