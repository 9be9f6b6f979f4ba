"""Which commands, quoted in a request or offered by an author, may be drafted as a proof.

A request is often pasted from a stranger's report, and a drafted proof is one "yes" away from running.
"""

import re
import shlex

from gitforge.model.proof_commands import PLACEHOLDERS

_SHELL_SYNTAX = re.compile(r"[;&|<>`$\\\n]")
_CHECKER = re.compile(
    r"(?:(?:PYTHONPATH|CI|NODE_ENV)=\w[\w/]* )*(?:(?:uv|poetry|pdm) run |python3? -m |npx (?:--no -- )?|bundle exec )?"
    r"(?:pytest|tox|nox|unittest|ruff|mypy|jest|vitest|mocha|tsc|eslint|rspec|node --test|python3? manage\.py test"
    r"|(?:npm|pnpm|yarn|bun) (?:run )?(?:test|lint|build|check|typecheck)\S*"
    r"|(?:go|cargo|mvn|gradle|\./gradlew|\./mvnw|make|just|dotnet|mix) (?:test|check|verify|lint|build|vet|clippy)\S*"
    r"|(?:\./)?(?:\w+/)+(?:test|check|lint)s?(?:\.sh)?|cd)(?: |$)"
)
# Options that only choose tests or shape the output. Others can run a program or empty a folder, as `go test -exec`
# and `pytest --basetemp` do.
_HARMLESS_OPTION = re.compile(
    r"-[qvxskmt]+|-run|-race|-count=\d+|-Dtest=[\w.,#*]+|--|--(?:quiet|verbose|run|grep|lib|test|workspace|all|strict)"
)
_TEST_NAME = re.compile(r"(?:\./)?[\w.][\w ./:,*\[\]-]*")


def _is_harmless_argument(word: str) -> bool:
    if word in PLACEHOLDERS or _HARMLESS_OPTION.fullmatch(word):
        return True
    return bool(_TEST_NAME.fullmatch(word)) and ".." not in word.split("/")


def _only_checks(command: str) -> bool:
    """A known test runner or linter, given nothing but tests of this repository."""
    program = _CHECKER.match(command)
    if program is None or _SHELL_SYNTAX.search(command):
        return False
    try:
        arguments = shlex.split(command[program.end() :])
    except ValueError:
        return False
    # To a build tool, a bare word is one more target: `make test deploy`.
    if re.match(r"make|just|mvn|gradle|\./", command) and any(word[:1] != "-" for word in arguments):
        return False
    return all(map(_is_harmless_argument, arguments))


def may_draft(command: str, maybe_pasted: bool) -> bool:
    """Known checks may be chained. Any other command must stand alone, in words that are surely the user's own."""
    if all(_only_checks(part.strip()) for part in command.split("&&")):
        return True
    alone = re.sub(r"^cd [\w/-]+ && ", "", command)
    return not maybe_pasted and not _SHELL_SYNTAX.search(alone)
