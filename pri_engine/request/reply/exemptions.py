"""The provisions that let a record be kept, in words for a letter. No lawyer has checked them."""

import re

from pri_engine.request.model import Law

EXEMPTIONS: dict[Law, dict[str, str]] = {
    "gdpr": {
        "Art. 17(3)(a)": "for freedom of expression and information",
        "Art. 17(3)(b)": "to meet a legal obligation, or for a task in the public interest",
        "Art. 17(3)(c)": "for reasons of public health",
        "Art. 17(3)(d)": "for archiving in the public interest, research or statistics",
        "Art. 17(3)(e)": "to establish, exercise or defend legal claims",
    },
    "ccpa": {
        "§1798.105(d)(1)": "to complete a transaction or perform a contract",
        "§1798.105(d)(2)": "for security and integrity",
        "§1798.105(d)(3)": "to find and repair errors",
        "§1798.105(d)(4)": "for free speech, or another right provided by law",
        "§1798.105(d)(5)": "under the California Electronic Communications Privacy Act",
        "§1798.105(d)(6)": "for research to which you consented",
        "§1798.105(d)(7)": "for internal uses that you could reasonably expect",
        "§1798.105(d)(8)": "to meet a legal obligation",
    },
    "pipl": {"Art. 47": "as a retention period has not ended, or deletion is technically hard"},
}


def purpose_of(law: Law, exemption: str) -> str:
    """Empty for a provision that is not listed."""
    numbers = _numbers(exemption)
    return next((why for one, why in EXEMPTIONS[law].items() if _numbers(one) == numbers), "")


def _numbers(provision: str) -> list[str]:
    """The same for "Art. 17(3)(b)" and "Art. 17 Abs. 3 lit. b DSGVO"."""
    return re.findall(r"\d+|\b[a-z]\b", provision.lower())
