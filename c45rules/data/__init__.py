"""Files and frames become one typed, encoded table."""
