// A reporter for `node --test`, which prints nothing.
'use strict';
const { resolve } = require('path');
const { fileURLToPath } = require('url');
const { Report, explain } = require('./report.cjs');

const report = new Report();

// What is known of one file's tests.
class File {
  constructor(path) {
    this.path = path;
    this.reportedTitles = []; // by depth
    this.runningTitles = [];
    this.running = new Set();
    this.ended = 0;
    this.errors = '';
  }

  runningKey(test) {
    return [this.path, test.line, test.column, test.name].join(':');
  }

  // Node makes a test of each file, which it reports if the file has no test or fails outside them.
  isWhole(test) {
    return test.nesting === 0 && resolve(test.name) === this.path;
  }

  dequeue(test) {
    if (this.isWhole(test)) return;
    this.runningTitles.splice(test.nesting, Infinity, test.name);
    this.running.add(this.runningKey(test));
    report.start(this.runningKey(test), this.path, this.runningTitles);
  }

  end(test, hasPassed) {
    const error = test.details.error;
    const message = error ? explain(error.cause || error) : '';
    if (this.isWhole(test)) {
      const hasTests = this.ended > 0 || this.running.size > 0;
      if (!hasTests && (hasPassed || this.errors.includes('AssertionError'))) {
        report.add(this.path, this.path, ['(script)'], hasPassed ? 'passed' : 'failed', hasPassed ? '' : this.errors);
      } else if (!hasPassed) {
        report.add(this.path, this.path, [], hasTests ? 'failed' : 'not loaded', this.errors || message);
      }
      return;
    }
    if (this.running.delete(this.runningKey(test))) report.remove(this.runningKey(test));
    if (test.details.type === 'suite' && (hasPassed || error.failureType === 'subtestsFailed')) return;
    const titles = [...this.reportedTitles.slice(0, test.nesting), test.name];
    const isSkipped = [test.skip, test.todo, test.expectFailure].some((mark) => mark !== undefined && mark !== false);
    const state = hasPassed ? 'passed' : 'failed';
    report.add(`${this.path}:${this.ended++}`, this.path, titles, isSkipped ? 'skipped' : state, message);
  }
}

function pathOf(event) {
  const path = event.file || event.name || '';
  return path.startsWith('file:') ? fileURLToPath(path) : resolve(path);
}

module.exports = async function* (events) {
  const files = new Map();
  for await (const { type, data } of events) {
    if (!data) continue;
    const path = pathOf(data);
    if (!files.has(path)) files.set(path, new File(path));
    const file = files.get(path);
    if (type === 'test:dequeue') file.dequeue(data);
    if (type === 'test:start') file.reportedTitles.splice(data.nesting, Infinity, data.name);
    if (type === 'test:stderr') file.errors = (file.errors + data.message).slice(-2000);
    if (type === 'test:pass' || type === 'test:fail') file.end(data, type === 'test:pass');
  }
};
