"""A rule set over a whole table: its answers and its counts."""
