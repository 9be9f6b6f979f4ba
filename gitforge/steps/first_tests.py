"""How tests are run: as the project runs them, or in a new one as its language does."""

import re

from gitforge.languages import file_kinds
from gitforge.languages.known import LANGUAGES
from gitforge.model import names
from gitforge.model.proof_commands import Runner
from gitforge.steps import acceptance
from gitforge.steps.step import Context

_IN_ANY_LANGUAGE = "make test"


def runner(path: str, context: Context) -> Runner | None:
    if learnt := context.facts.runner(path):
        return learnt
    plan = context.outline
    request = " ".join([*plan.demands, *plan.expected, *(passage.text for passage in plan.background)])
    has_code = any(file_kinds.kind(file) == "source" for file in context.facts.paths.files)
    if has_code or not acceptance.speaks_of_tests(request):
        return None
    named = (each for each in LANGUAGES if each.tests.first_command and re.search(rf"\b({each.called})\b", request))
    command = next((language.tests.first_command for language in named), _IN_ANY_LANGUAGE)
    return Runner(command, command, source=names.OUTLINE)
