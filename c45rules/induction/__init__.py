"""Trees become rules: paths, generalising, selecting, ordering."""
