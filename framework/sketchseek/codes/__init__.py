"""Columns of bytes, and exact nearest-neighbour search among codes."""
