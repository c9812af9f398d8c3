"""What ``analyze`` clusters and maps a category with."""
