// A reporter for vitest. It reads the tree of tasks, which has kept its shape while the reporters' calls have changed.
import { createRequire } from 'node:module';

const { Report, explain } = createRequire(import.meta.url)('./report.cjs');

function titlesOf(task) {
  if (!task || task.filepath) return [];
  return [...titlesOf(task.suite), task.name].filter(Boolean); // vitest 1 puts a nameless group around all
}

function failureOf(task) {
  return (task.result?.errors ?? []).map(explain).join('\n');
}

export default class Reporter {
  onInit(vitest) {
    this.vitest = vitest;
    this.report = new Report();
    if (vitest.config.coverage && this.picksFiles()) vitest.config.coverage.thresholds = undefined;
  }

  picksFiles() {
    return process.argv.slice(2).some((word) => /^[^-].*\.(test|spec)\.\w+$/.test(word));
  }

  onTaskUpdate(updates) {
    for (const [id] of updates) {
      const task = this.vitest.state.idMap.get(id);
      if (task && !task.tasks) this.addTest(task, '');
    }
  }

  onTestRunEnd() {
    for (const file of this.vitest.state.getFiles()) this.addGroup(file, '');
  }

  onFinished() {
    this.onTestRunEnd();
  }

  // When a group's `beforeAll` fails, vitest calls its tests skipped.
  addGroup(group, outerFailure) {
    const failure = failureOf(group);
    for (const task of group.tasks) {
      if (task.tasks) this.addGroup(task, failure || outerFailure);
      else this.addTest(task, failure || outerFailure);
    }
    if (!failure) return;
    const state = group.filepath && !group.tasks.length ? 'not loaded' : 'failed';
    this.report.add(group.id, group.filepath ?? group.file.filepath, titlesOf(group), state, failure);
  }

  addTest(test, groupFailure) {
    const add = (...outcome) => this.report.add(test.id, test.file.filepath, titlesOf(test), ...outcome);
    const state = test.result?.state;
    if (state === 'run') this.report.start(test.id, test.file.filepath, titlesOf(test));
    else if (state === 'fail') add('failed', failureOf(test));
    else if (state === 'pass') add(test.fails ? 'skipped' : 'passed');
    else if (groupFailure) add('failed', groupFailure);
    else if (state || test.mode !== 'run') add('skipped');
  }
}
