"""The figures that measure a rule set."""
