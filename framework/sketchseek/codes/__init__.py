"""Exact nearest-neighbour search among binary codes."""
