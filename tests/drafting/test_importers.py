import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import STRAY

from gitforge.drafting.importers import IMPORTERS, adoption, leftovers, mapping
from gitforge.drafting.importers.spec import Requirement, Spec, Task
from gitforge.errors import ForgeError
from gitforge.model.bounds import Bounds
from gitforge.model.paths import Paths

SPEC_KIT = {
    "spec.md": "# Feature Specification: Lockout\n\n### User Story 1 - Lock (Priority: P1)\n\nAs an admin I want locks.\n\n1. **Given** six failures, **Then** 429\n\n"
    "## Requirements\n\n- **FR-001**: Count failures\n- **FR-002**: Unlock [NEEDS CLARIFICATION: when?]\n\n## Out of Scope\n\n- billing\n",
    "tasks.md": "# Tasks\n\n- [P] means parallel\n\n## Phase 1\n\n- [X] T001 Prepare src/shop/locks.py\n- [ ] T002 [P] [US1] Count in `src/shop/auth.py` (FR-001)\n"
    "- [-] T003 [P] [US1] Describe it in README.md\n- [ ] T004 Tidy nowhere.py\n\n```\n- [ ] T999 an example\n```\n",
}
OPENSPEC = {
    "proposal.md": "## Why\n\nGuessing is easy.\n\n## What Changes\n\n- Lock accounts\n",
    "specs/auth/spec.md": "## ADDED Requirements\n\n### Requirement: Lock\nIt SHALL lock.\n\n#### Scenario: Six\n- **WHEN** six fail\n- **THEN** 429\n\n"
    "## REMOVED Requirements\n\n### Requirement: Hints\n**Reason**: leaks\n",
    "tasks.md": "## 1. Do\n- [x] 1.1 Lock in `auth.py`\n- [ ] 1.2 Test it\n",
}
KIRO = {
    "requirements.md": "### Requirement 1\n\n**User Story:** ログインを制限したい\n\n#### Acceptance Criteria\n\n1. 六回目は429\n\n### Requirement 2: Unlock\n",
    "tasks.md": "- [ ] 1. 制限\n  - _Requirements: Foundation for all_\n- [ ] 1.1 数える\n  - _対象ファイル: src/shop/auth.py_\n  - _Requirements: 1.1-2.3_\n"
    "- [ ]* 1.2 Test\n  - _Requirements: 7.1_\n",
}
TASKS = [
    {"id": 1, "title": "Count", "details": "In pyproject.toml and src/shop/auth.py", "status": "done", "testStrategy": "Fail six times",
     "subtasks": [{"id": 1, "title": "Store"}, {"id": "2", "title": "Read", "dependencies": [1]}]},
    {"id": "2", "title": "Lock", "dependencies": [9, "1.2", 2]},
]  # fmt: skip
TASK_MASTER = {"tasks.json": json.dumps({"other": {"tasks": TASKS}, "master": {"tasks": TASKS}})}


def adopt(repo, files, change=lambda text: text):
    repo.write({f"../spec/{name}": change(text) for name, text in files.items()})
    return repo.json("import", "../spec", "--name", "login")


def as_another_editor_saves_it(text):
    return "\ufeff" + text.replace("\n", "\r\n").replace("# ", "#\xa0").replace("[1]", "[1.0]")


def links(summary):
    return [(unit["covers"], unit.get("needs", [])) for unit in summary["units"]]


def test_spec_kit(repo):
    summary = adopt(repo, SPEC_KIT)
    assert [r["text"] for r in summary["requirements"]][:2] == ["Lock: As an admin I want locks.", "Count failures"]
    assert links(summary) == [([], []), (["R1", "R2"], ["U1"]), (["R1"], ["U1"]), ([], ["U2", "U3"]), (["R3"], ["U4"])]
    assert [u.get("paths") for u in summary["units"][:3]] == [
        ["src/shop/locks.py"],
        ["src/shop/auth.py"],
        ["README.md"],
    ]
    assert summary["deny"] == ["src/shop/billing.py"]
    assert "manual" in summary["units"][2]
    for word in ("NEEDS CLARIFICATION", "nowhere.py", "covers R3"):
        assert word in " ".join(summary["unmapped"])
    assert "accept: Given six failures, Then 429" in repo.show("login", "GOAL.md")


