"""Threads, compiled kernels, progress and safe writes."""
