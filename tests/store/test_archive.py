"""A scope's life after its merge."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import team
from hypothesis import given
from hypothesis import strategies as st
from support import FIX, UNIT
from team import branches

from gitforge.store import archive

QUICK = {"files": FIX | {"tests/x": ""}, "units": [UNIT]}
TIDY = ["forge/_archive", "main"]


def stages(repo):
    return repo.json("status", "limit")["stage"], repo.json("list")["scopes"][0]["stage"]


@pytest.mark.parametrize("way", team.WAYS)
def test_merged_work_leaves_one_branch_and_loses_nothing(repo, origin, way):
    origin.forge("install")
    team.publish(repo, "limit", **QUICK)
    origin.git("config", "forge.requireProof", "false")
    run = repo.scope("limit").run
    assert stages(repo) == ("published", "published")
    team.merge(origin, "work/limit", way)
    repo.git("fetch", "-q")
    assert stages(repo) == ("merged", "merged")
    assert repo.json("close", "--merged")["removed"] == ["work/limit"]
    repo.forge("sync")
    assert branches(repo) == branches(origin) == TIDY
    mate = origin.clone("mate")
    assert run in mate.forge("verify", "lim")
    assert "1 seal confirmed" in mate.forge("verify", "--all")
    assert "approved by Tester" in mate.forge("report", run, "-o", "-")
    assert mate.json("status", "limit")["stage"] == "merged"
    assert mate.json("list")["scopes"] == []
    assert [row["closed"] for row in mate.json("list", "--all")["scopes"]] == [True]


def test_a_squash_is_known_where_the_work_is_gone(repo, origin):
    team.land(repo, origin, "limit", way="bare squash", **QUICK)
    origin.git("branch", "-D", "work/limit")
    assert stages(origin.clone("mate")) == ("merged", "merged")
    repo.sh("git forge close limit && git forge sync")
    assert "work/limit" not in repo.refs()


@pytest.mark.parametrize("more", [{"tests/y": ""}, {"src/shop/auth.py": FIX["src/shop/auth.py"].replace("    ", "\t")}])
def test_a_branch_with_more_to_bring_is_not_merged_and_never_removed(repo, origin, more):
    team.land(repo, origin, "limit", **QUICK)
    repo.git("switch", "-q", "work/limit")
    repo.commit("More", more)
    repo.sh("git push -q && git switch -q main")
    assert stages(repo) == ("building", "building")
    assert repo.json("close", "--merged")["scopes"] == []
    assert repo.json("close", "limit")["kept"] == {"work/limit": "has commits that the trunk lacks"}
    repo.forge("sync")
    assert branches(repo) == branches(origin) == [*TIDY, "work/limit"]


def test_a_branch_that_was_checked_out_goes_later(repo, origin):
    team.land(repo, origin, "limit", **QUICK)
    repo.git("switch", "-q", "work/limit")
    assert "is checked out" in repo.forge("close")
    repo.sh("git switch -q main && git forge sync")
    assert branches(repo) == TIDY


def test_a_scope_that_is_closed_before_its_merge_is_seen_catches_up(repo, origin):
    team.publish(repo, "limit", **QUICK)
    team.merge(origin, "work/limit", "bare squash")
    repo.sh("git forge close limit && git forge sync && git pull -q")
    assert [each["scope"] for each in repo.json("spec")["requirements"]] == ["limit"]
    repo.forge("sync")
    assert origin.store.archive.find("limit").commits == [repo.git("rev-parse", "main")]
    assert branches(origin) == TIDY


@pytest.fixture
def shared(repo, origin):
    """Two sealed scopes, which a teammate has too."""
    repo.seal("one")
    repo.seal("two")
    repo.sh("git forge install && git forge sync")
    origin.forge("install")
    return repo, origin.clone("mate")


def test_two_clones_archive_at_once(shared, origin):
    for clone, name in zip(shared, ("one", "two"), strict=True):
        clone.forge("close", name)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda clone: clone.forge("sync"), shared))
    for clone in shared:
        clone.forge("sync")
        assert branches(clone) == branches(origin) == TIDY
        assert "2 seals confirmed" in clone.forge("verify", "--all")


@pytest.mark.parametrize("closes_too", [False, True])
def test_what_a_teammate_adds_meanwhile_is_kept(shared, origin, closes_too):
    repo, mate = shared
    mate.forge("ask", "Still there?", "--scope", "one")
    if closes_too:
        mate.forge("close", "one")
    repo.sh("git forge close one && git forge sync")
    mate.forge("sync")
    repo.forge("sync")
    assert "forge/one" not in branches(origin) + branches(mate) + branches(repo)
    assert "Still there?" in repo.forge("show", "one", "LOOP-LOG.md")


def test_a_closed_scope_can_be_reopened_and_closed_again(shared, origin):
    repo, mate = shared
    repo.sh("git forge close one && git forge sync")
    mate.sh("git forge sync && git forge reopen one && git forge sync")
    repo.forge("sync")
    assert [row["scope"] for row in repo.json("list")["scopes"]] == ["one", "two"]
    repo.sh("git forge close one && git forge sync")
    mate.forge("sync")
    assert "forge/one" not in branches(origin) + branches(mate)


def test_namesakes_that_two_clones_closed_are_both_kept(shared, origin):
    for clone, goal in zip(shared, ("# Mine\n", "# Yours\n"), strict=True):
        clone.seal("same", goal=goal)
        clone.forge("close", "same")
    for clone in shared:
        clone.forge("sync")
    assert sorted(each.title for each in origin.store.archive.all()) == ["Mine", "Yours"]


@pytest.mark.parametrize("options", ["", "--no-verify"], ids=["client", "server"])
def test_a_scope_goes_only_once_the_archive_there_holds_its_tip(shared, origin, options):
    repo, mate = shared
    repo.forge("close", "one")
    repo.is_refused(f"{options} origin :forge/one", "until the archive there holds it")
    mate.sh("git forge ask Later --scope one && git forge sync")
    repo.git("fetch", "-q")
    repo.is_refused(f"{options} origin forge/_archive :forge/one", "until the archive there holds it")
    repo.forge("close", "two")
    repo.pushes(f"{options} origin forge/_archive :forge/two")


@pytest.mark.parametrize("options", ["", "--no-verify"], ids=["client", "server"])
@pytest.mark.parametrize("damage", ["git rm -qr scopes", 'sed -i \'s/"tip": "./"tip": "x/\' scopes/*/one.json'])
def test_the_archive_loses_nothing(shared, damage, options):
    repo, _ = shared
    repo.sh("git forge close one && git forge sync")
    repo.is_refused(f"{options} origin :forge/_archive", "only moves forward")
    repo.on_scope(damage, "_archive")
    repo.is_refused(f"{options} origin forge/_archive", "would lose or damage")


def test_a_closed_draft_stays_in_this_clone(shared, origin):
    repo, _ = shared
    repo.sh("git forge 'Page the private export' --name draft && git forge close draft && git forge close one")
    repo.sh("git forge sync && git push -q --all")
    repo.is_refused("--mirror", "never sent")
    assert "private" not in origin.git("log", "--all", "-p")
    assert "forge/draft" not in branches(repo)
    repo.forge("Page the private export", "--name", "draft")
    assert "forge/draft" in branches(repo)


def test_a_secret_does_not_get_into_the_archive(shared):
    repo, _ = shared
    repo.on_scope(f"echo ghp_{'a1' * 18} >notes", "one")
    assert "holds a key or a password" in repo.forge("close", "one", code=1)
    assert "forge/_archive" not in branches(repo)


def test_a_scope_that_an_earlier_version_closed_is_archived(shared, origin):
    repo, mate = shared
    repo.on_scope("touch CLOSED", "one")
    repo.pushes("origin forge/one")
    mate.forge("sync")
    assert branches(origin) == ["forge/_archive", "forge/two", "main"]


JSON = st.recursive(st.none() | st.integers() | st.text(max_size=3), lambda inner: st.lists(inner, max_size=2))


@given(st.sampled_from(archive.Summary._fields), JSON)
def test_a_record_is_read_whole_or_not_at_all(field, value):
    record = archive.Summary("a", "0" * 40, "Title", "merged")._asdict() | {field: value}
    summary = archive.parse(json.dumps(record).encode())
    assert summary is None or json.loads(json.dumps(summary._asdict())) | {"requirements": []} == json.loads(
        json.dumps(record | {"requirements": []})
    )
    assert summary is None or all(isinstance(text, str) for text in (summary.tip, summary.title, *summary.paths))
