"""Start a plugin from a template."""
