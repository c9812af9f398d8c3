"""Conformance checks for plugin authors: ``check("hasher", MyHasher())`` in a test."""

from sketchseek.testing.contract import check

__all__ = ["check"]
