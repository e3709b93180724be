"""Scores records and whole files, reports on the scores, and measures detection."""
