"""Featurizers, quantizers and vector transforms."""
