"""The repositories to measure on, as a corpus file lists them, and their clones."""

import hashlib
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path

from dialects import DIALECTS, Dialect

HALVES = ("tuning", "held-out")


@dataclass(frozen=True)
class Repository:
    """One `[[repository]]` table of a corpus file."""

    name: str  # OWNER/NAME
    tip: str
    half: str
    language: str  # a key of DIALECTS
    commits: int  # how many to pick
    install: str  # run once, in the clone
    suite: str  # the whole suite, for ground truth; it may read $CLONE, and leaves its report in $REPORTS
    report: str  # a key of plain.READERS
    work: Path
    seed: int

    @property
    def dialect(self) -> Dialect:
        return DIALECTS[self.language]

    @property
    def folder_name(self) -> str:
        return self.name.replace("/", "+")

    @property
    def clone(self) -> Path:
        return self.work / "clones" / self.folder_name

    def kept(self, name: str) -> Path:
        """A place for what the benchmark keeps about this repository, out of the engine's sight."""
        folder = self.work / "truth" / self.folder_name
        folder.mkdir(parents=True, exist_ok=True)
        return folder / name

    def lot(self, text: str) -> str:
        """A key that sorts things in the seed's order."""
        return hashlib.sha256(f"{self.seed} {self.name} {text}".encode()).hexdigest()


def read(work: Path) -> list[Repository]:
    corpus = tomllib.loads((work / "corpus.toml").read_text())
    return [Repository(**table, work=work, seed=corpus["seed"]) for table in corpus["repository"]]


def git(folder: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", folder, *arguments], text=True).strip()


def prepare(repository: Repository, mirrors: Path) -> None:
    if not repository.clone.exists():
        mirror = mirrors / repository.folder_name / "repo"
        git(repository.work, "clone", "--quiet", str(mirror), str(repository.clone))
    git(repository.clone, "reset", "--quiet", "--hard", repository.tip)
    subprocess.run(repository.install, shell=True, cwd=repository.clone, check=True)
