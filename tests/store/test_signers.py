"""Seals that a listed key must have signed."""

from support import FIX, STRAY, needs


def signing(key):
    return f"git -c gpg.format=ssh -c user.signingKey=~/{key}"


@needs("ssh-keygen")
def test_only_a_listed_key_can_widen_a_scope(working, origin):
    origin.forge("install")
    working.commit("Fix", FIX)
    working.sh("git forge sync && git push -q origin HEAD")
    working.sh(
        "for k in lead worker; do ssh-keygen -qt ed25519 -N '' -f ~/$k; done; echo \"lead $(cat ~/lead.pub)\" >~/signers"
    )
    origin.sh("git config forge.allowedSigners ~/signers")
    working.commit("Stray", STRAY)
    working.sh(f"{signing('worker')} forge amend --allow src --why w --yes --sign && git forge sync")
    working.is_refused(because="not signed by a listed key")
    wide = working.scope().run
    working.sh(f"{signing('lead')} forge run --yes --sign && git forge sync && git push -q origin HEAD")
    working.sh(f"{signing('lead')} forge amend --deny src/shop/export.py --why w --yes --sign")
    working.on_scope(f"echo {wide} >RUN")
    working.commit("More", {"src/shop/export.py": ""})
    working.is_refused("origin HEAD forge/login", "not signed by a listed key")
    working.sh("cp ~/signers tests/")
    assert "in the work tree" in working.sh("git -c forge.allowedSigners=$PWD/tests/signers forge check", code=1)
