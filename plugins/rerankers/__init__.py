"""Rerankers: a closer look at a shortlist."""
