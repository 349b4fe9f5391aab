"""One tree structure and one grower, with the split criteria, pruning and ensembles."""
