"""The steps from a prompt to a reviewed trio.

A step is a module with a `STEP`, listed below. The other modules here are what the steps share or lean on.
"""

from gitforge.steps import goal, grill, issues, prd, prototype, research, review
from gitforge.steps.step import Context, Question, Step

DEFAULT_STEPS: tuple[Step, ...] = (
    grill.STEP,
    research.STEP,
    prototype.STEP,
    prd.STEP,
    issues.STEP,
    goal.STEP,
    review.STEP,
)

__all__ = ["DEFAULT_STEPS", "Context", "Question", "Step"]
