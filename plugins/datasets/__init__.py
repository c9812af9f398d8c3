"""Named data sets, folder layouts and generated data."""
