"""Replays a stretch of a real pytest project's history as a team's month, and holds `spec --check` against pytest.

    month.py REPOSITORY FIRST..LAST FOLDER

Each commit that changes source and tests is offered as a scope, by two teammates in turn and once from a fork. A host
merges them in each way in turn. The last scope takes an earlier one back. It runs the project's tests.
"""

import itertools
import json
import shlex
import subprocess
import sys
from pathlib import Path

from fixtures import sh

from gitforge.languages import file_kinds

MERGES = {
    "merge": "git merge -q --no-ff FETCH_HEAD -m Merge",
    "rebase": "git cherry-pick HEAD..FETCH_HEAD",
    "squash": "git merge -q --squash FETCH_HEAD && git commit -q --no-edit",
    "squash with no stamp": "git merge -q --squash FETCH_HEAD && git commit -qm Squash",
}
FROM_A_FORK = 2  # which scope


def forge(folder, *arguments):
    done = subprocess.run(["git", "forge", *arguments, "--json"], cwd=folder, capture_output=True, text=True)
    if done.returncode > 1:
        sys.exit(f"git forge {shlex.join(arguments)}: {done.stderr}")
    return json.loads(done.stdout)


def set_up(source, first, root):
    sh(
        root,
        f"git init -q --bare -b main origin.git && git -C {source} push -q {root}/origin.git {first}:refs/heads/main",
    )
    sh(root, "git clone -q --bare origin.git fork.git && git clone -q fork.git stranger")
    sh(root / "stranger", "git remote add upstream ../origin.git")
    for name in ("one", "two", "host"):
        sh(root, f"git clone -q origin.git {name}")


def apply(folder, patch, subject):
    sh(folder, f"git apply --index && git commit -qm {shlex.quote(subject)}", input=patch)


def publish(folder, name, prompt, patch):
    """As a person who answers yes. False if the verdict is `fail`; the scope is then given up."""
    forge(folder, "new", prompt, "--name", name, "--no-input")
    forge(folder, "run", name, "--yes")
    forge(folder, "start", name)
    apply(folder, patch, prompt)
    if forge(folder, "status")["metrics"]["strays"]:
        forge(folder, "amend", "--yes")
    verdict = forge(folder, "validate", "--budget", "5")
    waiting = [f"--sign-off={finding['id']}" for finding in verdict["findings"] if finding["verdict"] == "review"]
    is_published = verdict["verdict"] != "fail" and forge(folder, "publish", "--yes", *waiting)["published"]
    sh(folder, "git switch -q main")
    if not is_published:
        sh(folder, f"git forge close {name} && git branch -qD work/{name}")
    return is_published


def deliver(root, number, prompt, patch, way):
    is_from_a_fork = number == FROM_A_FORK
    maintainer = root / ("one", "two")[number % 2]
    author = root / "stranger" if is_from_a_fork else maintainer
    sh(author, f"git pull -q --ff-only {'upstream' if is_from_a_fork else 'origin'} main")
    name = f"change-{next(NAMES)}"
    if not publish(author, name, prompt, patch):
        return None
    sh(root / "host", "echo more >>MEANWHILE && git add -A && git commit -qm Meanwhile")
    sh(root / "host", f"git fetch -q {'../fork.git' if is_from_a_fork else 'origin'} work/{name} && {MERGES[way]}")
    sh(root / "host", "git push -q")
    sh(maintainer, "git pull -q")
    if is_from_a_fork:
        sh(maintainer, f"git forge sync --fork ../fork.git && git forge validate {name} --yes --budget 5 || true")
    if number % 5 == 4:
        sh(maintainer, "git forge sync && git forge close --merged && git forge sync")
    return name


NAMES = itertools.count(1)


def replay(source, span, root):
    """Returns each merged scope's patch."""
    merged = {}
    for commit in sh(source, f"git rev-list --first-parent --reverse {span}").split():
        patch = subprocess.check_output(["git", "diff", "--binary", f"{commit}^", commit], cwd=source)
        kinds = set(map(file_kinds.kind, sh(source, f"git diff --name-only {commit}^ {commit}").splitlines()))
        subject = sh(source, f"git log -1 --format=%s {commit}")
        way = list(MERGES)[len(merged) % len(MERGES)]
        name = deliver(root, len(merged), subject, patch, way) if {"source", "test"} <= kinds else None
        if name:
            merged[name] = patch
            print(f"{name}, by {way}: {subject}", flush=True)
        elif patch:
            apply(root / "host", patch, subject)
            sh(root / "host", "git push -q")
    return merged


def take_one_back(root, merged):
    folder = root / "one"
    sh(folder, "git pull -q && git forge sync")
    tested = {each["scope"] for each in forge(folder, "spec")["requirements"] if each["tests"]}
    for name in filter(tested.__contains__, reversed(merged)):
        undone = subprocess.run("git apply -R --index --exclude='CHANGE*'", shell=True, cwd=folder, input=merged[name])
        patch = subprocess.check_output(["git", "diff", "--cached"], cwd=folder)
        sh(folder, "git reset -q --hard")
        if undone.returncode == 0 and deliver(root, 0, f"Refactor: take {name} back", patch, "squash"):
            print(f"The last scope takes {name} back")
            return


def by_pytest(folder, tests):
    """Its exit codes: 1 for a failure, 4 for a test that is not found."""
    codes = {subprocess.run(["pytest", "-q", test], cwd=folder, capture_output=True).returncode for test in tests}
    return "broken" if 1 in codes else "holds" if 0 in codes else "orphaned" if tests else "unchecked"


def main(source, span, folder):
    root = Path(folder).resolve()
    root.mkdir()
    set_up(Path(source).resolve(), span.partition("..")[0], root)
    take_one_back(root, replay(Path(source), span, root))
    for name in ("one", "two", "one"):
        sh(root / name, "git pull -q && git forge sync && git forge close --merged && git forge sync")
    sh(root, "git clone -q origin.git newcomer")
    spec = forge(root / "newcomer", "spec", "--check")
    for each in spec["requirements"]:
        print(each["scope"], each["id"], each["state"], "; pytest:", by_pytest(root / "newcomer", each["tests"]))
    print("Superseded:", [f"{each['scope']} by {each['superseded_by']}" for each in spec["superseded"]])
    print("The remote has:", sh(root / "origin.git", "git branch --format='%(refname:short)'").split())


if __name__ == "__main__":
    main(*sys.argv[1:])
