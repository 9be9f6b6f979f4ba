"""What the merged scopes require, with the tests that showed it. docs/archive.md describes it."""
