"""Whether the `unlearn` extra is installed, found out without importing it."""

from importlib.util import find_spec

_PACKAGES = ("torch", "transformers", "peft", "trl", "datasets")


def missing_extra() -> str | None:
    """What to tell a user who lacks the extra, or None if it is there."""
    missing = [name for name in _PACKAGES if find_spec(name) is None]
    if not missing:
        return None
    return (
        f"unlearning needs the `unlearn` extra (missing: {', '.join(missing)}). "
        "Install unpii[unlearn] from where you got UnPII; in its folder: pip install '.[unlearn]'"
    )
