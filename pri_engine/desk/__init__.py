"""Counsel's work on a folder of policies, requests and cases. The pages are in `web`."""
