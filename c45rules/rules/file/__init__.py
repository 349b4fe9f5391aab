"""Reading and writing rule files."""
