"""Rules of relevance."""
