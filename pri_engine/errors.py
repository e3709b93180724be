"""Errors that a user can act on. Their messages never hold a personal value."""


class InputError(ValueError):
    """Bad usage or bad input. Commands print the message and exit with 2."""


class FileError(InputError):
    """A file cannot be read, or not past some point."""

    def __init__(self, path: object, cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = path, cause, line

    def __str__(self) -> str:
        return f"{self.path}{f':{self.line}' if self.line else ''}: {self.cause}"


class ScanError(RuntimeError):
    """A record could not be read or scanned, so its risk is unknown."""
