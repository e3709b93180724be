"""Rules for the attributes that have a format. The tagger finds the rest.

A recognizer is a function from a Passage to hits in its normalised text, which may overlap. Each
sees every text, so it starts with a cheap test of whether there can be anything to find.
"""

from collections.abc import Callable, Iterable

from pri_engine.detect.base import Hit
from pri_engine.detect.passage import Passage
from pri_engine.detect.recognizers.addresses import find_addresses
from pri_engine.detect.recognizers.chinese_addresses import find_chinese_addresses
from pri_engine.detect.recognizers.coordinates import find_coordinates
from pri_engine.detect.recognizers.credentials import find_credentials
from pri_engine.detect.recognizers.dates import find_birth_dates
from pri_engine.detect.recognizers.handles import find_handles
from pri_engine.detect.recognizers.identifiers import find_identifiers
from pri_engine.detect.recognizers.national_numbers import find_national_numbers
from pri_engine.detect.recognizers.network import find_emails, find_ip_addresses

RECOGNIZERS: dict[Callable[[Passage], Iterable[Hit]], str] = {
    find_addresses: "address",
    find_chinese_addresses: "address",
    find_coordinates: "coordinates",
    find_birth_dates: "birth_date",
    find_emails: "email",
    find_ip_addresses: "ip_address",
    find_credentials: "credential",
    find_handles: "handle",
    find_national_numbers: "number_format",
    find_identifiers: "number_format",
}
"""Each with the name that its findings carry, unless they name one of Presidio's or stdnum's."""
