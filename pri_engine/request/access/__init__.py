"""The copy of their data that a person is sent, which shows nobody else."""
