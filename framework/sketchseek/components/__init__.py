"""Component interfaces, their parameters, and plugin discovery."""
