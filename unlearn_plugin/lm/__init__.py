"""Loading, adapters, merging, likelihood and generation. Knows nothing of personal data."""
