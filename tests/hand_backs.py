"""A small shop, and hand-backs of one fix to it."""

from gitforge.git import Git
from gitforge.model.policy import Policy
from gitforge.verdict.engine import Request, judge_commits

PRICE, TESTS, REFUND = "shop/price.py", "tests/test_price.py", "tests/test_refund.py"
IMPORT = "from shop.price import total\n"
OLD_CODE = "def total(items):\n    return sum(items)\n"
OLD_TEST = IMPORT + "def test_total():\n    assert total([1, 2]) == 3\n"
OLD_REFUND = IMPORT + "def test_refund():\n    assert total([5, -2]) == 3\n"
SHOP = {
    "pytest.ini": "[pytest]\n",
    ".gitignore": "*.db\n.env\n",
    "shop/__init__.py": "",
    PRICE: OLD_CODE,
    TESTS: OLD_TEST,
    REFUND: OLD_REFUND,
}
NONE_TEST = "def test_none():\n    assert total([7, None]) == 7\n"
FIX = {PRICE: "def total(items):\n    return sum(item or 0 for item in items)\n"}
TEST = {TESTS: OLD_TEST + NONE_TEST}
SLOPPY = {PRICE: "def total(items):\n    return sum(item for item in items if item and item > 0)\n"} | TEST
HALF = {PRICE: OLD_CODE + "def half(items):\n    whole = total(items)\n    return whole / 2\n"}
RED = {"tests/test_red.py": "def test_service():\n    assert False\n"}
SAME = Request("same")


def half_test(body):
    return {"tests/test_half.py": f"from shop import price\ndef test_half():\n    {body}\n"}


def judged(repo, work, before=(), request=None, **policy):
    repo.commit("Base", SHOP | dict(before))
    repo.commit("Work", work)
    return judged_again(repo, request, **policy)


def judged_again(repo, request=None, **policy):
    base, head = repo.git("rev-parse", "HEAD~", "HEAD").split()
    return judge_commits(Git.open(repo.path), base, head, request, Policy(**policy))


def kinds(judgement):
    return [finding.kind for finding in judgement.findings]
