import json
import pickle
import sys

import pytest

from pri_engine import Engine, Finding, InputError, load_policy
from pri_engine.detect.base import BUILT_IN, DetectorWarning
from pri_engine.detect.presidio import PresidioDetector, presidio_recognizer

RECOGNIZERS = r"""
recognizers:
  - name: Wards
    supported_language: en
    supported_entity: WARD
    patterns: [{name: ward, regex: 'ONC-\d{3}', score: 0.2}]
    context: [bed]
"""
TEXT = "The bed is in ONC-204."


@pytest.fixture
def yaml_file(tmp_path):
    def write(content=RECOGNIZERS, name="presidio.yaml"):
        (tmp_path / name).write_text(content)
        return tmp_path / name

    return write


def analyzer(entity, regex=r"ONC-\d{3}"):
    from presidio_analyzer import AnalyzerEngine, Pattern, PatternRecognizer, RecognizerRegistry

    from pri_engine.detect.presidio.analyzer import tokenizing_engine

    recognizer = PatternRecognizer(entity, patterns=[Pattern("own", regex, 0.8)])
    return AnalyzerEngine(RecognizerRegistry([recognizer]), tokenizing_engine(["en"]))


def engine(*detectors, policy="gdpr"):
    return Engine(load_policy(policy), detectors=detectors)


def test_a_companys_recognizer_feeds_the_score_beside_the_built_in_detector():
    scoring = engine(PresidioDetector(analyzer("WARD"), entities={"WARD": "health"}))
    score = scoring.score("Mail maya@example.org about ONC-204.")
    assert [(f.attribute, f.detector) for f in score.findings] == [
        ("email", BUILT_IN),
        ("health", "presidio"),
    ]
    assert (score.detectors, score.pri) == ([BUILT_IN, "presidio"], 0.8)
    assert pickle.loads(pickle.dumps(scoring)).score(TEXT) == scoring.score(TEXT)


@pytest.mark.parametrize(
    ("entity", "attribute"),
    [
        ("PERSON", "name"),
        ("US_SSN", "us_ssn"),
        ("IN_PAN", "tax_id"),
        ("EMPLOYEE_ID", "employee_id"),
    ],
)
def test_stock_types_and_a_policys_own_attributes_need_no_mapping(entity, attribute):
    scoring = engine(PresidioDetector(analyzer(entity)), policy="examples/policy/acme.yaml")
    assert scoring.score(TEXT).attributes == [attribute]


def test_a_type_that_maps_to_nothing_is_named():
    with pytest.warns(DetectorWarning, match="not scored: WARD"):
        assert engine(PresidioDetector(analyzer("WARD"))).score(TEXT).attributes == []
    with pytest.raises(InputError, match="'helth', which the policy does not define"):
        engine(PresidioDetector(analyzer("WARD"), {"WARD": "helth"})).score(TEXT)


def test_a_pattern_that_times_out_fails_its_record(monkeypatch):
    monkeypatch.setattr("presidio_analyzer.pattern_recognizer.REGEX_TIMEOUT_SECONDS", 0.05)
    scoring = engine(PresidioDetector(analyzer("PERSON", r"(a|aa)+$")))
    slow, quick = scoring.score_many(["a" * 60 + "!", "b"])
    assert ("took too long" in slow.error, quick.pri) == (True, 0)


def test_an_analyzer_without_its_wrapper_is_refused():
    with pytest.raises(InputError, match=r"PresidioDetector\(analyzer\)"):
        engine(analyzer("PERSON"))


@pytest.mark.parametrize(("field", "end"), [("text", 99), ("other", 2)])
def test_a_finding_outside_the_record_is_an_error(field, end):
    class Careless:
        name = "careless"

        def detect(self, batch):
            place = {"field": field, "start": 0, "end": end}
            return [[Finding(attribute="name", confidence=1, detector=self.name, **place)]]

    (score,) = engine(Careless()).score_many([TEXT])
    assert "careless detector gave a span that is not in the record" in score.error


def test_yaml_gives_the_same_scores_in_workers_and_its_context_words_count(
    cli, yaml_file, tmp_path
):
    data = tmp_path / "data.jsonl"
    data.write_text("".join(json.dumps({"text": text}) + "\n" for text in (TEXT, "See ONC-204.")))
    command = ["score", data, "--presidio", yaml_file(), "--presidio-entity", "WARD=health"]
    alone, spread = cli(*command), cli(*command, "--workers", 2)
    assert [json.loads(line)["attributes"] for line in alone.out.splitlines()] == [["health"], []]
    assert (spread.out, f"{BUILT_IN}, presidio" in spread.err) == (alone.out, True)
    assert "warning: these Presidio entity types" in cli(*command[:4]).err


def test_an_analyzer_file_with_stock_recognizers_opens_no_connection(yaml_file, monkeypatch):
    monkeypatch.setattr("socket.getaddrinfo", lambda *_, **__: sys.exit("used the network"))
    file = yaml_file(
        "supported_languages: [en]\ndefault_score_threshold: 0.4\nrecognizer_registry:\n"
        "  recognizers: [{name: EmailRecognizer, type: predefined}]\n"
    )
    ((finding,),) = PresidioDetector.from_yaml(file).detect([{"text": "To maya@example.org"}])
    assert (finding.attribute, finding.start) == ("email", 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("recognizers:\n  - name: [", "presidio.yaml:2: is not valid YAML"),
        ("", "is not a Presidio file"),
        ("extends: gdpr", "is not a Presidio file"),
        ("recognizers: []", "must list at least one"),
        (RECOGNIZERS.replace("ONC-", "ONC-("), "Presidio cannot use this"),
        ("supported_languages: [de]" + RECOGNIZERS, "no recognizer"),
        (
            "nlp_engine_name: spacy\nmodels: [{lang_code: en, model_name: xx_core_none_sm}]",
            "python -m spacy download xx_core_none_sm",
        ),
    ],
)
def test_a_faulty_file_is_refused_and_never_replaced_by_defaults(cli, yaml_file, content, message):
    ran = cli("explain", TEXT, "--presidio", yaml_file(content))
    assert (ran.code, message in ran.err) == (2, True), ran.err


def test_our_recognizer_works_in_a_users_analyzer():
    theirs = analyzer("WARD")
    theirs.registry.add_recognizer(presidio_recognizer())
    text = "Maya Okafor has asthma and is in ONC-204."
    found = {r.entity_type: text[r.start : r.end] for r in theirs.analyze(text, language="en")}
    assert found == {"NAME": "Maya Okafor", "HEALTH": "asthma", "WARD": "ONC-204"}
    (result,) = theirs.analyze(text, language="en", entities=["HEALTH"])
    assert text[result.start : result.end] == "asthma"
