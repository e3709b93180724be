"""Writes a corpus again, with the personal data that was found in it replaced."""
