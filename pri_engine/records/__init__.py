"""The records format, and the one reader that every command uses."""
