// A reporter for jest. It is added to the settings once jest has read them, so the project's own reporters stay.
'use strict';
const { realpathSync, statSync } = require('fs');
const { Report, explain } = require('./report.cjs');

let report;

function isFile(word) {
  try {
    return statSync(word).isFile();
  } catch (error) {
    return false;
  }
}

// jest takes an argument for a regular expression, and `(shop)/[id]` does not match itself.
function asPattern(word) {
  return isFile(word) ? realpathSync(word).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') + '$' : word;
}

function reporting(settings, picksFiles) {
  const reporters = [...(settings.globalConfig.reporters || [['default', {}]]), [__filename, {}]];
  const globalConfig = { ...settings.globalConfig, reporters, bail: 0, watch: false, watchAll: false };
  if (picksFiles) globalConfig.coverageThreshold = undefined;
  return { ...settings, globalConfig: Object.freeze(globalConfig) };
}

function stateOf(test) {
  if (test.status === 'failed') return 'failed';
  return test.status === 'passed' && !test.failing ? 'passed' : 'skipped';
}

// A file's tests are numbered as they end, which is not always the order of its final list.
module.exports = class Reporter {
  static join(jestConfig) {
    const plainRead = jestConfig.exports.readConfigs;
    function readConfigs(argv, ...rest) {
      if (!Report.isWanted() || argv.listTests || argv.showConfig) return plainRead(argv, ...rest);
      report = new Report();
      const words = argv._ || [];
      const takesPaths = argv.runTestsByPath || argv.findRelatedTests;
      const settings = plainRead(takesPaths ? argv : { ...argv, _: words.map(asPattern) }, ...rest);
      const finish = (read) => reporting(read, words.some(isFile));
      return settings.then ? settings.then(finish) : finish(settings);
    }
    jestConfig.exports = { ...jestConfig.exports, __esModule: true, readConfigs };
  }

  constructor() {
    this.ended = new Map();
  }

  key(file, part) {
    return `${file.context.config.id || file.context.config.name}:${file.path}:${part}`;
  }

  add(file, number, test) {
    const titles = [...test.ancestorTitles, test.title];
    report.add(this.key(file, number), file.path, titles, stateOf(test), test.failureMessages.join('\n'));
  }

  onTestStart(file) {
    this.ended.set(this.key(file, ''), 0);
    report.start(this.key(file, 'running'), file.path, []);
  }

  onTestCaseStart(file, test) {
    report.start(this.key(file, 'running'), file.path, [...test.ancestorTitles, test.title]);
  }

  onTestCaseResult(file, test) {
    const number = this.ended.get(this.key(file, '')) || 0;
    this.ended.set(this.key(file, ''), number + 1);
    this.add(file, number, test);
    report.start(this.key(file, 'running'), file.path, []);
  }

  onTestResult(file, result) {
    result.testResults.forEach((test, number) => this.add(file, number, test));
    const error = result.testExecError;
    if (!error) return report.remove(this.key(file, 'running'));
    const state = result.testResults.length ? 'failed' : 'not loaded';
    report.add(this.key(file, 'running'), file.path, [], state, result.failureMessage || explain(error));
  }
};
