"""Pipelines × data × protocol × swept settings: planned, run, tabulated and reported."""
