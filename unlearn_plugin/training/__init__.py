"""Makes a model forget. It knows records and scores, and nothing of how they were made."""
