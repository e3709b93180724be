import json
import unicodedata
from urllib.parse import quote

from hypothesis import given, settings
from hypothesis import strategies as st

from pri_engine.request import select

PERSON = {
    "name": "José Müller",
    "email": "kite.7x@example.org",
    "phone": "+49 30 12345678",
    "bank_account": "DE89 3704 0044 0532 0130 00",
    "street_address": "14 Larkmoor Drive",
}
SPELLINGS = st.sampled_from(
    [
        str.upper,
        str.lower,
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace(" ", "-"),
        lambda text: "\u200b".join(text),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)}),
    ]
)
ENCODINGS = st.sampled_from(
    [
        str,
        quote,
        json.dumps,
        lambda text: "".join(f"&#{ord(letter)};" for letter in text),
        lambda text: text.encode().decode("latin-1"),
    ]
)
FRAMES = st.sampled_from(["{}", "Ask {} today.", "({})", "a;{};b", "联系{}谢谢", "<td>{}</td>"])
LINES = st.sampled_from(
    [
        *(json.dumps({"text": f"About {value}, on 312-555-0100."}) for value in PERSON.values()),
        '{"text": "Herr Müller called."}',
        '{"text":"Call 312-555-0100", "n": 1.10}',
        '{"text": "Hello."}',
        '{"text": "cut',
    ]
)


@settings(max_examples=300)
@given(st.sampled_from(list(PERSON)), SPELLINGS, ENCODINGS, FRAMES)
def test_respelling_a_value_never_moves_its_record_to_retain(
    verdict, attribute, respell, encode, frame
):
    text = frame.format(encode(respell(PERSON[attribute])))
    assert verdict(text, {attribute: [PERSON[attribute]]}) != "retain"


@settings(max_examples=25)
@given(st.lists(LINES, min_size=1, max_size=8), st.booleans())
def test_every_record_lands_in_exactly_one_file(tmp_path_factory, lines, hold):
    folder = tmp_path_factory.mktemp("case")
    holds = [{"exemption": "Art. 17(3)(b)", "attributes": "bank_account"}] * hold
    request = {"reference": "A", "law": "gdpr", "received": "2026-01-31", "holds": holds}
    (folder / "r.yaml").write_text(json.dumps(request | {"people": [PERSON]}))
    (folder / "data.jsonl").write_text("".join(f"{line}\n" for line in lines))
    select(folder / "data.jsonl", folder / "r.yaml", folder)
    rows = {
        pile: [json.loads(line) for line in (folder / f"{pile}.jsonl").read_text().splitlines()]
        for pile in ("forget", "retain", "review", "held")
    }
    ids = sorted(int(row["id"]) for pile in rows.values() for row in pile)
    assert ids == list(range(1, len(lines) + 1))
    unreadable = [row for row in rows["review"] if "unreadable" in row]
    gone = {row["id"] for row in rows["forget"] + rows["held"] + unreadable}
    kept = [line for id, line in enumerate(lines, 1) if str(id) not in gone]
    assert (folder / "corpus.jsonl").read_text().splitlines() == kept
