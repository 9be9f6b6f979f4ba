"""Runs the change's own tests before the whole suite, so that their failure shows at once.

They also tell which runs will follow the suite's, and those can then go on beside it.
"""

from gitforge.languages.orders import Order
from gitforge.verdict.old_tests import may_reach_any_test
from gitforge.verdict.runs import Runs, files_of, only
from gitforge.verdict.sides import Sides


def take(runs: Runs, must_show: bool) -> None:
    """A wrong guess at what follows costs only time."""
    patch = runs.patch
    files = runs.fitting(patch.test_files)
    names: list[str] = []
    for path in files:
        old, new = patch.bodies(path)
        names += [name for name, body in new.items() if old.get(name) != body]
    if not names or not runs.can_select:
        return
    first = runs.run(patch.head, files, "the changed tests", order=Order(only=tuple(names)))
    sides = Sides(patch, collected=files, scripts=())
    written = list(filter(patch.rewrites, first.passed))
    if must_show and written and sides.substance:
        # What is needed last comes first, since the main checkout begins at the other end.
        runs.expect(patch.head, files_of(written), repeat=1, order=only(written))
        runs.expect(sides.without, files_of(written), repeat=1, order=only(written))
        runs.expect(sides.without, files_of(written), order=only(written))
    runs.expect(sides.held, None if may_reach_any_test(sides) else files, has_old_tests=True)
