"""The split criteria."""
