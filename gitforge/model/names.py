"""The names of a scope's files, trailers and branches, as docs/format.md specifies them."""

# At the root of a scope's branch
HEADER = "scope.toml"
OUTLINE = "plan.html"
IMPORTED = "imported.md"
ADOPTED = "adopted.md"
ISSUE = "ISSUE"  # the URL of the one that it was drafted from
GRILL = "grill.md"
RESEARCH = "research.md"
PROTOTYPE = "prototype.md"
SPIKE = "prototype.patch"
PRD = "prd.md"
ISSUES = "issues.md"
AMENDMENTS = "amendments.md"
GOAL = "GOAL.md"
CONTRACT = "contract.toml"
PLAN = "plan.toml"
REVIEW = "review.md"
RUN = "RUN"
CLOSED = "CLOSED"
RUNS = "runs"

# A contract or a plan may be TOML or JSON, and keeps its extension.
CONTRACT_STEM = "contract"
PLAN_STEM = "plan"
SEALED_PLAN_STEM = "forge.plan"

# In a run's folder
META = "meta.json"
JOURNAL = "LOOP-LOG.md"
VOTES = "votes.json"
REPORT_PAGE = "report.html"
PULL_REQUEST = "pull-request.md"
KEEP = ".gitkeep"

# A run's drawers: the folders that hold its evidence
COUNCIL_DRAWER = "council"
UNITS_DRAWER = "units"
ATTEMPTS_DRAWER = "workflows"
PARK_DRAWER = "park"
APPROVALS_DRAWER = "course"
REPORTS_DRAWER = "reports"
DRAWERS = (COUNCIL_DRAWER, UNITS_DRAWER, ATTEMPTS_DRAWER, PARK_DRAWER, APPROVALS_DRAWER, REPORTS_DRAWER)

# In the drawer of units
SIGN_OFFS = "sign-offs"
LINKS = "links"

# In the drawer of what is parked
ASKS = "asks"

# Trailers
STEP_TRAILER = "Forge-Step"
AUTHOR_TRAILER = "Forge-Author"
PINNED_TRAILER = "Forge-Base"
RUN_TRAILER = "Forge-Run"
SUPERSEDES_TRAILER = "Forge-Supersedes"
REASON_TRAILER = "Forge-Reason"
SCOPE_TRAILER = "Forge-Scope"
SETTLED_TRAILER = "Forge-Settled"
JOINED_TRAILER = "Forge-Joined"
UNIT_TRAILER = "Forge-Unit"

# Values of the author's trailer, besides the name of a model or an agent
BY_RULE = "offline"
BY_HAND = "edit"

# In the project
POLICY = ".gitforge.toml"

# The archive
ARCHIVE = "_archive"  # its branch lies beside the scopes', and no scope can have this name
PRIVATE_ARCHIVE = "refs/forge/drafts"  # of drafts that never left this clone
ARCHIVE_HEADER = "archive.toml"
MERGED = "merged"  # the stage of work that the trunk has

# Branches
WORK = "work/"
TRUNKS = ("main", "master", "trunk", "develop")

# The git hooks that run around a commit
COMMIT_EVENTS = ("prepare-commit-msg", "commit-msg", "applypatch-msg", "post-commit")


def run_folder(run: str) -> str:
    return f"{RUNS}/{run}"


# A setting that lasts for one push of ours. It tells the hook that any draft in the push was asked for by name.
CHOSEN = "forge.draftsarechosen"

# For agents
ASK_NOTE = ".git-forge-ask.json"  # in the work tree: an ask from where the scope cannot be written
WORKER_SETTING = "forge.worker"  # true in the checkout that an agent gets for a unit
STOP_SECONDS = 900  # how long an agent waits for its stop hook
