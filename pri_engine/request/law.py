"""The laws, and the rights that each gives. It imports nothing heavy, so commands can list them."""

from typing import Literal, get_args

Law = Literal["gdpr", "ccpa", "pipl"]
RequestType = Literal["erasure", "access"]
Right = Literal[RequestType, "correction", "restriction", "portability", "objection", "other"]
"""A search serves erasure and access. The others are work to do by hand."""

LAWS: tuple[Law, ...] = get_args(Law)
RIGHTS: tuple[Right, ...] = get_args(Right)

_CODE = "Cal. Civ. Code §1798"
CITATIONS: dict[Right, dict[Law, str]] = {
    "erasure": {"gdpr": "GDPR Art. 17", "ccpa": f"{_CODE}.105", "pipl": "PIPL Arts. 47 and 50"},
    "access": {"gdpr": "GDPR Art. 15", "ccpa": f"{_CODE}.110", "pipl": "PIPL Art. 45"},
    "correction": {"gdpr": "GDPR Art. 16", "ccpa": f"{_CODE}.106", "pipl": "PIPL Art. 46"},
    "restriction": {"gdpr": "GDPR Art. 18", "ccpa": f"{_CODE}.121", "pipl": "PIPL Art. 44"},
    "portability": {"gdpr": "GDPR Art. 20", "ccpa": f"{_CODE}.130", "pipl": "PIPL Art. 45"},
    "objection": {"gdpr": "GDPR Art. 21", "ccpa": f"{_CODE}.120", "pipl": "PIPL Art. 44"},
    "other": {"gdpr": "GDPR", "ccpa": "CCPA", "pipl": "PIPL"},
}
