// A line of JSON for each result, written at once so that a crash loses nothing. A later line replaces one of its key.
'use strict';
const { openSync, writeSync } = require('fs');
const { join } = require('path');
const { stringify } = JSON; // tests may patch these

const COLOUR = /\u001b\[[0-9;]*m/g;
const MOST_MESSAGE = 2000;

class Report {
  static isWanted() {
    return Boolean(process.env.GIT_FORGE_REPORTS);
  }

  // What this process starts from now on does not report. A report that nobody wants is written nowhere.
  constructor() {
    if (!Report.isWanted()) return;
    const now = process.hrtime.bigint().toString().padStart(24, '0');
    this.descriptor = openSync(join(process.env.GIT_FORGE_REPORTS, `node-${now}-${process.pid}.jsonl`), 'a');
    delete process.env.GIT_FORGE_REPORTS;
  }

  write(entry) {
    if (this.descriptor !== undefined) writeSync(this.descriptor, stringify(entry) + '\n');
  }

  add(key, file, titles, state, message = '') {
    this.write({ key, file, titles, state, message: String(message).replace(COLOUR, '').slice(0, MOST_MESSAGE) });
  }

  // It has failed unless it is heard of again.
  start(key, file, titles) {
    this.add(key, file, titles, titles.length ? 'failed' : 'not loaded', 'it did not finish');
  }

  remove(key) {
    this.write({ key });
  }
}

function explain(error) {
  return error && error.message ? `${error.name || 'Error'}: ${error.message}` : String(error);
}

module.exports = { Report, explain };
