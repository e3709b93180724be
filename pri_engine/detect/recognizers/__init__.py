"""Rules for the attributes that have a format. The tagger finds the rest."""

from pri_engine.detect.recognizers.addresses import AddressRecognizer
from pri_engine.detect.recognizers.base import Recognizer
from pri_engine.detect.recognizers.chinese_addresses import ChineseAddressRecognizer
from pri_engine.detect.recognizers.coordinates import CoordinatesRecognizer
from pri_engine.detect.recognizers.credentials import CredentialRecognizer
from pri_engine.detect.recognizers.dates import BirthDateRecognizer
from pri_engine.detect.recognizers.formats import FORMATTED
from pri_engine.detect.recognizers.handles import HandleRecognizer
from pri_engine.detect.recognizers.identifiers import IdentifierRecognizer
from pri_engine.detect.recognizers.national_numbers import NationalNumberRecognizer
from pri_engine.detect.recognizers.network import EmailRecognizer, IpAddressRecognizer


def built_in_recognizers() -> list[Recognizer]:
    return [
        AddressRecognizer(),
        ChineseAddressRecognizer(),
        CoordinatesRecognizer(),
        BirthDateRecognizer(),
        EmailRecognizer(),
        IpAddressRecognizer(),
        CredentialRecognizer(),
        HandleRecognizer(),
        NationalNumberRecognizer(),
        *map(IdentifierRecognizer, FORMATTED),
    ]
