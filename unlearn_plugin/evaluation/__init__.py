"""Asks a model for secrets, and judges what comes out and what was damaged."""
