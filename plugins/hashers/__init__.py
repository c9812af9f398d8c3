"""Hashers: vectors to short codes."""
