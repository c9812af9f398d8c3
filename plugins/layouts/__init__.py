"""What the methods that work on layouts share: regions, and how they lie."""
