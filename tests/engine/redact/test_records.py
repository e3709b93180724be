"""What becomes of one record."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pri_engine import Engine, Finding, ScanError, load_policy
from pri_engine.records.reader import PlacedRow
from pri_engine.records.rows import Row
from pri_engine.redact.rows import Redactor
from pri_engine.scoring.scan.batches import ScanJob, score_batch


class Marked:
    """Finds the first of each value in each record, so that the rest is redaction's to find."""

    name = "marked"

    def __init__(self, *values):
        self.values = values

    def detect(self, batch):
        return [self.findings(fields) for fields in batch]

    def findings(self, fields):
        if "unscannable" in str(fields):
            return ScanError("it failed")
        found = []
        for attribute, value in self.values:
            for field, text in fields.items():
                if (at := text.find(value)) >= 0:
                    span = {"field": field, "start": at, "end": at + len(value)}
                    found.append(Finding(attribute=attribute, confidence=1, detector="m", **span))
                    break
        return found


@pytest.fixture(scope="module")
def marked():
    """Redacts a row with only these values detected."""
    policy, detector = load_policy("gdpr"), Marked()
    engine = Engine(policy)
    engine._scanner._detectors = [detector]

    def run(row, *values, method=None):
        detector.values = values
        job = ScanJob(engine, every_field=True, then=Redactor(policy, method, b"key"))
        line = row if isinstance(row, str) else json.dumps(row)
        edited = score_batch(job, [PlacedRow(1, "f", Row(1, line))]).results[0].edited
        return json.loads(edited) if edited and not isinstance(row, str) else edited

    return run


def chat(*turns):
    roles = ("user", "assistant") * len(turns)
    return {"messages": [{"role": r, "content": t} for r, t in zip(roles, turns, strict=False)]}


def call(arguments):
    function = {"name": "find_customer", "arguments": arguments}
    return {"role": "assistant", "tool_calls": [{"id": "c1", "function": function}]}


MAYA = ("name", "Maya Okafor")


@pytest.mark.parametrize(
    ("value", "again", "redacted"),
    [
        (MAYA, "OKAFOR, Maya", "<NAME_1>"),
        (MAYA, "Maya! hi maya. Ms. Okafor's", "<NAME_1>! hi <NAME_1>. Ms. <NAME_1>'s"),
        (MAYA, "/u/mayaokafor?q=Maya%20Okafor", "/u/<NAME_1>?q=<NAME_1>"),
        (("name", "Jürgen Müller"), "Juergen Mueller", "<NAME_1>"),
        (("name", "王小明"), "小明您好", "<NAME_1>您好"),
        (("name", "Rose Adler"), "a rose, Rose, /home/rose", "a rose, <NAME_1>, /home/<NAME_1>"),
        (("name", "Will Adler"), "Will you ask Will? I will.", "Will you ask <NAME_1>? I will."),
        (("email", "mo@example.org"), "mo [at] example [dot] org", "<EMAIL_1>"),
        (("phone", "+1 312 555 0172"), "(312) 555-0172", "<PHONE_1>"),
        (("credit_card", "4539148803436467"), "4539 1488 0343 6467", "<CREDIT_CARD_1>"),
        (("date_of_birth", "1984-03-12"), "March 12th, 1984", "<DATE_OF_BIRTH_1>"),
        (("street_address", "4821 Larkmoor Drive"), "4821 Larkmoor Dr", "<STREET_ADDRESS_1>"),
        (("health", "lupus"), "Lupus", "<HEALTH_1>"),
        (("credential", "4821"), "4821, not 48210", "<CREDENTIAL_1>, not 48210"),
        (("age", "42"), "42 parcels", "42 parcels"),
        (("region", "Reading"), "keep reading", "keep reading"),
    ],
)  # fmt: skip
def test_a_value_is_replaced_wherever_else_it_stands(marked, value, again, redacted):
    row = marked(chat(f"It is {value[1]}.", again) | {"meta": {"notes": [again]}}, value)
    assert row["messages"][1]["content"] == row["meta"]["notes"][0] == redacted


def test_each_person_has_one_label_and_a_shared_surname_has_its_own(marked):
    names = ["Maya Okafor", "Ben Okafor", "Okafor, Ben", "M. Okafor", "Okafor!"]
    row = marked({"text": "; ".join(names)}, *(("name", name) for name in names))
    assert row["text"] == "<NAME_1>; <NAME_2>; <NAME_2>; <NAME_1>; <NAME_3>"


def test_values_side_by_side_stay_apart(marked):
    text, labels = "Maya Okafor maya.okafor@mail.test", "<NAME_1> <EMAIL_1>"
    assert marked(chat(text, text + "!"), MAYA, ("email", "maya.okafor@mail.test")) == (
        chat(labels, labels + "!")
    )
    row = marked(
        chat("Maya Okafor", "Ben Okafor, Maya Lin"),
        MAYA,
        ("name", "Ben Okafor"),
        ("name", "Maya Lin"),
    )
    assert row == chat("<NAME_1>", "<NAME_2>, <NAME_3>")


