"""Asking an author, with one that answers from a list."""

import pytest

from gitforge.drafting.author import Author, Tokens
from gitforge.errors import ForgeError
from gitforge.text import quiet


class Listed(Author):
    def __init__(self, repo, *answers):
        super().__init__(repo.store.git, "listed", quiet)
        self.answers = list(answers)
        self.prompts = []

    def complete(self, prompt, schema, base):
        self.prompts.append(prompt)
        return self.answers.pop(0)


@pytest.fixture
def seal(repo):
    repo.seal()
    return repo.scope().seal()


def test_tokens_add_up():
    tokens = Tokens()
    tokens.add(1000, 50)
    tokens.add(234, 6)
    assert str(tokens) == "1,234 tokens in, 56 out"


@pytest.mark.parametrize(("tokens", "any_used"), [(Tokens(), False), (Tokens(1, 0), True), (Tokens(0, 1), True)])
def test_tokens_are_false_until_some_are_used(tokens, any_used):
    assert bool(tokens) is any_used


def test_a_vote_is_read_from_amid_prose(repo, seal):
    ballot = Listed(repo, 'Here it is:\n```json\n{"reason": "vague", "go": false}\n```').vote(seal, "")
    assert ballot.go is False
    assert ballot.reason == "vague"


def test_an_answer_of_the_wrong_shape_is_sent_back_until_the_attempts_run_out(repo, seal):
    repo.git("config", "forge.attempts", "2")
    author = Listed(repo, '{"go": true}', "[]")
    with pytest.raises(ForgeError, match="no valid vote in 2 attempts:\nthe answer: "):
        author.vote(seal, "")
    assert "reason: Field required" in author.prompts[1]
