"""The audit's page, in Chromium."""

import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import needs

from gitforge.pages import diff, highlight
from gitforge.verdict.code.edit import Edit, hunks

ODD = "<img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>"
KEY = "ghp_" + "a1" * 18
WORK = {
    "src/shop/auth.py": f"def login(failures):\n    if failures < 0:\n        raise ValueError({ODD!r})\n    return 204  # {'long' * 60}\n",
    "tests/test_auth.py": "from shop.auth import login\n\n\ndef test_login():\n    assert login(0) == 204\n",
    "docs/<b>.md": f"{ODD}\n{KEY}\n",
    "server.pem": "the whole of a key\n",
    "logo.bin": b"\0\1",
}
CONTRAST = """(selector) => {
  const light = (colour) => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map((v) => (v /= 255) <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  return Math.min(...[...document.querySelectorAll(selector)].map((element) => {
    let behind = element;
    while (getComputedStyle(behind).backgroundColor === 'rgba(0, 0, 0, 0)') behind = behind.parentElement;
    const ratio = light(getComputedStyle(element).color) / light(getComputedStyle(behind).backgroundColor);
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@needs("chromium")
def test_the_page_in_a_browser(repo, tmp_path):
    from playwright.sync_api import sync_playwright

    repo.git("switch", "-qc", "work")
    repo.commit(f"Answer {ODD}", WORK)
    repo.forge("audit", "--html", tmp_path / "audit.html", code=1)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto((tmp_path / "audit.html").as_uri())
        text = page.text_content("main")

        assert len(requested) == 1
        assert page.title() == f"Audit: Answer {ODD}"
        assert page.locator("img, script").count() == 0
        assert KEY not in text
        assert "the whole of a key" not in text

        assert page.locator("h2").all_inner_texts() == ["Read these", "Old tests that change", "The diff", "Commits"]
        assert page.locator("#read + h3").inner_text() == "src/shop/auth.py:3 no test runs it"
        before, after = page.locator(".pair .code").all_inner_texts()
        assert "== 200" in before
        assert "== 204" in after
        assert page.locator(".mapped .row.pinned small").all_inner_texts() == ["pinned test_login"] * 2
        assert page.locator(".mapped .row.not-run .k").inner_text() == "raise"

        while page.evaluate("document.activeElement.innerText") != "src/shop/auth.py:3":
            page.keyboard.press("Tab")
            assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
        page.keyboard.press("Enter")
        assert "raise ValueError" in page.locator(":target").inner_text()
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        assert page.locator("#diff ~ details:not([open])").count() == 1

        backgrounds = set()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
            assert page.evaluate(CONTRAST, "main :is(a, b, code, dt, i, span)") >= 4.5
        assert len(backgrounds) == 2

        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate("Math.max(...[...document.querySelectorAll('.row code')].map((c) => c.getBoundingClientRect().right))") <= 360  # fmt: skip


def test_a_long_test_is_shown_where_it_changes(repo, tmp_path):
    long_test = "def test_long():\n" + "".join(f"    assert {number} < 100\n" for number in range(60))
    repo.commit("Test", {"tests/test_long.py": long_test})
    repo.commit("Edit", {"tests/test_long.py": long_test.replace("40 < 100", "40 < 99")})
    repo.forge("audit", "HEAD^!", "--html", tmp_path / "audit.html")
    pair = (tmp_path / "audit.html").read_text().partition('class="pair"')[2].partition("</details>")[0]
    assert list(map(int, re.findall(r"<i>(\d+)</i>", pair))) == [1, 2, *range(38, 47)] * 2


def plain(code):
    return "".join(piece.text for piece in code)


@given(st.lists(st.sampled_from("abc"), max_size=14), st.lists(st.sampled_from("abc"), max_size=14))
def test_each_row_holds_its_own_line_and_no_change_is_lost(old, new):
    edit = Edit("a.txt", *("".join(f"{line}\n" for line in side).encode() for side in (old, new)))
    rows = list(diff._rows(edit, hunks(edit), []))
    assert all(plain(row.code) == new[row.number - 1] for row in rows if row.sign != "-")
    assert all(plain(row.code) == old[row.old_number - 1] for row in rows if row.sign != "+")
    kept_of_old = [line for number, line in enumerate(old, 1) if not any(row.sign == "-" and row.old_number == number for row in rows)]  # fmt: skip
    kept_of_new = [line for number, line in enumerate(new, 1) if not any(row.sign == "+" and row.number == number for row in rows)]  # fmt: skip
    assert kept_of_old == kept_of_new
    numbers = [row.number for row in rows if row.sign != "-"]
    assert numbers == sorted(set(numbers))


@pytest.mark.parametrize(
    "data",
    [
        b'\xef\xbb\xbf\r\n"""a\r\nb"""\r\nlast = 1',
        b"\na = '\r\x0c\xff\xe2\x80\xae'\n\nlast = 1\n",
        b'key = """-----BEGIN PRIVATE KEY-----\n' + b"MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n" * 2 + b"last = 1\n",
    ],
)
def test_odd_bytes_and_secrets_move_no_line(data):
    lines = list(map(plain, highlight.lines("a.py", data)))
    assert lines[3] == "last = 1"
    assert not re.search("MIIE|\u202e|\r", "".join(lines))
