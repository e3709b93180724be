"""The tests that are put to a model. Each says passed, failed or not run, and why."""
