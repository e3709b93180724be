"""The recognizers of the built-in detector."""

from pri_engine.detect.recognizers.addresses import AddressRecognizer
from pri_engine.detect.recognizers.ages import AgeRecognizer
from pri_engine.detect.recognizers.base import Recognizer
from pri_engine.detect.recognizers.chinese_places import ChinesePlaceRecognizer
from pri_engine.detect.recognizers.coordinates import CoordinatesRecognizer
from pri_engine.detect.recognizers.credentials import CredentialRecognizer
from pri_engine.detect.recognizers.dates import BirthDateRecognizer
from pri_engine.detect.recognizers.formats import FORMATS
from pri_engine.detect.recognizers.identifiers import IdentifierRecognizer
from pri_engine.detect.recognizers.names import NameRecognizer
from pri_engine.detect.recognizers.network import EmailRecognizer, IpAddressRecognizer
from pri_engine.detect.recognizers.regions import RegionRecognizer
from pri_engine.detect.recognizers.traits import TRAITS, HealthRecognizer, TraitRecognizer


def built_in_recognizers() -> list[Recognizer]:
    return [
        AddressRecognizer(),
        NameRecognizer(),
        RegionRecognizer(),
        ChinesePlaceRecognizer(),
        CoordinatesRecognizer(),
        BirthDateRecognizer(),
        AgeRecognizer(),
        EmailRecognizer(),
        IpAddressRecognizer(),
        CredentialRecognizer(),
        *map(IdentifierRecognizer, FORMATS),
        HealthRecognizer(),
        *(TraitRecognizer(attribute) for attribute in TRAITS if attribute != "health"),
    ]
