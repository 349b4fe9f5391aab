"""Each setting, declared once with its default and help text."""
