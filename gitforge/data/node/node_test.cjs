// Adds our reporter to the arguments of `node --test`. As a program, it runs Node with them.
'use strict';
const { existsSync } = require('fs');
const { pathToFileURL } = require('url');

const [MAJOR, MINOR] = process.versions.node.split('.').map(Number);
const HAS_REPORTERS = MAJOR >= 20 || (MAJOR === 18 && MINOR >= 15);
const TAKES_GLOBS = MAJOR >= 21;
const BEFORE_A_FILE = /^(-r|--(require|import|(experimental-)?loader|env-file|tsconfig|test-reporter.*))$/;

function count(words, option) {
  return words.filter((word) => word === option || word.startsWith(`${option}=`)).length;
}

function asGlob(word, previous) {
  const isTest = existsSync(word) && !BEFORE_A_FILE.test(previous);
  return isTest ? word.replace(/[[*?(]/g, '[$&]') : word;
}

// Node pairs reporters with destinations in order, and only a lone reporter may go without one.
function reporting(words) {
  if (!HAS_REPORTERS || !words.includes('--test')) return words;
  const given = [...(process.env.NODE_OPTIONS || '').split(/\s+/), ...words];
  const ours = pathToFileURL(`${__dirname}/node_test_reporter.cjs`);
  const added = [`--test-reporter=${ours}`, '--test-reporter-destination=stdout'];
  if (!count(given, '--test-reporter')) added.push('--test-reporter=spec');
  if (!count(given, '--test-reporter-destination')) added.push('--test-reporter-destination=stdout');
  const kept = TAKES_GLOBS ? words.map((word, index) => asGlob(word, words[index - 1])) : words;
  return [...added, ...kept];
}

module.exports = { reporting };

if (require.main === module) {
  const words = reporting(process.argv.slice(2));
  const { status } = require('child_process').spawnSync(process.execPath, words, { stdio: 'inherit' });
  process.exitCode = status === null ? 1 : status;
}
