"""Query-to-semantic converters."""
