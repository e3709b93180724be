"""A folder of requests with their cases and runs: where each stands, and counsel's steps."""
