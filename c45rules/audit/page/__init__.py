"""The report, beside its HTML, CSS and script."""