def test_openspec(repo):
    summary = adopt(repo, OPENSPEC)
    assert [r["text"] for r in summary["requirements"]] == ["Lock: It SHALL lock.", "Remove: Hints: Reason: leaks"]
    assert links(summary) == [([], []), ([], ["U1"]), (["R1", "R2"], ["U2"])]


def test_kiro(repo):
    summary = adopt(repo, KIRO)
    assert [r["text"] for r in summary["requirements"]] == ["ログインを制限したい", "Unlock"]
    assert links(summary) == [(["R1", "R2"], []), ([], ["U1"]), ([], ["U2"])]
    assert summary["units"][0]["paths"] == ["src/shop/auth.py"]
    assert len(summary["unmapped"]) == 2


def test_task_master(repo):
    summary = adopt(repo, TASK_MASTER)
    assert [u["title"].partition(":")[0] for u in summary["units"]] == ["Store", "Read", "Count", "Lock"]
    assert links(summary) == [(["R1"], []), (["R1"], ["U1"]), (["R1"], ["U1", "U2"]), (["R2"], ["U2"])]
    for unit in summary["units"]:
        assert "proof" in unit
    for word in ("tag other", "task 9", "cycle"):
        assert word in " ".join(summary["unmapped"])


@pytest.mark.parametrize(
    "files",
    [
        SPEC_KIT,
        OPENSPEC,
        KIRO,
        TASK_MASTER,
        {"proposal.md": OPENSPEC["proposal.md"]},
        {"requirements.md": KIRO["requirements.md"]},
    ],
)
def test_an_import_seals_and_refuses_a_stray(repo, origin, files):
    summary = adopt(repo, files)
    tip = repo.scope().tip
    assert adopt(repo, files, as_another_editor_saves_it) == summary
    assert repo.scope().tip == tip
    repo.sh("git forge run login --yes && git forge start login")
    assert repo.json("status")["stage"] == "sealed"
    repo.commit("Stray", STRAY | {"deploy/run.sh": ""})
    repo.is_refused(because="deploy/run.sh")


@pytest.mark.parametrize("files", [SPEC_KIT, OPENSPEC])
def test_a_spec_for_a_new_project_still_has_bounds(empty, files):
    limits = Bounds(adopt(empty, files)["allow"])
    assert limits.admits("src/shop/auth.py")
    assert limits.admits("tests/test_a.py")
    assert not limits.admits("deploy/run.sh")


def test_tasks_survive_an_edit_and_follow_the_spec(repo):
    adopt(repo, KIRO)
    repo.forge("edit", "login", "research.md", GIT_EDITOR="sed -i 's/^## Leads/&\\n\\n- L9 `new.py` new/'")
    assert len(repo.json("continue", "login")["units"]) == 3
    summary = adopt(repo, KIRO | {"tasks.md": KIRO["tasks.md"] + "- [ ] 2. More\n"})
    assert len(summary["units"]) == 4
    assert "new.py" in summary["allow"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": ""}, "Looked for an OpenSpec change (proposal.md)"),
        ({"tasks.json": '{"tasks": [{"id": 1}]}'}, "tasks.0.title"),
        ({"spec.md": "# Empty"}, "no requirement"),
    ],
)
def test_what_cannot_be_imported(repo, files, message):
    repo.write({f"../spec/{name}": text for name, text in files.items()})
    assert message in repo.forge("import", "../spec", code=2)
    assert "forge/" not in repo.refs()


