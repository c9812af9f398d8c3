"""Representations: what photos and queries are turned into, so as to be compared."""
