"""Findings are marked in the text as [owner attribute|text], so that no detector takes part.

R is the requester, O someone else, and U unclear.
"""

# ruff: noqa: E501
import json
import re

import pytest

from pri_engine.ownership import Ownership, owners_of
from pri_engine.records import to_record, with_other_fields
from pri_engine.records.scores import Finding

MAYA = [("name", "Maya Okafor"), ("email", "maya@example.org")]
MARK = re.compile(r"\[([ROU]) (\w+)\|(.*?)\]")
HELLO = "I'm [R name|Maya Okafor]. "


def chat(*turns, **more):
    roles = ("user", "assistant")
    messages = [
        turn if isinstance(turn, dict) else {"role": roles[n % 2], "content": turn}
        for n, turn in enumerate(turns)
    ]
    return {"messages": messages, **more}


def tool(result):
    return {"role": "tool", "content": json.dumps(result)}


def read(row):
    row = {"text": row} if isinstance(row, str) else row
    plain = json.loads(MARK.sub(r"\3", json.dumps(row, ensure_ascii=False)))
    findings, owners = [], ""
    for field, text in with_other_fields(to_record(row)).fields.items():
        for mark in MARK.finditer(text):
            start = len(MARK.sub(r"\3", text[: mark.start()]))
            where = {"field": field, "start": start, "end": start + len(mark[3])}
            findings.append(Finding(attribute=mark[2], confidence=1, detector="test", **where))
            owners += mark[1]
    return with_other_fields(to_record(plain)), findings, owners