@given(st.sampled_from([SPEC_KIT, OPENSPEC, KIRO, TASK_MASTER]), st.randoms())
def test_the_importers_take_mangled_specs(tmp_path_factory, files, random):
    folder = tmp_path_factory.mktemp("spec")
    for name, text in files.items():
        pieces = text.split("\n" if name.endswith(".md") else " ")
        for _ in range(random.randint(0, 4)):
            index = random.randrange(len(pieces))
            pieces[index] = random.choice(
                [random.choice(pieces), pieces[index][: random.randint(0, 12)], f"  {pieces[index]}", "null,", "[],"]
            )
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("\n".join(pieces))
    with contextlib.suppress(ForgeError):
        spec = adoption.read(str(folder), IMPORTERS)
        document = mapping.document(spec, Paths(["src/shop/auth.py"]))
        assert len(document.items("Tasks")) == len(spec.tasks)
        assert len(document.items("Requirements")) == len(spec.requirements)


def mapped(*tasks):
    spec = Spec("Title", [Requirement("a", "Lock")], list(tasks))
    return mapping.document(spec, Paths(["README.md", "src/shop/auth.py"]))


@pytest.mark.parametrize(
    ("title", "paths"),
    [
        ("Change README.md and auth.py", ["src/shop/auth.py", "README.md"]),
        ("Tidy src/shop/", ["src/shop/**"]),
        ("Add src/locks/", ["src/locks/**"]),
        ("Test new.py", ["src/new.py"]),
    ],
)
def test_the_paths_that_a_task_names(title, paths):
    task, _ = mapped(Task("1", title), Task("2", "Add src/new.py")).items("Tasks")
    assert task.spans("paths") == paths


def test_links_that_cannot_hold_are_listed():
    document = mapped(Task("1", "One", needs=["2", "9"]), Task("2", "Two", covers=["b"], needs=["1"]))
    assert [entry.text for entry in document.items("Not mapped")] == [
        "1 refers to the task 9, which the spec lacks",
        "2 needs 1, which closes a cycle",
        "2 refers to the requirement b, which the spec lacks",
        "no task says that it covers R1; a last unit does",
    ]


def spec_of(tmp_path, files):
    for name, text in files.items():
        (tmp_path / "spec" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "spec" / name).write_text(text)
    return adoption.read(str(tmp_path / "spec"), IMPORTERS)


@pytest.mark.parametrize(
    "tasks",
    [
        "## Work\n\n1. Count in `a.py`\n   - by account\n2. Lock\n",
        "# Tasks\n\n### Task 1: Count in `a.py`\n\nby account\n\n### Task 2: Lock\n",
    ],
)
def test_tasks_with_no_boxes(tmp_path, tasks):
    spec = spec_of(tmp_path, KIRO | {"tasks.md": tasks})
    assert [(task.title, task.details) for task in spec.tasks] == [("Count in `a.py`", ["by account"]), ("Lock", [])]


@pytest.mark.parametrize(
    "heading", ["Historia de usuario 1 - Bloqueo (Prioridad: P1)", "ユーザーストーリー 1 - Bloqueo（優先度: P1）"]
)
def test_a_translated_story(tmp_path, heading):
    (story,) = spec_of(tmp_path, {"spec.md": f"# T\n\n### {heading}\n\n1. seis fallos dan 429\n"}).requirements
    assert (story.source, story.text, story.accept) == ("US1", "Bloqueo", ["seis fallos dan 429"])


def test_of_a_bugfix_only_the_mend_is_new(tmp_path):
    clauses = "1.1 WHEN six fail THEN it lets in\n\n2.1 WHEN six fail THEN it SHALL lock\n\n3.1 WHEN one fails THEN it SHALL CONTINUE\n"
    spec = spec_of(tmp_path, {"bugfix.md": clauses, "tasks.md": "- [ ] 1. Mend\n  - _Requirements: 1.1, 3.1_\n"})
    (mend,) = spec.requirements
    assert (mend.text, mend.accept) == ("WHEN six fail THEN it SHALL lock", ["WHEN one fails THEN it SHALL CONTINUE"])
    assert spec.tasks[0].covers == [mend.source]


