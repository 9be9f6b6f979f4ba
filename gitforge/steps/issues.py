"""Step 5: units of work, each with its dependencies, its paths and its proof."""

from collections.abc import Iterator, Sequence
from typing import Any

from gitforge import markdown
from gitforge.languages import file_kinds, mentions
from gitforge.markdown import Document, Item, Section, item, span_list
from gitforge.model import bounds, proof_commands
from gitforge.model.names import IMPORTED
from gitforge.steps import grill, prd, research
from gitforge.steps.step import Context, Problems, Step, pattern_problems, risky_commands
from gitforge.text import count, one_line

FILE = "issues.md"


def _chosen_proof(context: Context) -> tuple[list[str], str]:
    """The commands that the user gave, or else their own words for what a person checks."""
    decisions = context.document(grill.FILE)
    answer = grill.answers(decisions).get(grill.DONE, grill.NEW_TEST)
    stated = [command for entry in decisions.items("Done when") for command in entry.spans("proof")]
    if answer in grill.BY_TESTS:
        return stated, ""
    typed = markdown.spans(answer) or mentions.test_commands(markdown.span(answer))
    return stated + typed, "" if typed or "test" in answer.lower() else answer


def _proof(text: str, paths: Sequence[str], accept: str, context: Context) -> dict[str, str]:
    """The `proof`, `manual` and `behaviour` of a unit."""
    given, by_eye = _chosen_proof(context)
    first = bounds.example(paths[0]) if paths else ""
    runners = context.document(research.FILE).items("Test commands")
    runner = next((r for r in runners if paths and paths[0] in r.spans("paths")), next(iter(runners), None))
    usual = accept if accept in grill.BY_TESTS else grill.usual_proof(text, first)
    same = "" if usual == grill.NEW_TEST else "same"
    if given and file_kinds.kind(first) != "doc":
        return {"proof": span_list(given), "behaviour": same}
    if by_eye or runner is None or usual == grill.BY_EYE:
        return {"manual": text if accept in (grill.BY_EYE, *grill.BY_TESTS, "") else accept}
    changed = markdown.spans(runner.text)[:1]
    # Where the bounds admit no test, the deciding one must be there already.
    writable = any(
        file_kinds.kind(bounds.example(p)) == "test" or p == "**"
        for p in research.allowed(context.document(research.FILE))
    )
    whole = usual == grill.SAME_TESTS or not writable
    return {"proof": span_list((runner.spans("all") or changed) if whole else changed), "behaviour": same}


def _grouped(context: Context) -> Iterator[Item]:
    """Requirements that start from one file and have one proof make one unit. Docs wait for the code."""
    groups: dict[tuple[str, ...], list[Item]] = {}
    for entry in context.document(prd.FILE).items("Requirements"):
        proof = _proof(entry.text, entry.spans("paths"), entry.value("accept"), context)
        key = (*entry.spans("paths")[:1], proof.get("proof", ""), proof.get("behaviour", ""))
        groups.setdefault(key, []).append(entry)
    units = {f"U{number}": members for number, members in enumerate(groups.values(), 1)}
    paths = {name: [p for entry in members for p in entry.spans("paths")] for name, members in units.items()}
    is_doc = {name: bool(own) and file_kinds.kind(bounds.example(own[0])) == "doc" for name, own in paths.items()}
    code = [name for name in units if not is_doc[name]]
    for name, members in units.items():
        title = "; ".join(entry.text for entry in members)
        before = code if is_doc[name] else [n for n in code[: code.index(name)] if {*paths[n][:1]} & {*paths[name]}]
        proof = _proof(title, paths[name], members[0].value("accept"), context)
        covers = ", ".join(entry.id for entry in members)
        yield item(
            name, one_line(title, 200), covers=covers, needs=", ".join(before), paths=span_list(paths[name]), **proof
        )


