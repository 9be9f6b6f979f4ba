"""Scopes on the small shop, taken from the seal to the trunk."""

from support import PYTEST, trio

from gitforge import scope
from gitforge.model.seal import Source

WAYS = ("merge", "rebase", "squash", "bare squash")


def feature(name, value=1):
    """A function, and the test that shows it."""
    code = f"def {name}(amount):\n    return amount + {value}\n"
    test = f"from shop.{name} import {name}\n\n\ndef test_{name}():\n    assert {name}(1) == {1 + value}\n"
    return {f"src/shop/{name}.py": code, f"tests/test_{name}.py": test}


def seal(repo, name, units=(PYTEST,)):
    given = trio(allow=["src/**", "tests/**"], units=units, goal=f"# Add {name}\n")
    contract = Source("contract.toml", given.contract.text.replace("A sixth failed login gets 429", f"It has <{name}>"))
    store = repo.store
    scope.commit(store, scope.propose_files(store, given._replace(contract=contract), name))


def publish(repo, name, files=None, *options, **plan):
    """In two commits. It ends on main."""
    seal(repo, name, **plan)
    repo.start(name)
    for path, text in (files or feature(name)).items():
        repo.commit(f"Write {path}", {path: text})
    repo.forge("publish", "--yes", *options)
    repo.git("switch", "-q", "main")


def merge(origin, branch, way="merge", source="origin"):
    """As a host does, in a clone with no hooks, onto a trunk that has moved. A bare squash has only a title."""
    host = origin.path.parent / "host"
    host = type(origin)(host) if host.exists() else origin.clone("host")
    host.sh(f"git pull -q && git fetch -q {source} {branch}")
    tip = host.git("rev-parse", "FETCH_HEAD")
    host.sh("echo more >>CHANGES.md && git commit -qam Meanwhile")
    scripts = {
        "merge": f"git merge -q --no-ff {tip} -m 'Merge it'",
        "rebase": f"git cherry-pick HEAD..{tip}",
        "squash": f"git merge -q --squash {tip} && git commit -q --no-edit",
        "bare squash": f"git merge -q --squash {tip} && git commit -qm 'Add it (#1)'",
    }
    host.sh(f"{scripts[way]} && git push -q")


def land(repo, origin, name, files=None, way="squash", **plan):
    publish(repo, name, files, **plan)
    merge(origin, f"work/{name}", way)
    repo.git("pull", "-q")


def branches(repo):
    return sorted(repo.git("for-each-ref", "--format=%(refname:short)", "refs/heads").split())
