"""Ways to tell when a recogniser's answer is not to be trusted."""