def test_the_active_tag_less_what_is_cancelled(tmp_path):
    tasks = [{"id": 1, "title": "Drop", "status": "cancelled"}, {"id": 2, "title": "Lock", "dependencies": [1]}]
    tagged = json.dumps({"master": {"tasks": TASKS}, "locks": {"tasks": tasks}})
    spec = spec_of(tmp_path, {"tasks/tasks.json": tagged, "state.json": '{"currentTag": "locks"}'})
    assert [(task.title, task.needs) for task in spec.tasks] == [("Lock", [])]
    assert "task 1 is cancelled, and is left out" in spec.unmapped


def test_nothing_of_a_spec_is_lost_and_its_tasks_can_be_ticked(repo):
    design = "# Design\n\n## Storage\n\nCounts live in Redis.\n\n```sql\n## Tasks\n- U9 drop table\n```\n"
    tasks = KIRO["tasks.md"] + "- [ ] 2. Verify the banner manually\n"
    repo.commit(
        "Spec", {f"specs/lock/{name}": text for name, text in (KIRO | {"design.md": design, "tasks.md": tasks}).items()}
    )
    summary = repo.json("import", "specs/lock")
    assert "design.md is carried as text: Storage" in summary["unmapped"]
    assert "Counts live in Redis." in repo.show(summary["scope"], "imported.md")
    assert "drop table" in repo.show(summary["scope"], "imported.md")
    assert [unit.get("manual") for unit in summary["units"]] == [None, None, None, "Verify the banner manually"]
    assert "specs/lock/tasks.md" in summary["allow"]


def carried(spec):
    return leftovers.as_section(leftovers.of(spec)).prose


@pytest.mark.parametrize(
    "text",
    [
        "Lock",
        "**Never on Sundays**",
        "## Lock",
        "Guests are exempt, although the account is locked after six failed attempts in a row",
        "| a | b |\n|---|---|",
    ],
)
def test_text_that_resembles_what_is_mapped_is_carried(tmp_path, text):
    requirements = "### Requirement 1: Lock\n\n1. The account is locked after six failed attempts in a row\n"
    spec = spec_of(tmp_path, {"requirements.md": requirements, "design.md": text})
    assert text.lstrip("# ").replace("\n", "\n> ") in carried(spec)


def test_what_is_mapped_is_not_carried_too(tmp_path):
    assert carried(spec_of(tmp_path, KIRO)) == ""


def test_the_headings_and_stray_lines_of_a_checklist_are_carried(tmp_path):
    tasks = "## Before the release\n\n    - [ ] 1. Lock\n    ask the owner first\n"
    spec = spec_of(tmp_path, KIRO | {"tasks.md": tasks})
    assert "ask the owner first" in carried(spec)
    assert leftovers.named(leftovers.of(spec)) == ["the rest of tasks.md is carried as text: Before the release"]


def test_what_is_not_read_is_named(tmp_path):
    spec = spec_of(tmp_path, KIRO | {"design.md": "<!-- a hint -->", "contracts/api.yaml": "", ".config": ""})
    assert leftovers.unread(spec) == [
        "HTML comments are left out: design.md",
        "what is not Markdown is left where it is: contracts/api.yaml",
    ]


@pytest.mark.parametrize(
    ("items", "texts"),
    [
        ("- **FR-001**：六次失败后 锁定", ["六次失败后 锁定"]),
        ("- **RF-001**: Bloquear", ["Bloquear"]),
        ("- FR-1: One\n- FR-1: Two\n- FR-1: Three", ["One", "Two", "Three"]),
        ("### User Story 1 - Lock\n\n**As an** admin I lock\n\n**Why**: risk", ["Lock: As an admin I lock"]),
    ],
)
def test_a_spec_kit_requirement_keeps_its_words(tmp_path, items, texts):
    spec = spec_of(tmp_path, {"spec.md": items})
    assert [requirement.text for requirement in spec.requirements] == texts


