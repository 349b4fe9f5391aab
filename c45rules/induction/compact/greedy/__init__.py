"""A greedy search for the list with the shortest description of the real labels."""
