"""GitHub's and GitLab's APIs on loopback, as far as an issue and a pull request need them.

    scripted_host.py FOLDER COMMAND

It runs in a network namespace of its own, as the proxy of the shell command. It serves FOLDER/issue.json, and leaves
what was created in FOLDER/created.json.
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from scripted_model import PORT

FOLDER = Path(sys.argv[1])
OWNER = {"login": "shop"}
REPOSITORY = {"id": "1", "name": "shop", "owner": OWNER, "defaultBranchRef": {"name": "main"}, "hasIssuesEnabled": True}
PROJECT = {
    "http_url_to_repo": "http://gitlab.localhost/shop/shop.git",
    "web_url": "http://gitlab.localhost/shop/shop",
    "id": 1,
    "default_branch": "main",
    "path_with_namespace": "shop/shop",
    "merge_requests_enabled": True,
}


def on_github(request):
    query = request["query"]
    if "createPullRequest" in query:
        (FOLDER / "created.json").write_text(json.dumps(request["variables"]["input"]))
        return {"createPullRequest": {"pullRequest": {"id": "7", "url": "http://github.localhost/shop/shop/pull/7"}}}
    if "issueOrPullRequest" in query:
        issue = json.loads((FOLDER / "issue.json").read_text()) | {"url": "http://github.localhost/shop/shop/issues/3"}
        return {"repository": {"hasIssuesEnabled": True, "issue": issue | {"__typename": "Issue"}}}
    if "pullRequests(" in query:
        return {"repository": {"pullRequests": {"nodes": []}}}
    return {"repository": REPOSITORY | {"viewerPermission": "WRITE"}}


def on_gitlab(path, request):
    if path.endswith("/merge_requests"):
        (FOLDER / "created.json").write_text(json.dumps(request))
        return {"id": 7, "iid": 7, "web_url": "http://gitlab.localhost/shop/shop/-/merge_requests/7"}
    if path.endswith("/issues/3"):
        issue = json.loads((FOLDER / "issue.json").read_text())
        url = "http://gitlab.localhost/shop/shop/-/issues/3"
        return {"id": 3, "iid": 3, "title": issue["title"], "description": issue["body"], "web_url": url}
    return PROJECT


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        path = self.path.partition("?")[0]
        if path.endswith("/graphql"):
            answer = {"data": on_github(request)}
        elif path.endswith("/repos/shop/shop/pulls/7"):
            answer = {"head": {"repo": {"full_name": "stranger/shop"}}}
        else:
            answer = on_gitlab(path, request)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with ThreadingHTTPServer(("127.0.0.1", PORT), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        sys.exit(subprocess.run(sys.argv[2], shell=True, stdin=subprocess.DEVNULL, timeout=120).returncode)
