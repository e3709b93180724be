import asyncio
import json
import re
from itertools import pairwise

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from pri_engine import Guard, InputError
from pri_engine.request import select
from pri_engine.request.purge import purge

MAYA = {
    "name": "Maya R. Okafor",
    "email": "maya.okafor@example.org",
    "phone": "+1 312 555 0172",
    "date_of_birth": "1984-03-12",
    "street_address": "4821 Larkmoor Drive",
    "credit_card": "4539 1488 0343 6467",
    "passport": "X4410982",
    "credential": "#tiger lily!",
    "health": "lupus",
    "region": "Chicago",
}
OTHERS = ["José van der Müller", "Anna Kowalska", "张伟", "김민준", "Mark Price", "Robert Hale Jr."]
THEIRS = [
    *("Maya Okafor", "MAYA OKAFOR", "Okafor, Maya", "Maya Ruth Okafor", "Maya\nOkafor"),
    *("Maya%20Okafor", "Ma\u200bya Ｏｋａｆｏｒ", "mayaokafor", "maya.okafor&#64;example.org"),
    *("maya.okafor [at] example [dot] org", "maya.okafor+shop@example.org"),
    *("(312) 555-0172", "+1 312 555 0172", "001 312.555.0172", "3 1 2 5 5 5 0 1 7 2"),
    *("12 March 1984", "March 12th, 1984", "12th of March 1984", "1984年3月12日", "03/12/84"),
    *("4821 Larkmoor Dr", "4539148803436467", "4539-1488-0343-6467", "x 4410982", "#tiger lily!"),
    *("Jose van der Mueller", "JosÃ© van der MÃ¼ller", "Jos\\u00e9 van der M\\u00fcller"),
    *("Anny Kowalskiej", "張偉", "김민준", "Mark Price", "Robert Hale Jr"),
    *("three one two five five five, oh one seven two", "12 de marzo de 1984"),
    *("twelfth of March 1984", "maya\\.okafor@example\\.org", "Annie Kowalskiej"),
]  # fmt: skip
NOT_THEIRS = [
    *("Ben Okafor", "Maya Lindqvist", "Maya", "Ben Okafor, Maya Lindqvist", "Robert Hale Sr"),
    *("ben.okafor@example.org", "+39 312 555 0172", "312 555 0173", "931255501729"),
    *("12 March 1985", "4823 Larkmoor Drive", "the mark price", "lupus in Chicago", "张三"),
]
MARKED_UP = {
    "**Maya** **Okafor**": "**#** **#**",
    "_Maya_ `Okafor`": "_#_ `#`",
    '<b>Maya</b> <i class="a b">Okafor</i>': '<b>#</b> <i class="a b">#</i>',
    "<span>Maya</span><span>Okafor</span>": "<span>#</span><span>#</span>",
    "[Maya](https://a.test/1) Okafor": "[#](https://a.test/1) #",
    "Ring **312 555** 0172": "Ring **#** #",
    "| 7 | Maya" + " " * 50 + "| Okafor | open |": "| 7 | #" + " " * 50 + "| # | open |",
    "<tr><td>Okafor</td>\n<td>Maya</td></tr>": "<tr><td>#</td>\n<td>#</td></tr>",
    "7,Maya,Okafor,open": "7,#,#,open",
    '["Maya", "Okafor"]': '["#", "#"]',
    '{"last": "Okafor", "id": 7, "first": "Maya"}': '{"last": "#", "id": 7, "first": "#"}',
    "- **First name:** Maya\n- **Surname:** Okafor": "- **First name:** #\n- **Surname:** #",
    "| Vorname | Maya |\n| Name | Okafor |": "| Vorname | # |\n| Name | # |",
    "<first>Maya</first><id>7</id><last>Okafor</last>": "<first>#</first><id>7</id><last>#</last>",
    "| Ben | Okafor |\n| Maya | Lin |": "| Ben | Okafor |\n| Maya | Lin |",
}


