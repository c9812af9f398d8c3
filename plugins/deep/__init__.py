"""What the components of the extra ``deep`` share. Only this package imports torch."""
