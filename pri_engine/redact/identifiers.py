"""Ids that hold personal data, such as an email address. They must stay apart, and still join."""

import hashlib
import hmac
import re
from collections.abc import Iterable

from pri_engine.attributes import about
from pri_engine.redact.leaves import Leaf, LeafSpan

_OWN_ID = re.compile(r"_?(?:id|uid|uuid|guid|pk)", re.IGNORECASE)
_OTHER_ID = re.compile(r"(?i:[_ .-]u?u?id)s?$|[a-z]I[dD]s?$")
_DIGITS = 15
"""The most that a spreadsheet or a float keeps."""


def corpus_key(files: Iterable[str]) -> bytes:
    """For a run without a key. It is the same each time, and only the original gives it.

    It must not follow from the files' SHA-256, which cases and reports show.
    """
    key = hashlib.blake2b(person=b"redacted ids")
    for path in files:
        with open(path, "rb") as file:
            hashlib.file_digest(file, lambda: key)
    return key.digest()


def is_id(leaf: Leaf, mention: LeafSpan) -> bool:
    """`user_id` is one, whatever it holds of a name or an address. `tax_id` is a tax number."""
    field = next((step for step in reversed(leaf.path) if isinstance(step, str)), "")
    info = about(mention.attribute)
    names_someone = info.is_contact or info.compare == "name"
    is_reference = names_someone and _OTHER_ID.search(field)
    return leaf.kind != "key" and bool(_OWN_ID.fullmatch(field) or is_reference)


def pseudonym(leaf: Leaf, mention: LeafSpan, key: bytes) -> str:
    spelling = leaf.text[mention.start : mention.end]
    digest = hmac.digest(key, f"id {spelling}".encode(errors="replace"), "sha256")
    if leaf.kind == "number":
        least: int = 10 ** (_DIGITS - 1)
        return str(least + int.from_bytes(digest) % (9 * least))
    return f"<{mention.attribute.upper()}_{digest.hex()[:16]}>"
