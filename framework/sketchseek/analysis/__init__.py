"""Look into a set of sketches (Eitz 2012, sections 3, 4, 6, 8.1 and 9.2)."""
