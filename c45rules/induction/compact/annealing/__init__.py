"""Simulated annealing of a whole list."""
