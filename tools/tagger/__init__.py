"""Trains the built-in detector's tagger."""
