"""The steps from a prompt to a reviewed trio.

A step is a module with a `STEP`, listed below. The other modules here are what the steps share or lean on.
"""

from gitforge.registry import gather
from gitforge.steps.step import Step

DEFAULT_STEPS = gather(__name__, Step, "grill", "research", "prototype", "prd", "issues", "goal", "review")
