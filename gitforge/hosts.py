"""GitHub and GitLab, through their own programs, which hold the user's login."""

import json
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gitforge import secrets
from gitforge.errors import ForgeError
from gitforge.git import Git, to_bytes, to_text

_ISSUE = r"#?(?P<number>\d+)|https?://\S+"
_OWNER_AND_NAME = r"[:/](?P<owner>[^:/]+)/[^/]+?(?:\.git)?/?$"


class Issue(NamedTuple):
    title: str
    body: str
    url: str


class Request(NamedTuple):
    """A pull request to be."""

    title: str
    text: str
    branch: str
    owner: str  # of the repository that has the branch


class Host(NamedTuple):
    program: str
    view_issue: Sequence[str]  # prints it as JSON
    issue_keys: Sequence[str]  # those of its title, its body and its URL
    create: Callable[[Request], Sequence[str]]  # gets the text on standard input too


def _on_github(request: Request) -> Sequence[str]:
    head = f"{request.owner}:{request.branch}" if request.owner else request.branch
    return ("pr", "create", f"--title={request.title}", "--body-file=-", f"--head={head}")


def _on_gitlab(request: Request) -> Sequence[str]:
    texts = (f"--title={request.title}", f"--description={request.text}")
    return ("mr", "create", *texts, f"--source-branch={request.branch}", "--yes")


GITHUB = Host("gh", ("issue", "view", "--json=title,body,url"), ("title", "body", "url"), _on_github)
GITLAB = Host("glab", ("issue", "view", "--output=json"), ("title", "description", "web_url"), _on_gitlab)


def of(git: Git, url: str) -> Host | None:
    """By `forge.host`, or else by what the URL says."""
    chosen = git.setting("forge.host").lower()
    host_name = re.sub(r"^\w+://", "", url).partition("/")[0].partition(":")[0]
    for name, host in (("gitlab", GITLAB), ("github", GITHUB)):
        if chosen == name or (not chosen and name in host_name):
            return host
    return GITLAB if "/-/issues/" in url else None


def issue(git: Git, reference: str, remote_url: str) -> Issue:
    """`reference` is a number or a URL."""
    parts = re.fullmatch(_ISSUE, reference.strip())
    if parts is None:
        raise ForgeError(f"{reference!r} names no issue", "Give its number or its URL.")
    host = of(git, remote_url if parts["number"] else parts[0]) or GITHUB
    printed = _run(git, host, [*host.view_issue, parts["number"] or parts[0]])
    try:
        record = json.loads(printed)
        return Issue(*(str(record[key] or "") for key in host.issue_keys))
    except (ValueError, LookupError, TypeError):
        raise ForgeError(f"{host.program} printed no issue", f"Upgrade {host.program}, or paste it with -F.") from None


def open_request(git: Git, host: Host, remote_url: str, branch: str, title: str, text: str) -> str:
    """Returns its URL."""
    place = re.search(_OWNER_AND_NAME, remote_url)
    request = Request(title, text, branch, place["owner"] if place else "")
    return _run(git, host, host.create(request), text).strip().rpartition("\n")[2].strip()


def is_installed(host: Host) -> bool:
    return shutil.which(host.program) is not None


def _run(git: Git, host: Host, arguments: Sequence[str], given: str = "") -> str:
    if not is_installed(host):
        raise ForgeError(f"{host.program} is not installed", f"Install it, and log in: {host.program} auth login")
    done = subprocess.run([host.program, *arguments], cwd=git.cwd, input=to_bytes(given), capture_output=True)
    if done.returncode:
        cause = secrets.redact(to_text(done.stderr).strip())
        raise ForgeError(f"{host.program} failed:\n{cause}", "For the other host: git config forge.host github|gitlab")
    return to_text(done.stdout)
