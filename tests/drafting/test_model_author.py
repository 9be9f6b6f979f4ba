"""The wire to a model, against a server of our own on loopback."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import PROMPT

KEY = "sk-test-0123456789abcdef"
MODEL = ("--name", "login", "--model", "openai:tiny")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        content = body["messages"][-1]["content"]
        prompt = content if isinstance(content, str) else content[0]["text"]
        self.server.requests.append(body | {"prompt": prompt})
        draft = re.search(r"The draft:\n(.*)", prompt)
        answer = self.server.answer(json.loads(draft[1]) if draft else {}, prompt)
        status = answer if isinstance(answer, int) else 200
        text = answer if isinstance(answer, str) else json.dumps(answer)
        reply = {"id": "1", "model": body["model"]}
        if self.path.endswith("/chat/completions"):
            choice = {
                "index": 0,
                "finish_reason": "length" if answer == "cut" else "stop",
                "message": {"role": "assistant", "content": text},
            }
            if answer == "refuse":
                choice["message"] = {"role": "assistant", "content": None, "refusal": "Not this"}
            reply |= {
                "object": "chat.completion",
                "created": 1,
                "choices": [choice],
                "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15},
            }
        else:
            reply |= {
                "type": "message",
                "role": "assistant",
                "stop_reason": "refusal" if answer == "refuse" else "end_turn",
                "content": [{"type": "text", "text": text}],
                "usage": {"input_tokens": 10, "output_tokens": 5},
            }
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(reply if status == 200 else {"error": {"message": f"no, {KEY}"}}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests = []
        running.answer = lambda draft, prompt: draft
        threading.Thread(target=running.serve_forever, daemon=True).start()
        for provider, path in (("OPENAI", "/v1"), ("ANTHROPIC", "")):
            monkeypatch.setenv(f"{provider}_BASE_URL", f"http://127.0.0.1:{running.server_port}{path}")
            monkeypatch.setenv(f"{provider}_API_KEY", KEY)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield running
        running.shutdown()


def authors(repo):
    return repo.git("log", "--reverse", "--format=%(trailers:key=Forge-Author,valueonly)", "forge/login").split()


def test_a_key_in_the_environment_chooses_nothing(repo, server):
    repo.forge(PROMPT)
    repo.sh("git config forge.model openai:tiny && git forge 'Fix export' --offline")
    assert server.requests == []


@pytest.mark.parametrize("model", ["openai:tiny", "anthropic:claude-sonnet-4-5"])
def test_a_model_improves_each_step_and_sees_no_secret(repo, server, model):
    def answer(draft, prompt):
        if "Make each requirement checkable" in prompt:
            draft["sections"][0]["items"][0]["fields"][0]["value"] = f"login(6) returns 429 {KEY}"
        return draft

    server.answer = answer
    repo.commit("Key", {"src/shop/auth.py": f"def login(failures):\n    return '{KEY}'\n"})
    repo.write({"src/shop/login_notes.py": "UNTRACKED = 'failed login'"})
    said = repo.forge(PROMPT, "--name", "login", "--model", model)
    assert authors(repo) == [model] * 8
    assert "80 tokens in, 40 out" in said
    assert "login(6) returns 429" in repo.show("login", "GOAL.md")
    sent = json.dumps(server.requests)
    assert "1 def login(failures)" in sent
    assert '"json_schema"' in sent
    assert "UNTRACKED" not in sent
    assert KEY not in sent
    assert KEY not in repo.git("log", "-p", "forge/login")


def without(title):
    return lambda draft: draft | {"sections": [s for s in draft["sections"] if s["title"] != title]}


def swapped(old, new):
    return lambda draft: json.loads(json.dumps(draft).replace(old, new))


@pytest.mark.parametrize(
    ("task", "spoil", "fault"),
    [
        ("Sort the request", lambda draft: draft | {"exclusions": []}, "keep this exclusion"),
        ("Settle what", without("Exclusions"), "keep X1"),
        ("Decide which files", swapped("src/shop/auth.py", "src/made_up.py"), "not in the base commit"),
        ("Decide which files", swapped("auth.py:", "auth.py:99"), "which is shorter"),
        ("Cut the work", swapped('"R1"', '"R7"'), "no unit covers R1"),
        ("Cut the work", swapped("pytest {changed_tests}", "true"), "cannot fail"),
        ("Make each", lambda draft: "not JSON", "Invalid JSON"),
    ],
)
def test_a_bad_answer_is_sent_back_with_its_faults(repo, server, task, spoil, fault):
    server.answer = lambda draft, prompt: spoil(draft) if task in prompt and "was refused" not in prompt else draft
    assert repo.json(PROMPT, *MODEL)["deny"] == ["src/shop/billing.py"]
    (retry,) = (request["prompt"] for request in server.requests if "was refused" in request["prompt"])
    assert fault in retry.partition("Mend these faults")[2]


@pytest.mark.parametrize(
    ("failure", "message"),
    [(429, "429"), (401, "401"), ("cut", "cut off"), ("slow", "timed out"), ("{}", "no valid research in 3 attempts")],
)
def test_a_failure_keeps_finished_steps_and_never_falls_back(repo, server, failure, message):
    def answer(draft, prompt):
        if "Decide which files" in prompt and failure == "slow":
            time.sleep(1.3)
        return failure if "Decide which files" in prompt else draft

    server.answer = answer
    repo.git("config", "forge.modelTimeout", "1" if failure == "slow" else "60")
    said = repo.forge(PROMPT, *MODEL, code=2)
    assert message in said
    assert "--offline" in said
    assert KEY not in said
    repo.forge("continue", "login", "--offline")
    assert authors(repo) == ["openai:tiny"] * 2 + ["offline"] * 6


@pytest.mark.parametrize("model", ["openai:tiny", "anthropic:claude-sonnet-4-5"])
def test_a_refusal_is_called_one_and_not_asked_again(repo, server, model):
    server.answer = lambda draft, prompt: "refuse"
    assert "refused to answer" in repo.forge(PROMPT, "--model", model, code=2)
    assert len(server.requests) == 1


def test_a_timeout_is_not_tried_again(repo, server):
    server.answer = lambda draft, prompt: time.sleep(4) or draft
    repo.git("config", "forge.modelTimeout", "2")
    assert "timed out after 2 s" in repo.forge(PROMPT, *MODEL, code=2)
    assert len(server.requests) <= 1


def test_a_model_cannot_remove_a_finding_but_can_add_one(repo, server):
    repo.forge("Add src/shop/locks.py", "--name", "login", "--until", "goal")
    server.answer = lambda draft, prompt: without("Warnings")(draft)
    assert "keep F1" in repo.forge("continue", "login", "--model", "openai:tiny", code=2)
    blocking = {"title": "Blocking", "prose": "", "items": [{"id": "F9", "text": "R1 is vague", "fields": []}]}
    server.answer = lambda draft, prompt: draft | {"sections": [*draft["sections"], blocking]}
    repo.forge("continue", "login", "--model", "openai:tiny", code=1)
    assert "R1 is vague" in repo.forge("run", "login", "--yes", code=1)
    assert repo.show("login", "review.md").startswith("# Review: fail")


def test_a_model_on_the_council(repo, server):
    repo.seal()
    server.answer = lambda draft, prompt: {"go": False, "reason": "R1 is vague"}
    assert repo.json("council", "login", "--model", "openai:tiny", code=1)["votes"][-1] == {
        "member": "openai:tiny",
        "vote": "NO_GO",
        "reason": "R1 is vague",
    }


@pytest.mark.parametrize(
    ("model", "message"),
    [("tiny", "PROVIDER:NAME"), ("nope:x", "cannot use nope:x"), ("anthropic:x", "ANTHROPIC_API_KEY")],
)
def test_a_model_that_cannot_be_used(repo, model, message):
    assert message in repo.forge(PROMPT, "--model", model, code=2)
    assert "forge/" not in repo.refs()
