"""The write-up of a run for its reviewer: one HTML page, and a pull request's text."""

import re
from functools import cache
from typing import Any, NamedTuple

import jinja2

from gitforge import markdown, secrets
from gitforge.files import data_file
from gitforge.gates import council, validator
from gitforge.gates.recording import Run
from gitforge.model.contract import Plan
from gitforge.store.amendments import amendments
from gitforge.store.stage import measure
from gitforge.store.work import Work
from gitforge.text import one_line, printable, title_of

NODE_WIDTH, NODE_HEIGHT, GAP = 104, 40, 20


class Node(NamedTuple):
    id: str
    title: str
    x: float
    y: float


class Graph(NamedTuple):
    nodes: list[Node]
    edges: list[str]  # SVG paths
    width: int
    height: int


def graph(plan: Plan) -> Graph:
    """Top to bottom, a row for each wave of units. An edge that a longer path implies is left out."""
    waves = plan.levels()
    width = max(map(len, waves)) * (NODE_WIDTH + GAP)
    nodes = {
        unit.id: Node(
            unit.id,
            unit.title,
            (width + (2 * at - len(wave)) * (NODE_WIDTH + GAP) + GAP) / 2,
            row * (NODE_HEIGHT + GAP) + 2,
        )
        for row, wave in enumerate(waves)
        for at, unit in enumerate(wave)
    }
    above: dict[str, set[str]] = {}
    edges = []
    for unit in plan.in_order():
        needs = [name for name in unit.needs if name in nodes]
        implied = set[str]().union(*(above[name] for name in needs))
        above[unit.id] = implied | set(needs)
        for source in (nodes[name] for name in needs if name not in implied):
            x1, y1, x2, y2 = (
                source.x + NODE_WIDTH / 2,
                source.y + NODE_HEIGHT,
                nodes[unit.id].x + NODE_WIDTH / 2,
                nodes[unit.id].y,
            )
            edges.append(f"M{x1:g} {y1:g}C{x1:g} {y1 + GAP * 0.7:g} {x2:g} {y2 - GAP:g} {x2:g} {y2 - 1:g}")
    return Graph(list(nodes.values()), edges, width, len(waves) * (NODE_HEIGHT + GAP) - GAP + 4)


def inert(text: object) -> str:
    """One line in which Markdown, HTML and mentions mean nothing. Code spans stay code."""
    parts = re.split(r"(`[^`|]+`)", one_line(secrets.redact(str(text))))
    return "".join(p if at % 2 else re.sub(r"[\\`*_\[\]<>|&~@#]", r"\\\g<0>", p) for at, p in enumerate(parts))


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(data_file("")),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "inert": inert,
        "span": lambda text: markdown.span(one_line(text)),
        "pieces": lambda text: re.split(r"`([^`]+)`", text),
    }
    return environment


def render(template: str, **values: object) -> str:
    return secrets.redact(printable(_templates().get_template(template).render(values)))


def _facts(run: Run, work: Work | None) -> dict[str, Any]:
    result = validator.recorded(run, work.tree) if work else None
    position, metrics = measure(run.scope, work)
    verdicts = {verdict.unit: verdict for verdict in result.units} if result else {}
    return {
        "scope": run.scope.name,
        "seal": run.evidence.seal,
        "title": title_of(run.evidence.seal.goal, 160),
        "stage": position.stage,
        "blockers": [str(f) for f in position.blocked.failures]
        if position.blocked and position.stage != "proven"
        else [],
        "metrics": metrics,
        "tree": work.tree if work else None,
        "requirements": [
            (r, [unit for unit in run.plan.units if r.id in unit.covers]) for r in run.contract.requirements
        ],
        "units": run.plan.in_order(),
        "problems": result.problems if result else [],
        "deleted": result.deleted_tests if result else [],
        "skipped": result.skipped_tests if result else [],
        "verdicts": verdicts,
        "tones": {name: verdict.tone for name, verdict in verdicts.items()},
        "files": work.touched() if work else [],
        "amendments": amendments(run.scope),
        "votes": council.recorded(run),
        "overruled": run.evidence.read(run.evidence.council_path).get("overruled"),
    }


def page(run: Run, work: Work | None, approver: str | None = None) -> str:
    """`approver` is for the page that is written along with the approval itself."""
    approval = run.evidence.read(run.evidence.tree_path("course", work.tree)) if work else {}
    facts = _facts(run, work) | ({"stage": "published"} if approver else {})
    return render("report.html", **facts, graph=graph(run.plan), approver=approver or approval.get("by"))


def pull_request(run: Run, work: Work) -> str:
    return render("pull-request.md", **_facts(run, work))
