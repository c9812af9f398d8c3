"""Augmenters, which give a recogniser more sketches to train on."""
