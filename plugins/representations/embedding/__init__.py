"""Search in the spaces of a pretrained image-text encoder and, optionally, of a detector."""
