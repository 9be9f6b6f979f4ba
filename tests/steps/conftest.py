import re

import pytest

from gitforge import markdown
from gitforge.drafting import outlining
from gitforge.model import names, outline
from gitforge.steps import DEFAULT_STEPS
from gitforge.steps.step import Context
from gitforge.survey import Survey


class Drafter:
    """Runs the steps on files in memory, with the facts of a real commit."""

    def __init__(self, repo):
        self.facts = Survey(repo.store.git, repo.git("rev-parse", "HEAD"))

    def context(self, files, answers=None):
        return Context(files, self.facts, answers=answers or {})

    def new(self, prompt, answers=None):
        return self.resume({names.OUTLINE: outline.render(outlining.draw(prompt))}, answers)

    def resume(self, files, answers=None):
        """Writes the file of each step that has none."""
        files = dict(files)
        for step in DEFAULT_STEPS:
            if step.output not in files:
                context = self.context({name: files[name] for name in step.inputs if name in files}, answers)
                files[step.output] = markdown.write(step.draft(context))
                files |= {name: make(context) for name, make in step.data.items()}
        return files

    def edited(self, files, name, pattern, new):
        """The files after an edit of one, with the later steps run again."""
        text, changes = re.subn(pattern, new, files[name])
        assert changes, f"{name} has no {pattern}"
        outputs = [step.output for step in DEFAULT_STEPS]
        earlier = [names.OUTLINE, *outputs[: outputs.index(name)]]
        return self.resume({kept: files[kept] for kept in earlier} | {name: text})


@pytest.fixture
def drafter(repo):
    """The shop, with a second `login` to ask about and a second file that speaks of failed attempts."""
    repo.commit(
        "More",
        {
            "src/shop/admin.py": "def login(name):\n    return name\n",
            "src/shop/retry.py": "def retry(call):\n    # The status after failed attempts.\n    return call()\n",
            "src/shop/tables.py": "".join(f"v{number} = {number}\n" for number in range(500)),
        },
    )
    return Drafter(repo)
