// Every Node of a checkout loads this first. It joins a test runner if one starts, and leaves other programs alone.
'use strict';
const { realpathSync } = require('fs');
const Module = require('module');

const BY_MODULE = [
  [/\/jest-config\/build\/index\.js$/, (module) => require('./jest.cjs').join(module)],
  [/\/mocha\/lib\/mocha\.c?js$/, (module) => require('./mocha.cjs').join(module.exports)],
  [/\/mocha\/lib\/cli\/run-helpers\.c?js$/, (module) => require('./mocha.cjs').joinSetUp(module.exports)],
];
const BY_SCRIPT = [
  [/\/vitest\/vitest\.mjs$/, (words) => vitestArguments(words)],
  [/\/tsx\/dist\/cli\.m?js$/, (words) => require('./node_test.cjs').reporting(words)],
];

function vitestArguments(words) {
  const isBail = (word, index) => /^--bail(=|$)/.test(word) || words[index - 1] === '--bail';
  const kept = words.filter((word, index) => !isBail(word, index));
  const added = ['--bail=0', `--reporter=${__dirname}/vitest.mjs`];
  if (!kept.some((word) => /^--reporter(=|$)/.test(word))) added.push('--reporter=default');
  kept.splice(kept.includes('--') ? kept.indexOf('--') : kept.length, 0, ...added);
  return kept;
}

function joinModules() {
  const plainLoad = Module.prototype.load;
  Module.prototype.load = function (filename) {
    const loaded = plainLoad.apply(this, arguments);
    for (const [pattern, join] of BY_MODULE) {
      if (pattern.test(filename)) join(this);
    }
    return loaded;
  };
}

function mainScript() {
  try {
    return realpathSync(process.argv[1]);
  } catch (error) {
    return '';
  }
}

function joinScript() {
  const script = mainScript();
  for (const [pattern, rewrite] of BY_SCRIPT) {
    if (pattern.test(script)) process.argv.push(...rewrite(process.argv.splice(2)));
  }
}

if (process.env.NODE_TEST_CONTEXT) {
  delete process.env.GIT_FORGE_REPORTS; // this is a test file of `node --test`, whose parent reports
} else if (process.env.GIT_FORGE_REPORTS) {
  joinModules();
  joinScript();
}
