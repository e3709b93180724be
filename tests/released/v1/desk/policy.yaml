# Ours.
version: 1
extends: gdpr
name: acme
