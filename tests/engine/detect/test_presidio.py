import logging
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pri_engine.detect.lexicon import TOKEN
from pri_engine.detect.presidio import PlainPresidioDetector, PresidioDetector, analyzer_engine
from tests.engine.detect.marked_cases import read_cases

RECORDS = [case.fields for case in read_cases()]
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
def fast():
    return PresidioDetector()


@pytest.fixture(scope="module")
def plain():
    return PlainPresidioDetector()


def test_the_fast_path_finds_exactly_what_the_analyzer_engine_finds(fast, plain):
    assert fast.detect(RECORDS) == plain.detect(RECORDS)


@settings(max_examples=150)
@given(question=SHUFFLED, answer=SHUFFLED)
def test_the_paths_agree_on_shuffled_phrases(fast, plain, question, answer):
    batch = [{"question": question, "answer": answer}]
    assert fast.detect(batch) == plain.detect(batch)


@settings(max_examples=400)
@given(fields=st.dictionaries(st.sampled_from(["text", "ssn", "a.name"]), SHUFFLED | GLUED))
def test_any_text_gives_ordered_spans_inside_their_field(fast, fields):
    (findings,) = fast.detect([fields])
    reach = dict.fromkeys(fields, 0)
    for finding in findings:
        assert reach[finding.field] <= finding.start < finding.end <= len(fields[finding.field])
        reach[finding.field] = finding.end


def test_the_recognizers_are_presidios_own_kind_and_answer_for_one_entity():
    from presidio_analyzer import EntityRecognizer

    analyzer = analyzer_engine()
    assert all(isinstance(r, EntityRecognizer) for r in analyzer.registry.recognizers)
    text = "Maya Okafor has asthma."
    (result,) = analyzer.analyze(text, language="en", entities=["HEALTH"])
    assert text[result.start : result.end] == "asthma"


def test_nothing_of_the_text_is_logged(fast, caplog):
    with caplog.at_level(logging.DEBUG):
        (findings,) = fast.detect([{"text": "Maya Okafor's SSN is 536-22-1487"}])
    assert len(findings) == 2
    assert "Okafor" not in caplog.text
    assert "1487" not in caplog.text


def test_scanning_loads_no_model_library_and_opens_no_connection():
    program = """
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and sys.exit("used the network"))
from pri_engine.detect import Scanner
assert not any(name.startswith("presidio") for name in sys.modules)
assert len(Scanner().scan([{"text": "Maya Okafor, maya@example.org"}])[0]) == 2
assert {"spacy", "torch", "transformers", "tldextract"}.isdisjoint(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
