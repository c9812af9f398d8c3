"""photos and queries → representation → codes → shortlist → ranked photos."""
