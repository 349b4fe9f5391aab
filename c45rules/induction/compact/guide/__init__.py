"""A stronger model, whose probabilities guide the search. Nothing of it is saved."""
