"""Inputs for timing an agent's hooks and units side by side."""

import json

from fixtures import sh

_AGENT = r"""
n=$(sed -n 's/^Your unit is U\([0-9]*\):.*/\1/p')
sleep "$1"
printf 'def part(x):\n    return x + 1\n' >part$n.py
printf 'from part%s import part\ndef test_part():\n    assert part(1) == 2\n' "$n" >test_part$n.py
"""


def hook_call(folder, event, **given):
    return f"echo '{json.dumps({'cwd': str(folder), **given})}' | git-forge {event}"


def with_units(folder, count, seconds):
    """A pytest project with independent units, and an agent that takes that long over each. Returns the command."""
    folder.mkdir()
    numbers = range(1, count + 1)
    (folder / "pytest.ini").write_text("[pytest]\n")
    (folder / "test_old.py").write_text("def test_old():\n    assert 1 + 1 == 2\n")
    for number in numbers:
        (folder / f"part{number}.py").write_text("def part(x):\n    return x\n")
    sh(folder, "git init -qb main && git add -A && git commit -qm Start")
    (folder / ".git/agent").write_text(_AGENT)
    sh(folder, f"git config forge.agent.sleepy.command 'sh {folder}/.git/agent {seconds}'")
    requirements = [{"id": f"R{number}", "text": f"Part {number} adds one"} for number in numbers]
    proof = ["pytest {changed_tests}"]
    units = [{"id": f"U{number}", "title": "Add", "covers": [f"R{number}"], "proof": proof} for number in numbers]
    contract = {"version": 1, "bounds": {"allow": ["*.py"]}, "requirements": requirements}
    plan = {"version": 1, "units": units}
    for name, text in {
        "GOAL.md": "# Parts\n",
        "contract.json": json.dumps(contract),
        "plan.json": json.dumps(plan),
    }.items():
        (folder / ".git" / name).write_text(text)
    sh(folder / ".git", "git-forge run --goal GOAL.md --contract contract.json --plan plan.json --name parts --yes")
    sh(folder, "git branch sealed forge/parts")
    again = "git branch -f forge/parts sealed; git update-ref -d refs/heads/work/parts"
    return f"cd {folder}; {again}; git-forge run parts --agent sleepy --jobs {count} --yes"
