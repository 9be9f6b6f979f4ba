"""Whether a listed key signed the run in force."""

import os

from gitforge.errors import ForgeError, Refusal
from gitforge.git import Git
from gitforge.model.names import RUN_TRAILER
from gitforge.store import history
from gitforge.store.snapshot import Snapshot


def allowed_signers(git: Git) -> str | None:
    """The file that `forge.allowedSigners` names. It must lie where no commit can change it."""
    if "forge.allowedsigners" not in git.config:
        return None
    path = os.path.expanduser(git.setting("forge.allowedsigners").strip())
    if not path:
        raise Refusal(
            "signed seals are demanded, but the list of signers is empty",
            "CI gives a fork's pull request no variables: run this from a branch of the repository itself.\n"
            "To go without signatures, set the list to `none` in CI, or: git config --unset forge.allowedSigners",
        )
    real = os.path.realpath(path)

    def below(folder: str | None) -> bool:
        return folder is not None and real.startswith(os.path.join(os.path.realpath(folder), ""))

    if not os.path.isabs(path) or not os.path.isfile(real):
        raise ForgeError(f"forge.allowedSigners is {path}, which is no absolute path of a file", "Correct it.")
    if below(git.layout.top) and not below(git.layout.common_dir):
        raise ForgeError(
            "forge.allowedSigners is in the work tree, where the change under check could edit it",
            "Keep the list outside the checkout.",
        )
    return real


def require_signature(scope: Snapshot, signers: str) -> None:
    """The newest signed seal must be the one in force, or moving RUN back would revive wider bounds."""
    git = scope.git
    sealings = history.commits(git, f"--grep=^{RUN_TRAILER}: ", scope.tip)
    only_ssh = ("-c", "gpg.openpgp.program=false", "-c", "gpg.x509.program=false")
    verify = (*only_ssh, "-c", f"gpg.ssh.allowedSignersFile={signers}", "verify-commit")
    signed = {c.oid: c.trailer(RUN_TRAILER) for c in sealings if git.maybe(*verify, c.oid) is not None}
    if scope.run not in (signed[oid] for oid in git.independent(signed)):
        raise Refusal(
            f"{scope.run} of {scope.name} is not signed by a listed key",
            f"Ask a listed signer to run: git forge run {scope.name} --sign && git forge sync",
        )
