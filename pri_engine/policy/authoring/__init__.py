"""What a policy's owner does with it: read, start, check, compare, preview and test."""
