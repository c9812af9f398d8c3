"""photo, layout or text → layouts → semantic vectors → codes → ranked photos."""
