"""The seven steps, a file each."""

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