def test_a_name_that_was_found_in_part_gets_one_label(marked):
    row = marked(
        chat("Dear Maya Okafor", "Maya  Okafor"), ("name", "Maya"), ("name", "Maya  Okafor")
    )
    assert row == chat("Dear <NAME_1>", "<NAME_1>")


def test_a_label_from_an_earlier_run_is_not_used_again(marked):
    assert marked({"text": "<NAME_1> met Maya Okafor"}, MAYA)["text"] == "<NAME_1> met <NAME_2>"


def test_all_else_in_a_line_stays_letter_for_letter(marked):
    line = (
        '{ "n":1.50,"e":1e3, "text":"caf\\u00e9 \\ud83d\\ude00\\/ \\ud83d %s\\n\\"x\\"","z":null}'
    )
    assert marked(line % "Maya Okafor", MAYA) == line % "<NAME_1>"


@pytest.mark.parametrize("as_text", [True, False])
def test_a_tool_call_stays_valid_json(marked, as_text):
    def row(name, phone, age):
        arguments = {"note": f'a "b"\n{name}', "phone": phone, "age": age, name: True, "n": 7}
        first = chat(f"I am {name}.")["messages"]
        return {
            "id": 42,
            "messages": [*first, call(json.dumps(arguments) if as_text else arguments)],
        }

    values = MAYA, ("phone", "3125550172"), ("age", "42")
    assert marked(row("Maya Okafor", 3125550172, 42), *values) == row("<NAME_1>", None, None)


def test_a_finding_that_spans_json_syntax_takes_only_the_values(marked):
    row = {"messages": [call('{"lat": 41.8781, "lon": -87.6298}')]}
    assert marked(row, ("precise_location", '41.8781, "lon": -87.6298')) == {
        "messages": [call('{"lat": null, "lon": null}')]
    }


def test_a_finding_across_a_messages_parts_is_replaced_in_each(marked):
    def row(*texts):
        return chat([{"type": "text", "text": text} for text in texts])

    redacted = marked(row("I am Maya ", "Okafor, and 42."), MAYA, ("age", "42"))
    assert redacted == row("I am <NAME_1>", "<NAME_1>, and <AGE_1>.")


def test_keys_and_roles_are_not_taken_for_a_value_that_is_a_plain_word(marked):
    row = chat("It is password", "Is it user?") | {"password": True}
    assert marked(row, ("credential", "password"), ("online_handle", "user")) == (
        chat("It is <CREDENTIAL_1>", "Is it <ONLINE_HANDLE_1>?") | {"password": True}
    )


def test_masked_keys_stay_apart(marked):
    row = {"text": "a@example.org", "by": {"a@example.org": 1, "b@example.org": 2}}
    values = ("email", "a@example.org"), ("email", "b@example.org")
    assert marked(row, *values, method="mask") == {
        "text": "********",
        "by": {"<EMAIL_1>": 1, "<EMAIL_2>": 2},
    }


def test_a_record_on_which_a_detector_failed_is_left_out(marked):
    assert marked({"text": "unscannable"}) is False


NOISE = st.text(alphabet='"\\\n\t/{}[],: é😀\u2028', max_size=6)


@settings(max_examples=100)
@given(NOISE, NOISE, st.integers(0, 3), st.booleans(), st.booleans())
def test_json_inside_json_keeps_all_but_the_value(marked, before, after, depth, ascii, as_text):
    def row(value):
        inner = {"note": f"{before} {value} {after}"}
        for _ in range(depth):
            inner = {"body": json.dumps(inner, ensure_ascii=ascii)}
        return {"messages": [call(json.dumps(inner, ensure_ascii=ascii) if as_text else inner)]}

    assert marked(row("Maya Okafor"), MAYA) == row("<NAME_1>")


def test_one_person_has_one_surrogate_in_every_spelling(marked):
    text = "Maya Okafor|OKAFOR, Maya|Ms. Okafor|maya.okafor@mail.test"
    row = marked({"text": text}, MAYA, ("email", "maya.okafor@mail.test"), method="surrogate")
    given, family = row["text"].split("|")[0].split()
    assert {given, family}.isdisjoint({"Maya", "Okafor"})
    email = f"{given}.{family}@example.".lower()
    assert row["text"][:-3] == f"{given} {family}|{family.upper()}, {given}|Ms. {family}|{email}"


def test_two_values_never_share_a_surrogate(marked):
    ages = ["40", "41", "42", "43"]
    row = marked({"text": " ".join(ages)}, *(("age", age) for age in ages), method="surrogate")
    assert len(set(row["text"].split()) - set(ages)) == len(ages)
