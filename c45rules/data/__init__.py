"""Files and frames become one typed, encoded table; rule sets decide and count whole tables."""
