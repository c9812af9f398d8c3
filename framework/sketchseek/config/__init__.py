"""YAML wiring: read with line numbers, merged, filled in and checked."""
