"""From a letter to a request file."""
