import asyncio
import os

from mcp import Client, StdioServerParameters
from support import FIX, PROMPT, TEST, UNIT


def client_in(repo):
    return Client(StdioServerParameters(command="git", args=["forge", "mcp"], cwd=repo.path, env=dict(os.environ)))


def test_mcp_over_stdio(repo):
    async def session():
        async with client_in(repo) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            offered = {tool.name for tool in (await client.list_tools()).tools}
            assert offered == set(
                "research new next ask show edit status check audit prove validate link spec why".split()
            )
            assert (await call("research", prompt=PROMPT))["files"][0]["path"] == "src/shop/auth.py"
            assert (await call("new", prompt=PROMPT, name="login"))["review"] == "pass"
            assert (await call("next"))["step"] == "grill"
            assert (await call("next", scope="login", done="grill"))["step"] == "research"
            text = (await call("show", file="prd"))["text"]
            assert "needs an id" in await call("edit", scope="login", file="prd.md", text=text.replace("- R1", "-"))
            assert (
                "must"
                in (await call("edit", scope="login", file="prd.md", text=text.replace("should", "must")))[
                    "requirements"
                ][0]["text"]
            )
            repo.sh("git forge run login --yes && git forge start login")
            repo.commit("Work", FIX | TEST)
            await call("ask", why="The limit needs a setting", allow=["deploy/**"])
            assert (await call("status"))["asks"] == [{"why": "The limit needs a setting", "allow": ["deploy/**"]}]
            assert (await call("check"))["passed"]
            assert {line["state"] for line in (await call("audit"))["lines"]} == {"pinned"}
            assert (await call("prove"))["passed"]
            assert (await call("validate"))["passed"]
            assert (await call("status"))["stage"] == "proven"
            wider = (await call("show", file="contract.toml"))["text"].replace('"tests/**"', '"tests/**", "deploy/**"')
            await call("edit", file="contract.toml", text=wider)
            repo.commit("Stray", {"deploy/a": ""})
            assert not (await call("check"))["passed"]
            repo.sh("rm -r .git/forge/approved")
            assert "not been approved" in await call("prove")

    asyncio.run(session())


def test_a_long_call_reports_progress_blocks_no_other_and_can_be_cancelled(repo, tmp_path):
    pid = tmp_path / "pid"
    repo.seal(units=[UNIT | {"proof": [f"echo $$ >{pid}; sleep 100; grep -q 429 src/shop/auth.py"]}])
    repo.start()
    repo.commit("Work", FIX)
    heard = []

    async def hear(progress, total, message):
        heard.append(message)

    async def until(condition):
        async with asyncio.timeout(30):
            while not condition():
                await asyncio.sleep(0.05)

    async def session():
        async with client_in(repo) as client:
            proving = asyncio.create_task(client.call_tool("prove", {}, progress_callback=hear))
            await until(lambda: heard and pid.exists() and pid.read_text())
            assert (await client.call_tool("status", {})).structured_content["stage"] == "building"
            proving.cancel()
            await until(lambda: not os.path.exists(f"/proc/{pid.read_text().strip()}"))
            assert not (await client.call_tool("audit", {"range": "main..main"})).is_error

    asyncio.run(session())
    assert heard[0].startswith("U1: echo")