def _from_tasks(tasks: Sequence[Item], context: Context) -> Iterator[Item]:
    """An imported spec has its own units. A last one answers for the requirements that no task claims."""
    requirements = context.document(prd.FILE).items("Requirements")
    by_source = {entry.value("from"): entry.id for entry in requirements}
    imported = context.document(IMPORTED).items("Requirements")
    renamed = {entry.id: by_source[entry.value("from")] for entry in imported if entry.value("from") in by_source}
    covered = set[str]()
    for task in tasks:
        covers = [renamed[name] for name in task.ids("covers") if name in renamed]
        covered.update(covers)
        links = {key: task.value(key) for key in ("needs", "paths", "from")}
        yield item(
            task.id, task.text, covers=", ".join(covers), **links, **_proof(task.text, task.spans("paths"), "", context)
        )
    if rest := [entry.id for entry in requirements if entry.id not in covered]:
        needed = {name for task in tasks for name in task.ids("needs")}
        title, last = "Meet the requirements that no task names", [t.id for t in tasks if t.id not in needed]
        links = {"covers": ", ".join(rest), "needs": ", ".join(last)}
        yield item(f"U{len(tasks) + 1}", title, **links, **_proof(title, [], "", context))


def draft(context: Context) -> Document:
    tasks = context.document(IMPORTED).items("Tasks")
    return markdown.document(
        "Issues", Section("Units", tuple(_from_tasks(tasks, context) if tasks else _grouped(context)))
    )


def unit_data(entry: Item) -> dict[str, Any]:
    """A unit as the plan holds it."""
    optional = {
        "needs": entry.ids("needs"),
        "paths": entry.spans("paths"),
        "proof": entry.spans("proof"),
        "manual": entry.value("manual"),
        "behaviour": entry.value("behaviour").strip("`").lower(),
    }
    return {"id": entry.id, "title": entry.text, "covers": entry.ids("covers")} | {
        k: v for k, v in optional.items() if v
    }


def _check(document: Document, context: Context) -> Problems:
    units = document.items("Units")
    if not units:
        yield 1, "there is no unit; add '- U1 what to do' under '## Units'"
    yield from pattern_problems(units)
    for entry in units:
        data = unit_data(entry)
        if ("proof" in data) == ("manual" in data):
            yield entry.line, f"{entry.id} needs either 'proof: `command`' or 'manual: what a person checks'"
        if data.get("behaviour", "new") not in ("new", "same"):
            yield entry.line, f"{entry.id}'s behaviour must be new or same"
        yield from ((entry.line, why) for c in entry.spans("proof") if (why := proof_commands.placeholder_problem(c)))


def _proofs(document: Document) -> list[str]:
    return [command for unit in document.items("Units") for command in unit.spans("proof")]


def _keeps(draft: Document, answer: Document) -> Iterator[str]:
    units = answer.items("Units")
    due, covered = ({name for unit in side for name in unit.ids("covers")} for side in (draft.items("Units"), units))
    yield from (f"no unit covers {name}" for name in sorted(due - covered))
    yield from (f"{name} is no requirement" for name in sorted(covered - due))
    yield from risky_commands(_proofs(draft), _proofs(answer))
    known = {unit.id for unit in units}
    for unit in units:
        yield from (f"{unit.id} needs {n}, which is no unit" for n in unit.ids("needs") if n not in known)
        if unit.spans("proof") and all(map(proof_commands.cannot_fail, unit.spans("proof"))):
            yield f"{unit.id}'s proof cannot fail"


def _subject(document: Document) -> str:
    units = document.items("Units")
    proofs = _proofs(document)
    return f"{count(len(units), 'unit')}, " + (f"proved by {proofs[0]}" if proofs else "checked by a person")


_KEYS = {"covers": False, "needs": False, "paths": True, "proof": True, "manual": False, "behaviour": False}
STEP = Step(
    "issues",
    (grill.FILE, research.FILE, prd.FILE, IMPORTED),
    FILE,
    draft,
    _subject,
    shape={"Units": _KEYS | {"from": False}},
    check=_check,
    keeps=_keeps,
)
