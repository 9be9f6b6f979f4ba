"""Lays a plan's units out as a picture: top to bottom, a row for each wave."""

from typing import NamedTuple

from gitforge.model.contract import Plan

NODE_WIDTH = 104
NODE_HEIGHT = 40
GAP = 20
MARGIN = 2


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
    waves = plan.levels()
    column_width = NODE_WIDTH + GAP
    row_height = NODE_HEIGHT + GAP
    width = max(map(len, waves)) * column_width
    nodes: dict[str, Node] = {}
    for row, wave in enumerate(waves):
        left = (width - len(wave) * column_width + GAP) / 2
        for column, unit in enumerate(wave):
            nodes[unit.id] = Node(unit.id, unit.title, left + column * column_width, row * row_height + MARGIN)
    edges = [_curve(nodes[needed], nodes[needing]) for needed, needing in _direct_needs(plan)]
    return Graph(list(nodes.values()), edges, width, len(waves) * row_height - GAP + 2 * MARGIN)


def _direct_needs(plan: Plan) -> list[tuple[str, str]]:
    """Pairs of a unit and one that needs it, less those that a longer path implies."""
    all_needs: dict[str, set[str]] = {}
    pairs = []
    for unit in plan.in_order():
        needs = [name for name in unit.needs if name in all_needs]
        implied = {further for name in needs for further in all_needs[name]}
        all_needs[unit.id] = implied.union(needs)
        pairs += [(name, unit.id) for name in needs if name not in implied]
    return pairs


def _curve(upper: Node, lower: Node) -> str:
    start_x = upper.x + NODE_WIDTH / 2
    start_y = upper.y + NODE_HEIGHT
    end_x = lower.x + NODE_WIDTH / 2
    controls = f"{start_x:g} {start_y + GAP * 0.7:g} {end_x:g} {lower.y - GAP:g}"
    return f"M{start_x:g} {start_y:g}C{controls} {end_x:g} {lower.y - 1:g}"