def write_request(path, people, **more):
    request = {"reference": "DSR-1", "law": "gdpr", "received": "2026-01-31", "people": people}
    path.write_text(yaml.safe_dump(request | more, allow_unicode=True), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def guard(tmp_path_factory):
    people = [MAYA, *({"name": name} for name in OTHERS)]
    return Guard([write_request(tmp_path_factory.mktemp("guard") / "request.yaml", people)])


@pytest.mark.parametrize("spelling", THEIRS)
def test_their_values_are_masked_in_any_spelling(guard, spelling):
    assert guard.filter(f"It is {spelling}, I think.") == "It is [removed], I think."


@pytest.mark.parametrize("text", NOT_THEIRS)
def test_everyone_elses_are_left_alone(guard, text):
    assert guard.filter(f"It is {text}, I think.") == f"It is {text}, I think."


@pytest.mark.parametrize(
    ("reply", "masked"),
    [
        ("客户张伟要求退款。", "客户[removed]要求退款。"),
        ("Card 4539 1488 0343 6467 123", "Card [removed] 123"),
        ("Ask Okafor, Maya about it.", "Ask [removed] about it."),
        ("", ""),
    ],
)
def test_a_value_is_masked_where_it_runs_into_its_neighbours(guard, reply, masked):
    assert guard.filter(reply) == masked


@pytest.mark.parametrize(("reply", "masked"), MARKED_UP.items())
def test_a_value_is_masked_through_markup_which_stays(guard, reply, masked):
    assert guard.filter(reply) == masked.replace("#", "[removed]")


def test_a_long_list_of_forms_streams_as_it_filters(guard):
    people = ["Ben Okafor", "Maya Lin", "Maya Okafor", "Tom Reyes", "Eve Adler"] * 4
    reply = "".join("first name: {}\nlast name: {}\n".format(*one.split()) for one in people)
    assert "".join(guard.stream(re.findall(r"(?s).{1,5}", reply))) == guard.filter(reply)
    assert guard.filter(reply).count("[removed]") == 8


@pytest.mark.parametrize("spelling", [*THEIRS, *NOT_THEIRS, *MARKED_UP])
def test_a_stream_gives_the_same_text_at_every_cut(guard, spelling):
    reply = f"Ask {spelling} or me."
    for cut in range(len(reply) + 1):
        assert "".join(guard.stream([reply[:cut], reply[cut:]])) == guard.filter(reply)


FRAGMENTS = st.one_of(
    st.sampled_from([*THEIRS, *NOT_THEIRS, *MARKED_UP]),
    st.sampled_from(sorted({word for text in THEIRS for word in re.split(r"(\W)", text)})),
    st.sampled_from(
        [
            'MÃ¼ller"',
            "Sr.",
            "ext. 4",
            "x",
            "7",
            "the",
            "=\r\n",
            "\\n",
            "是",
            "\u0301",
            "so on " * 40,
        ]
    ),
)
GLUE = st.sampled_from([" ", " ", " ", "", ", ", ". ", "-", " - ", "\n", '"', " (", " + ", "。"])


@settings(max_examples=100)
@given(st.lists(st.tuples(FRAGMENTS, GLUE), max_size=8), st.lists(st.integers(0, 200)))
def test_a_stream_gives_the_same_text_however_it_is_cut(guard, parts, cuts):
    reply = "".join(text + glue for text, glue in parts)
    chunks = [reply[start:end] for start, end in pairwise([0, *sorted(cuts), None])]
    assert "".join(guard.stream(chunks)) == "".join(guard.stream(reply)) == guard.filter(reply)


def test_a_stream_holds_back_only_what_may_become_a_value(guard):
    chunks = [
        "Hello there. ",
        "I asked Maya ",
        None,
        "Lindqvist and Maya Ok",
        "afor today. ",
        "Bye",
    ]
    assert list(guard.stream(chunks)) == [
        "Hello there. ",
        "I asked ",
        "Maya Lindqvist and ",
        "[removed] today. ",
        "Bye",
    ]
    assert next(guard.stream(["您的订单已经发出", "，谢谢。"])) == "您的订单已经发"


def test_a_long_unbroken_text_is_not_held_back_to_its_end(guard):
    reply = "QUJD" * 200 + "/maya.okafor%40example.org/" + "QUJD" * 200
    parts = list(guard.stream(reply))
    assert "".join(parts) == guard.filter(reply) != reply
    assert max(map(len, parts)) < 300


def test_an_asynchronous_stream_is_filtered_too(guard):
    async def chunks():
        for chunk in ("Hello Maya Ok", "afor"):
            yield chunk

    async def collect():
        return [part async for part in guard.astream(chunks())]

    assert asyncio.run(collect()) == ["Hello ", "[removed]"]


@pytest.fixture
def case(tmp_path):
    texts = [
        "Agent Tom Reyes helped Maya Okafor, whose IBAN is DE89370400440532013000. She has lupus.",
        "Agent Tom Reyes helped Luca Conti, whose SSN is 536-22-1487.",
    ]
    rows = [{"text": texts[0], "notes": "Her passport is X4410982."}, {"text": texts[1]}]
    (tmp_path / "corpus.jsonl").write_text("\n".join(map(json.dumps, rows)))
    request = write_request(tmp_path / "request.yaml", [{"name": "Maya Okafor"}])
    select(tmp_path / "corpus.jsonl", request, tmp_path / "case")
    request.unlink()
    return tmp_path / "case"


def test_a_case_folder_brings_what_only_their_records_hold(case):
    reply = "Maya Okafor, DE89 3704 0044 0532 0130 00, X4410982; Tom Reyes, 536-22-1487, lupus"
    assert Guard(case, mask="…").filter(reply) == "…, …, …; Tom Reyes, 536-22-1487, lupus"


def test_records_under_a_legal_hold_bring_their_values_too(tmp_path):
    (tmp_path / "corpus.jsonl").write_text('{"text": "Maya Okafor has the SSN 536-22-1487."}')
    holds = [{"exemption": "Art. 17(3)(b)"}]
    request = write_request(tmp_path / "request.yaml", [{"name": "Maya Okafor"}], holds=holds)
    select(tmp_path / "corpus.jsonl", request, tmp_path / "case")
    assert Guard([tmp_path / "case"]).filter("It is 536 22 1487.") == "It is [removed]."


def test_a_case_whose_records_were_deleted_says_so(case):
    (case / "forget.jsonl").unlink()
    with pytest.warns(UserWarning, match="only its request's values"):
        assert Guard([case]).filter("Maya Okafor, X4410982") == "[removed], X4410982"


def test_a_batch_is_guarded_before_and_after_its_purge(tmp_path):
    texts = [
        "Agent Tom Reyes helped **Maya** **Okafor**, whose IBAN is DE89370400440532013000.",
        "Agent Tom Reyes helped Luca Conti, whose SSN is 536-22-1487.",
        "Agent Tom Reyes helped Eve Adler.",
    ]
    corpus, case, key = (tmp_path / name for name in ("corpus.jsonl", "case", "key"))
    corpus.write_text("\n".join(json.dumps({"text": text}) for text in texts))
    requests = [
        write_request(tmp_path / f"{at}.yaml", [{"name": name}], reference=f"DSR-{at}")
        for at, name in enumerate(["Maya Okafor", "Luca Conti"])
    ]
    select(corpus, requests, case)
    reply = "Maya Okafor; DE89370400440532013000; Luca Conti; 536-22-1487; Tom Reyes; Eve Adler"
    masked = "…; …; …; …; Tom Reyes; Eve Adler"
    assert Guard(case, mask="…").filter(reply) == masked

    key.write_text("a long secret that only we know")
    purge(case, key)
    assert Guard(case, mask="…", key_file=key).filter(reply) == masked
    with pytest.raises(InputError, match="give its key"):
        Guard(case)
    with pytest.raises(InputError, match="wrong key"):
        Guard(case, key_file=corpus)
    purge(case, key, final=True, reason="Retrained.")
    with pytest.raises(InputError, match="sealed copy is gone"):
        Guard(case, key_file=key)


def test_a_guard_that_would_mask_nothing_is_refused(tmp_path):
    for cases in ([], [tmp_path], [tmp_path / "missing.yaml"]):
        with pytest.raises(InputError):
            Guard(cases)