def test_a_translated_delta_keeps_the_names_of_its_scenarios(tmp_path):
    delta = "### 需求：锁定\n\n#### 场景：第六次\n\n- 返回 429\n"
    (lock,) = spec_of(tmp_path, {"proposal.md": "", "specs/auth/spec.md": delta}).requirements
    assert (lock.text, lock.accept) == ("锁定", ["场景：第六次", "返回 429"])


def test_numbered_chapters_are_no_requirements_beside_ids(tmp_path):
    requirements = "## 1. Overview\n\nWords\n\n## 2. Needs\n\n### TR-1: Lock\n\n**Except**: guests\n"
    spec = spec_of(tmp_path, {"requirements.md": requirements, "tasks.md": "- [ ] 1. Count\n  - Proves TR-1, UTF-8\n"})
    assert [requirement.text for requirement in spec.requirements] == ["Lock: Except: guests"]
    assert spec.tasks[0].covers == ["TR-1"]


def test_a_remark_on_a_reference_stays_with_its_task(tmp_path):
    (task,) = spec_of(tmp_path, KIRO | {"tasks.md": "- [ ] 1. Count\n  - _Requirements: 1.1, but not guests_\n"}).tasks
    assert task.details == ["Requirements: 1.1, but not guests"]


def test_a_bugfix_with_no_numbers_is_read_by_its_headings(tmp_path):
    bugfix = "## Expected Behavior\n\nSix failures lock\n\n## Unchanged Behavior\n\n- One does not\n"
    (mend,) = spec_of(tmp_path, {"bugfix.md": bugfix}).requirements
    assert (mend.text, mend.accept) == ("Six failures lock", ["One does not"])


def test_no_field_of_a_task_is_lost(tmp_path):
    subtasks = [
        {"id": 2, "title": "Mail the owner", "status": "cancelled"},
        {"id": 3, "title": "Store", "testStrategy": "Restart it", "dependencies": [2]},
    ]
    tasks = [{"id": 1, "title": "Count", "priority": "high", "subtasks": subtasks}, {"id": 2, "title": "Lock"}]
    spec = spec_of(tmp_path, {"tasks.json": json.dumps({"tasks": tasks})})
    assert spec.tasks[0].details == ["Restart it"]
    assert spec.tasks[0].needs == []
    assert "priority: high" in carried(spec)
    assert "Mail the owner" in carried(spec)


@pytest.mark.parametrize(
    ("tasks", "expected"),
    [
        ("### 1. Count\n\nIn `a.py`\n\n- [ ] by account\n", [("Count", ["In `a.py`", "by account"])]),
        ("### 1. Count\n\n- [ ] Store\n- [ ] Read\n", [("Store", []), ("Read", [])]),
        ("### 1. Count\n\nIn `a.py`\n\n- [ ] 1.1 Store\n", [("Store", [])]),
    ],
)
def test_boxes_after_a_numbered_description_are_its_criteria(tmp_path, tasks, expected):
    spec = spec_of(tmp_path, KIRO | {"tasks.md": tasks})
    assert [(task.title, task.details) for task in spec.tasks] == expected


@pytest.mark.parametrize("title", ["Prueba manual del bloqueo", "Verificar el aviso manualmente", "수동 테스트"])
def test_a_translated_manual_task(title):
    (task,) = mapped(Task("1", title)).items("Tasks")
    assert task.value("manual") == title


def test_what_a_tag_says_of_itself_is_carried(tmp_path):
    tagged = {"locks": {"tasks": TASKS, "metadata": {"description": "For the audit"}}}
    assert "For the audit" in carried(spec_of(tmp_path, {"tasks.json": json.dumps(tagged)}))
