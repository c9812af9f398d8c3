"""The data types, and the normalisation that makes a drawing independent of its form."""
