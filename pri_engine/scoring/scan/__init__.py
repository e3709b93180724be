"""Scores whole files: in batches, on any number of workers, into a file that can be resumed."""
