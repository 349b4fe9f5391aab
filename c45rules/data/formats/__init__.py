"""One module for each kind of file. Each gives a Source, and guesses nothing about cells."""
