from hypothesis import given
from hypothesis import strategies as st
from support import UNIT

from gitforge.gates.unit_graph import NODE_HEIGHT, NODE_WIDTH, graph
from gitforge.model.contract import Plan


def plan(needs_by_unit):
    units = [
        UNIT | {"id": f"U{number}", "needs": [f"U{needed}" for needed in needs]}
        for number, needs in enumerate(needs_by_unit)
    ]
    return Plan.model_validate({"version": 1, "units": units})


def test_an_edge_that_a_longer_path_implies_is_left_out():
    assert len(graph(plan([[], [0], [0, 1]])).edges) == 2


@given(st.lists(st.sets(st.integers(0, 7)), min_size=1, max_size=8))
def test_each_unit_lies_inside_the_picture_and_below_what_it_needs(wishes):
    needs_by_unit = [sorted(needed for needed in needs if needed < number) for number, needs in enumerate(wishes)]
    picture = graph(plan(needs_by_unit))
    nodes = {node.id: node for node in picture.nodes}
    assert len({(node.x, node.y) for node in picture.nodes}) == len(needs_by_unit)
    for number, needs in enumerate(needs_by_unit):
        node = nodes[f"U{number}"]
        assert 0 <= node.x <= picture.width - NODE_WIDTH
        assert 0 <= node.y <= picture.height - NODE_HEIGHT
        for needed in needs:
            assert nodes[f"U{needed}"].y < node.y
