import os
import re
import subprocess

from support import FIX, STRAY, UNIT, needs


def test_the_report_at_every_stage(working):
    pages = []
    for script in ("true", "echo LIMIT = 429 >>src/shop/auth.py && git commit -qam Fix", "git forge validate"):
        working.sh(script)
        pages.append(working.forge("report", "-o", "-"))
    assert [re.search(r'class="tag \w+">(\w+)', page)[1] for page in pages] == ["sealed", "building", "proven"]


@needs("chromium")
def test_the_report_in_a_browser(repo, tmp_path):
    odd = "<img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>"
    repo.seal(goal=f"# {odd}\n", units=[UNIT | {"title": odd}, UNIT | {"id": "U2", "needs": ["U1"]}])
    repo.start()
    repo.forge("amend", "--allow", "docs", "--why", odd, "--yes")
    repo.commit("Work", FIX | STRAY | {"tests/<b>.txt": ""})
    repo.forge("validate", code=1)
    flags = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update --disable-sync"
    browser = ["chromium", *flags.split(), f"--user-data-dir={tmp_path}/profile"]
    if os.geteuid() == 0:
        browser.append("--no-sandbox")
    page = subprocess.run(
        [*browser, "--dump-dom", f"file://{repo.json('report')['path']}"], capture_output=True, text=True, timeout=120
    ).stdout
    assert not re.search(r"<(img|script|link)|<title>ran|<b>\.txt", page)
    assert page.count("&lt;script&gt;") >= 4
    assert page.count("<rect") == 2
    assert page.count("marker-end") == 1
    assert '<li class="wait">widened: allows docs' in page
    assert "stray: not in allow" in page
    assert "confirmed" in page