CASES = {
    "alone": "[R name|Maya Okafor] called. The diagnosis is [R health|lupus].",
    "question": {"question": "Why is [R name|Maya Okafor] off?", "answer": "She has [R health|lupus]."},
    "another's answer": chat(HELLO + "Thanks.", "Yes?", "What is [O name|Tom Reyes]'s illness?", "[O health|HIV]."),
    "own answer": chat(HELLO + "[O name|Tom] sent me.", "What is your number?", "[R phone|555-0100]"),
    "two sentences": "[R name|Maya Okafor] has [R health|lupus]. [O name|Tom Reyes] has [O health|HIV].",
    "one sentence": chat(HELLO + "My sister has [O health|lupus] and I have [R health|asthma]."),
    "unnamed relative": chat(HELLO + "My son is ill. He has [O health|asthma]."),
    "relative's surname": chat(HELLO + "[O name|Ada Okafor] has [O health|lupus]."),
    "own given name": chat(HELLO + "Hi.", "Thanks, [R name|Maya]. Your [R health|asthma] is noted."),
    "echoed": chat(HELLO + "My son has [O health|asthma].", "Sorry about the [O health|asthma]."),
    "shared value": chat(HELLO + "I have [R health|asthma]. My son has [R health|asthma] too."),
    "another customer": chat(HELLO + "Hi.", "Another customer, who has [O health|HIV], asked too."),
    "staff": chat(HELLO + "Hi.", "I'm [O name|Sam]. What is wrong?", "Thanks, [O name|Sam]. [R health|Asthma]."),
    "value first": chat(HELLO + "I ordered [U health|insulin] for my son."),
    "value opens": "[R name|Maya Okafor] rang. [U health|HIV] was found in [O name|Tom Reyes].",
    "name as object": chat(HELLO + "I told [O name|Tom] about the [U health|diabetes]."),
    "own after object": chat(HELLO + "I told [O name|Tom] about my [R health|diabetes]."),
    "aside": chat(HELLO + "[O name|Tom] from my office has [U health|HIV]."),
    "insertion": chat(HELLO + "[O name|Tom], I think, has [U health|HIV]."),
    "either of them": "[R name|Maya Okafor] met [O name|Ann Lee]. She has [U health|lupus].",
    "quoted": chat(HELLO + '[O name|Tom] wrote: "Hello. I have [U health|HIV]."'),
    "transcript": "[O name|Tom]: I have [U health|HIV].\n[R name|Maya Okafor]: I have [R health|lupus].",
    "another's chat": chat("I'm [O name|Tom]. I have [O health|HIV]. [R name|Maya Okafor] has [R health|lupus]."),
    "greeted as another": chat("I have [O health|HIV]. Tell [R name|Maya Okafor].", "Yes. Hi [O name|Tom]."),
    "their spouse writes": chat("My wife [R name|Maya Okafor] has [R health|lupus]. I have [O health|HIV]."),
    "unknown writer": chat("I saw [R name|Maya Okafor] today. I have [U health|HIV]."),
    "letter to them": "Dear [R name|Maya Okafor], your [R health|lupus] is mild.\n\nRegards,\n[O name|Ann Lee]",
    "stray contact": chat(HELLO + "I sent it to [U email|bob@example.net]. Call me on [R phone|555-0100]."),
    "patient number": chat(HELLO + "My patient number is [R medical_record_number|A-1234]."),
    "objects": chat(HELLO, tool([
        {"note": "[R health|lupus]", "name": "[R name|Maya Okafor]"},
        {"note": "[O health|HIV]", "name": "[O name|Tom Reyes]", "home": {"zip": "[O postal_code|97205]"}},
    ])),
    "nested name": chat(HELLO, tool({"patient": {"name": "[O name|Tom Reyes]"}, "note": "[O health|HIV]"})),
    "wrong account": chat(HELLO, tool({"email": "[U email|t@example.net]", "note": "[U health|HIV]"})),
    "next of kin": chat(HELLO, tool({"emergency_contact": {"phone": "[U phone|555-0100]"}})),
    "own column": chat(HELLO, phone="[R phone|555-0100]", spouse_phone="[U phone|555-0199]"),
    "another's column": chat("Hi [R name|Maya Okafor], I have [U health|HIV].", email="[U email|t@example.net]"),
    "described": chat(HELLO + "The man next door has [U health|cancer], and I have [R health|asthma]."),
    "someone's letter": chat(HELLO + "I got somebody's letter. It says [U health|HIV]."),
    "the one before": chat(HELLO, "The customer before you had [U health|HIV]."),
    "self-described": chat(HELLO + "I am a patient with [R health|lupus]."),
    "instructions": chat({"role": "system", "content": "Help the customer."}, {"role": "user", "content": HELLO + "[R health|Asthma]."}),
    "nameless row": chat(HELLO, tool({"rows": [{"a": "[U health|HIV]"}, {"a": "[R health|lupus]", "b": "[R email|maya@example.org]"}]})),
    "own rows": chat(HELLO, tool({"name": "[R name|Maya Okafor]", "orders": [{"for": "[R health|lupus]"}]})),
    "table": "[O name|Tom Reyes],[O health|HIV]\n[R name|Maya Okafor],[R health|lupus]",
    "name last": "[R name|Maya Okafor]\n[U health|HIV],[O name|Tom Reyes]",
    "together": "[O name|Tom Reyes] and [R name|Maya Okafor] have [U health|HIV] and [U health|lupus].",
    "paragraphs": "[O name|Ann Lee] is a nurse. She has [O health|HIV].\n\n[R name|Maya Okafor] is a cook. She has [R health|lupus].",
    "german": chat("Ich bin [R name|Maya Okafor]. Meine Schwester hat [O health|Krebs], aber ich habe [R health|Asthma]."),
    "chinese": chat("我是[R name|Maya Okafor]。我妈妈有[O health|糖尿病]，我有[R health|哮喘]。"),
    "french": chat("Je suis [R name|Maya Okafor]. Mon frère a un [O health|cancer], mais j'ai de l'[R health|asthme]."),
    "spanish": chat("Soy [R name|Maya Okafor]. Mi madre tiene [O health|cáncer], pero yo tengo [R health|asma]."),
    "italian": chat("Sono [R name|Maya Okafor]. Mia sorella prende i farmaci per il [O health|diabete], ma io ho l'[R health|asma]."),
    "dutch": chat("Ik ben [R name|Maya Okafor]. Mijn zus heeft [O health|kanker], maar ik heb [R health|astma]."),
    "polish": chat("Jestem [R name|Maya Okafor]. Moja siostra ma [O health|raka] i [O health|cukrzycę], ale ja mam [R health|astmę]."),
    "portuguese": chat("Sou a [R name|Maya Okafor]. O meu pai tem [O health|cancro], mas eu tenho [R health|asma]."),
    "formal you": chat("Soy [R name|Maya Okafor].", "Gracias, tenemos su teléfono: [R phone|555-0100]."),
}  # fmt: skip


@pytest.mark.parametrize("row", CASES.values(), ids=CASES)
def test_a_value_is_whom_the_wording_ties_it_to(row):
    record, findings, expected = read(row)
    assert "".join(owner[0].upper() for owner in owners_of(record, findings, MAYA)) == expected


def test_with_no_name_in_the_request_no_name_is_surely_anothers():
    record, findings, _ = read("[U name|Maya Okafor] ([R email|maya@example.org]) is here.")
    assert owners_of(record, findings, MAYA[1:]) == ["unclear", "requester"]


def test_a_passage_about_another_is_known_with_no_finding_in_it():
    record, findings, _ = read(chat(HELLO + "My brother lost a kidney, and I want a refund."))
    field = "messages.0.content"
    passages = Ownership(record, findings, MAYA).about_others(field)
    assert [record.fields[field][a:b] for a, b in passages] == ["My brother lost a kidney, and "]
