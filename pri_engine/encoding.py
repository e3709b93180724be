"""Which encoding a file's bytes are in. Every reader asks here."""

from itertools import islice

_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]
_WIDE_BYTES = 4096
_LINES = 100


def encoding_of(data: bytes) -> str:
    """Unicode or Windows-1252. Anything else is called UTF-8, and so fails to decode.

    Given a choice of code pages, the library takes Western names for Polish or Japanese about
    one time in three, and a misread name is never found. So any other has to be named.
    """
    from charset_normalizer import from_bytes

    is_wide = b"\0" in data[:_WIDE_BYTES]  # as a line break in UTF-16 or UTF-32 is
    telling = islice((line for line in data.splitlines() if not line.isascii()), _LINES)
    matches = from_bytes(
        data[:_WIDE_BYTES] if is_wide else b"\n".join(telling),
        cp_isolation=["utf_8", *(_WIDE if is_wide else ["cp1252"])],
        threshold=1 if is_wide else 0.2,
        preemptive_behaviour=False,
    )
    fitting = [match.encoding for match in matches]
    return fitting[0] if fitting and (is_wide or "utf_8" not in fitting) else "utf_8"
