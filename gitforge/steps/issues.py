"""Step 5: units of work, each with its dependencies, its paths and its proof."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitforge import markdown
from gitforge.languages import file_kinds
from gitforge.markdown import Document, Item, Section, item, span_list
from gitforge.model import bounds, names, proof_commands, unit_rules
from gitforge.steps import checks, proofs, written_units
from gitforge.steps.step import Context, Problems, Step
from gitforge.text import count, one_line


class _Group(NamedTuple):
    """The requirements that make one unit."""

    id: str
    requirements: list[Item]

    @property
    def paths(self) -> list[str]:
        return [path for requirement in self.requirements for path in requirement.spans("paths")]

    @property
    def is_doc(self) -> bool:
        paths = self.paths
        return bool(paths) and file_kinds.kind(bounds.example(paths[0])) == "doc"


def draft(context: Context) -> Document:
    tasks = context.document(names.IMPORTED).items("Tasks")
    drafted = _from_tasks(tasks, context) if tasks else _from_requirements(context)
    return markdown.document("Issues", Section("Units", tuple(drafted)))


def _unit(name: str, title: str, proof: proofs.Proof, **links: str) -> Item:
    behaviour = "" if proof.behaviour == "new" else proof.behaviour
    return item(name, title, **links, proof=span_list(proof.commands), manual=proof.manual, behaviour=behaviour)


def _from_requirements(context: Context) -> Iterator[Item]:
    """Docs wait for all the code, and code waits for earlier code that starts from one of its files."""
    groups = _groups(context)
    code = [group for group in groups if not group.is_doc]
    earlier_starts: dict[str, str] = {}  # the first path of each unit of code so far
    for group in groups:
        paths = group.paths
        if group.is_doc:
            needs = [other.id for other in code]
        else:
            needs = [name for name, start in earlier_starts.items() if start in paths]
            if paths:
                earlier_starts[group.id] = paths[0]
        title = "; ".join(requirement.text for requirement in group.requirements)
        yield _unit(
            group.id,
            one_line(title, 200),
            proofs.choose(title, paths, group.requirements[0].value("accept"), context),
            covers=", ".join(requirement.id for requirement in group.requirements),
            needs=", ".join(needs),
            paths=span_list(paths),
        )


def _groups(context: Context) -> list[_Group]:
    """Requirements that start from one file and have one proof make one unit."""
    alike: dict[object, list[Item]] = defaultdict(list)
    for requirement in context.document(names.PRD).items("Requirements"):
        paths = requirement.spans("paths")
        proof = proofs.choose(requirement.text, paths, requirement.value("accept"), context)
        start = paths[0] if paths else None
        alike[start, proof.commands, proof.behaviour].append(requirement)
    return [_Group(f"U{number}", requirements) for number, requirements in enumerate(alike.values(), 1)]


def _from_tasks(tasks: Sequence[Item], context: Context) -> Iterator[Item]:
    """An imported spec has its own units. A last one answers for the requirements that no task claims."""
    requirements = context.document(names.PRD).items("Requirements")
    our_ids = _our_ids(context.document(names.IMPORTED).items("Requirements"), requirements)
    covered: set[str] = set()
    for task in tasks:
        covers = [our_ids[name] for name in task.ids("covers") if name in our_ids]
        by_a_person = proofs.Proof(manual=task.value("manual"))
        covered.update([] if by_a_person.manual else covers)
        yield _unit(
            task.id,
            task.text,
            by_a_person if by_a_person.manual else proofs.choose(task.text, task.spans("paths"), "", context),
            covers=", ".join(covers),
            needs=task.value("needs"),
            paths=task.value("paths"),
            from_=task.value("from"),
        )
    if unclaimed := [requirement.id for requirement in requirements if requirement.id not in covered]:
        needed = {name for task in tasks for name in task.ids("needs")}
        title = "Meet the requirements that no task names"
        yield _unit(
            f"U{len(tasks) + 1}",
            title,
            proofs.choose(title, [], "", context),
            covers=", ".join(unclaimed),
            needs=", ".join(task.id for task in tasks if task.id not in needed),
        )


def _our_ids(imported: Sequence[Item], requirements: Sequence[Item]) -> dict[str, str]:
    """Each imported requirement's id in prd.md, where a person may have renumbered or removed it."""
    by_source = {entry.value("from"): entry.id for entry in requirements}
    return {entry.id: by_source[entry.value("from")] for entry in imported if entry.value("from") in by_source}


# What must hold for the file


def _check(document: Document, context: Context) -> Problems:
    entries = document.items("Units")
    if not entries:
        yield 1, "there is no unit; add '- U1 what to do' under '## Units'"
    yield from checks.pattern_problems(entries)
    for entry in entries:
        unit = written_units.read(entry)
        if unit.behaviour == "docs" and not unit_rules.is_decidable(unit):
            yield (
                entry.line,
                f"{unit.id} is for docs alone, and so takes no proof and no manual; or remove its behaviour",
            )
        elif not unit_rules.is_decidable(unit):
            yield (
                entry.line,
                f"{unit.id} needs either 'proof: `command`' or 'manual: what a person checks'",
            )
        if unit.behaviour and unit.behaviour not in unit_rules.BEHAVIOURS:
            yield entry.line, f"{unit.id}'s behaviour must be one of {', '.join(unit_rules.BEHAVIOURS)}"
        for command in unit.proof:
            if problem := proof_commands.placeholder_problem(command):
                yield entry.line, problem


def _commands(document: Document) -> list[str]:
    return [command for unit in written_units.units(document) for command in unit.proof]


def _keeps(draft: Document, answer: Document) -> Iterator[str]:
    """An author hears now of what the review would block."""
    requirement_ids = unit_rules.covered(written_units.units(draft))
    answered = written_units.units(answer)
    for name in unit_rules.uncovered(sorted(requirement_ids), answered):
        yield f"no unit covers {name}"
    invented = {name for unit in answered for name in unit_rules.unknown_covers(unit, requirement_ids)}
    for name in sorted(invented):
        yield f"{name} is no requirement"
    yield from checks.risky_commands(_commands(draft), _commands(answer))
    unit_ids = {unit.id for unit in answered}
    for unit in answered:
        for name in unit_rules.unknown_needs(unit, unit_ids):
            yield f"{unit.id} needs {name}, which is no unit"
        if unit_rules.cannot_fail(unit):
            yield f"{unit.id}'s proof cannot fail"


def _subject(document: Document) -> str:
    commands = _commands(document)
    how = f"proved by {commands[0]}" if commands else "checked by a person"
    return f"{count(len(document.items('Units')), 'unit')}, {how}"


STEP = Step(
    name="issues",
    inputs=(names.GRILL, names.RESEARCH, names.PRD, names.IMPORTED),
    output=names.ISSUES,
    draft=draft,
    subject=_subject,
    shape={
        "Units": {
            "covers": False,
            "needs": False,
            "paths": True,
            "proof": True,
            "manual": False,
            "behaviour": False,
            "from": False,
        },
    },
    check=_check,
    keeps=_keeps,
    merge=written_units.merge,
)
