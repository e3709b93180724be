"""One command's work in each module, to be read from top to bottom."""
