"""Work as a graph of stages, each cached under a key of all that it depends on."""
