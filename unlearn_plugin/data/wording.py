"""Small pieces of English that checks and reports share."""


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """Never rounds a share up to all, or down to none."""
    return f"{share if share in (0, 1) else min(max(share, 0.01), 0.99):.0%}"


def attribute_title(attribute: str) -> str:
    titles = {
        "us_ssn": "US SSN",
        "ip_address": "IP address",
        "whole_answer": "the record's wording",
    }
    return titles.get(attribute) or attribute.replace("_", " ").replace(" id", " ID")
