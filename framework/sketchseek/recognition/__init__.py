"""sketch → canvas → featurizer → quantizer → transform → classifier → categories."""
