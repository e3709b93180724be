import logging
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pri_engine.detect.builtin import BuiltInDetector
from pri_engine.detect.lexicon import TOKEN
from tests.engine.detect.marked_cases import TAUGHT, read_cases

RECORDS = [case.fields for case in read_cases() + TAUGHT]
PIECES = sorted({p for fields in RECORDS for text in fields.values() for p in TOKEN.split(text)})
PHRASES = sorted(
    {
        " ".join(words[start : start + 3])
        for words in (text.split(" ") for fields in RECORDS for text in fields.values())
        for start in range(len(words))
    }
)
SHUFFLED = st.lists(st.sampled_from(PHRASES), max_size=6).map(" ".join)
GLUED = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join)


@pytest.fixture(scope="module")
def detector():
    return BuiltInDetector()


@settings(max_examples=150)
@given(text=SHUFFLED)
def test_a_record_has_the_same_findings_alone_as_beside_others(detector, text):
    assert detector.detect([*RECORDS[:3], {"text": text}])[-1:] == detector.detect([{"text": text}])


@settings(max_examples=400)
@given(fields=st.dictionaries(st.sampled_from(["text", "ssn", "a.name"]), SHUFFLED | GLUED))
def test_any_text_gives_ordered_spans_inside_their_field(detector, fields):
    (findings,) = detector.detect([fields])
    reach = dict.fromkeys(fields, 0)
    for finding in findings:
        assert reach[finding.field] <= finding.start < finding.end <= len(fields[finding.field])
        reach[finding.field] = finding.end


def test_nothing_of_the_text_is_logged(detector, caplog):
    with caplog.at_level(logging.DEBUG):
        (findings,) = detector.detect([{"text": "Maya Okafor's SSN is 536-22-1487"}])
    assert len(findings) == 2
    assert "Okafor" not in caplog.text
    assert "1487" not in caplog.text


def test_scanning_loads_no_model_library_and_opens_no_connection():
    program = """
import sys
NETWORK = ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto")
sys.addaudithook(lambda event, _: event in NETWORK and sys.exit("used the network"))
from pri_engine.detect import Scanner
(findings,) = Scanner().scan([{"text": "Maya Okafor, maya@example.org"}])
assert [finding.recognizer for finding in findings] == ["tagger", "presidio:EmailRecognizer"]
assert {"spacy", "torch", "transformers"}.isdisjoint(sys.modules)
assert not any("presidio_analyzer" in name for name in sys.modules), "a later import is not whole"
"""
    subprocess.run([sys.executable, "-c", program], check=True)
