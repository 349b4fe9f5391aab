"""Measuring, validating, reviewing and reporting on rule sets."""
