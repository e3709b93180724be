"""Errors that a user can act on. Their messages never hold a personal value."""


class InputError(ValueError):
    """Bad usage or bad input. Commands print the message and exit with 2."""


class ScanError(RuntimeError):
    """A record could not be read or scanned, so its risk is unknown."""
