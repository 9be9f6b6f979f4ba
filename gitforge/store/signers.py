"""Whether a listed key signed the run in force."""

import os

from gitforge.errors import ForgeError, Refusal
from gitforge.git import Git
from gitforge.model.names import POLICY, RUN_TRAILER
from gitforge.store import history
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.trunks import Trunks


def allowed_signers(store: Store) -> str | None:
    """The path of the list: that of `forge.allowedSigners`, or else a copy of the one that a trunk's policy names."""
    git = store.git
    if git.setting("forge.allowedsigners").strip():
        return _configured(git)
    if of_policy := _of_policy(git, Trunks(store)):
        return of_policy
    if "forge.allowedsigners" in git.config:
        raise Refusal(
            "signed seals are demanded, but the list of signers is empty",
            "CI gives a fork's pull request no variables: name the list in the trunk's .gitforge.toml, as `signers`.\n"
            "To go without signatures, set the list to `none` in CI, or: git config --unset forge.allowedSigners",
        )
    return None


def _of_policy(git: Git, trunks: Trunks) -> str | None:
    """Most pushes need not find out which policy counts, since none names a list."""
    texts = {stored.data for ref in trunks.candidates if (stored := git.read(f"{ref}:{POLICY}"))}
    if not any(map(_may_name_a_list, texts)):
        return None
    from gitforge.store import policies

    trunk = policies.home(git, trunks.refs)
    path = policies.at(git, trunk).signers if trunk else None
    return _copied(git, trunk, path) if trunk and path else None


def _may_name_a_list(text: bytes) -> bool:
    """A policy that cannot be read may have meant to."""
    from gitforge.model import policy

    try:
        return bool(policy.parse(text).signers)
    except ForgeError:
        return True


def _copied(git: Git, trunk: str, path: str) -> str:
    stored = git.read(f"{trunk}:{path}")
    if stored is None or stored.kind != "blob":
        raise Refusal(f"the policy's list of signers, {path}, is not on the trunk", "Commit it there.")
    copy = git.local_path("cache", "signers", stored.oid)
    os.makedirs(os.path.dirname(copy), exist_ok=True)
    with open(f"{copy}.{os.getpid()}", "wb") as file:
        file.write(stored.data)
    os.replace(file.name, copy)
    return copy


def _configured(git: Git) -> str:
    """It must lie where no commit can change it."""
    path = os.path.expanduser(git.setting("forge.allowedsigners").strip())
    real = os.path.realpath(path)
    if not os.path.isabs(path) or not os.path.isfile(real):
        raise ForgeError(f"forge.allowedSigners is {path}, which is no absolute path of a file", "Correct it.")
    top = git.layout.top
    if top and _is_inside(real, top) and not _is_inside(real, git.layout.common_dir):
        raise ForgeError(
            "forge.allowedSigners is in the work tree, where the change under check could edit it",
            "Keep the list outside the checkout.",
        )
    return real


def _is_inside(real_path: str, folder: str) -> bool:
    return real_path.startswith(os.path.join(os.path.realpath(folder), ""))


def _is_signed(git: Git, commit: str, signers: str) -> bool:
    only_ssh = ("-c", "gpg.openpgp.program=false", "-c", "gpg.x509.program=false")
    return git.maybe(*only_ssh, "-c", f"gpg.ssh.allowedSignersFile={signers}", "verify-commit", commit) is not None


def require_signature(scope: Snapshot, signers: str) -> None:
    """The newest signed seal must be the one in force, or moving RUN back would revive wider bounds."""
    git = scope.git
    sealings = history.commits(git, f"--grep=^{RUN_TRAILER}: ", scope.tip)
    signed = {commit.oid: commit for commit in sealings if _is_signed(git, commit.oid, signers)}
    newest_runs = [signed[oid].trailer(RUN_TRAILER) for oid in git.independent(signed)]
    if scope.run not in newest_runs:
        raise Refusal(
            f"{scope.run} of {scope.name} is not signed by a listed key",
            f"Ask a listed signer to run: git forge run {scope.name} --sign && git forge sync",
        )
