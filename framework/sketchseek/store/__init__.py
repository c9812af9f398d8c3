"""Model files: a JSON manifest and arrays. Opening one never runs code from it."""
