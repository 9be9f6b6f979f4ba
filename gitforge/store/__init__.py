"""Reads what git holds about scopes and their work. Light enough for a hook: no third-party imports."""

from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot

__all__ = ["Snapshot", "Store"]
