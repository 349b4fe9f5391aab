"""Rule sets and decisions in plain words."""
