"""A user's own agent, which does what a test has written down for it."""

import json
import sys
from pathlib import Path

AGENT = """
import json, os, re, signal, sys
from pathlib import Path
prompt, home = sys.stdin.read(), Path.home()
with open(home / "calls", "a") as calls:
    print(json.dumps({"prompt": prompt, "cwd": os.getcwd(), "argv": sys.argv[1:], "files": os.listdir()}), file=calls)
if draft := re.search(r"The draft:\\n(.*)", prompt):
    print(draft[1])
    sys.exit()
turn, *later = json.loads((home / "turns").read_text())
(home / "turns").write_text(json.dumps(later))
if turn == "kill":
    os.kill(int((home / "pid").read_text()), signal.SIGKILL)
    sys.exit()
for name, text in turn.items():
    Path(name).write_text(text)
print("Done. All tests pass.")
"""


def script(repo, *turns):
    """An agent that returns each draft as it is, and writes these files, one set each time that it works."""
    program = Path.home() / "scripted"
    program.write_text(f"#!{sys.executable}{AGENT}")
    program.chmod(0o755)
    (Path.home() / "turns").write_text(json.dumps(turns))
    repo.git("config", "forge.agent.scripted.command", str(program))


def calls():
    return [json.loads(line) for line in (Path.home() / "calls").read_text().splitlines()]
