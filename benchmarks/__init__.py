"""Speed, side by side with peer libraries. docs/benchmarks.md has the commands and figures."""
