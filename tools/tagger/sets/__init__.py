"""Turns public corpora into labelled records, in the form that `pri-engine evaluate` reads."""
