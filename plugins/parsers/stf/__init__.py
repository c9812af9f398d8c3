"""Semantic Texton Forests (Shotton, Johnson and Cipolla 2008)."""
