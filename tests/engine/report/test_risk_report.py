import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest

from pri_engine.policy import load_policy
from pri_engine.records.scores import PolicyStamp, Score, read_scores
from pri_engine.scoring.report import curve
from pri_engine.scoring.report.summary import LISTED, summarize

EXAMPLES = Path(__file__).parents[3] / "examples"
HOSTILE = '<script src="//example.org/x.js"></script>{{7*7}}'


@pytest.fixture(autouse=True)
def _workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(curve, "DRAWS", 40)


def score(policy, id="1", pri=0.5, **more):
    stamp = PolicyStamp(name=policy.name, sha256=policy.sha256)
    facts = {"level": policy.level_of(pri), "attributes": ["name"]} if pri else {}
    return Score(id=id, text_sha256=None, pri=pri, policy=stamp, **(facts | more))


@pytest.fixture
def report(cli):
    def run(scores, *options):
        Path("scores.jsonl").write_text("".join(one.to_json() + "\n" for one in scores))
        ran = cli("report", "scores.jsonl", *options)
        assert ran.code == 0, ran.err
        return Path("report.html").read_text("utf-8"), ran.err

    return run


def test_the_page_cites_the_policy_and_holds_no_personal_value(cli, report):
    policy = EXAMPLES / "policy/acme.yaml"
    cli("score", EXAMPLES / "records.jsonl", "--policy", policy, "-o", "real.jsonl")
    page, said = report(list(read_scores("real.jsonl")), "--policy", policy)
    assert "warning" not in said
    for expected in ("hr-02", "health + name", "GDPR Art. 9(1)", "named_employee", "<polyline"):
        assert expected in page
    for value in ("Okafor", "536-22", "555 0100", "support@", "EMP-"):
        assert value not in page
    assert not re.search("compliant|anonymous", page, re.IGNORECASE)


def test_text_from_data_or_policy_stays_text_and_nothing_is_fetched(report):
    words = dict.fromkeys(["title", "cite", "reason"], HOSTILE)
    own = {"name": HOSTILE, "description": HOSTILE, "classes": {"ordinary": words | {"minimum": 1}}}
    Path("own.yaml").write_text(json.dumps(own))
    lists = {key: [HOSTILE, "name"] for key in ("attributes", "rules", "detectors")}
    page, _ = report([score(load_policy("own.yaml"), HOSTILE, level=HOSTILE, **lists)])
    seen = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: seen.update([tag, *dict(attributes)])
    parser.feed(page)
    assert "svg" in seen
    assert not seen & {"script", "link", "img", "iframe", "src", "href"}
    assert "url(" not in page
    assert page.count("&lt;script") > 10
    assert "{{7*7}}" in page


def test_failed_records_are_counted_apart_and_their_errors_left_out(report):
    gdpr = load_policy("gdpr")
    page, said = report([score(gdpr), score(gdpr, "row-7", None, error="/home/x: bad")])
    for text in (page, said):
        assert "1 of 2 records could not be scored" in text
    assert ("row-7" in page, "/home/x" in page) == (True, False)


def test_a_file_of_nothing_but_errors_or_zeros_still_gives_a_page(report):
    gdpr = load_policy("gdpr")
    assert "1 of 1 records" in report([score(gdpr, pri=None, error="bad")])[0]
    assert "Riskiest" not in report([score(gdpr, pri=0, level="none")])[0]


def test_another_policy_than_the_scores_is_noticed(report):
    page, said = report([score(load_policy("gdpr"))], "--policy", "ccpa")
    assert all("is not the one that gave these scores" in text for text in (page, said))


def test_scores_of_several_policies_are_noticed(report):
    page, _ = report([score(load_policy("gdpr")), score(load_policy("pipl"))])
    assert "different policies" in page


def test_a_nearby_policy_is_used_only_if_its_hash_matches(report):
    Path("own.yaml").write_text("extends: pipl")
    scores = [score(load_policy("own.yaml"))]
    assert "PIPL Art. 28" in report(scores)[0]
    Path("own.yaml").write_text("extends: pipl\nlambda: 0.02")
    page, said = report(scores)
    assert ("PIPL Art. 28" in page, "--policy" in said) == (False, True)


def test_empty_scores_and_overwriting_an_input_are_refused(cli, report):
    report([score(load_policy("gdpr"))])
    assert cli("report", "scores.jsonl", "-o", "scores.jsonl").code == 2
    Path("scores.jsonl").write_text("")
    assert "is empty" in cli("report", "scores.jsonl").err


def test_the_summary_counts_everything_but_keeps_only_the_riskiest():
    gdpr = load_policy("gdpr")
    summary = summarize(score(gdpr, str(n), n / 100) for n in range(1, 101))
    assert summary.levels == {"low": 29, "medium": 30, "high": 25, "critical": 16}
    assert (summary.bins[12, "high"], summary.bins[19, "critical"]) == (5, 6)
    assert [label for label, _ in summary.riskiest_of(False)] == [
        str(100 - n) for n in range(LISTED)
    ]


def test_an_email_address_used_as_an_id_is_not_shown():
    summary = summarize([score(load_policy("gdpr"), "maya@example.org")])
    assert summary.riskiest_of(False)[0][0] == "record no. 1"


def test_the_papers_curve_rises_and_nears_one_from_five_attributes():
    means = [point.mean for point in curve.risk_curve(load_policy("unpii"))]
    assert len(means) == 10
    assert means == sorted(means)
    assert means[0] < 0.5 < 0.9 < means[4]


def test_special_categories_come_before_records_that_score_higher(report):
    gdpr = load_policy("gdpr")
    parcels = [score(gdpr, f"parcel-{n}", 0.84) for n in range(LISTED + 1)]
    page, _ = report([*parcels, score(gdpr, "asthma-1", 0.8, attributes=["health", "name"])])
    assert page.index("asthma-1") < page.index("parcel-0")
    assert page.index("<td>health</td>") < page.index("<td>name</td>")
    assert "<strong>0.840</strong>highest" in page


def test_records_are_split_by_who_wrote_the_data(cli, report):
    call = {"function": {"name": "find", "arguments": '{"ip": "81.2.69.142"}'}}
    messages = [
        {"role": "user", "content": "I am at a.lund@example.org."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "assistant", "content": "Done, a.lund@example.org."},
        {"role": "user", "content": "Or b.lund@example.org."},
    ]
    rows = [{"messages": messages}, {"text": "Mail c.lund@example.org."}]
    Path("data.jsonl").write_text("\n".join(map(json.dumps, rows)))
    cli("score", "data.jsonl", "-o", "real.jsonl")
    page, _ = report([*read_scores("real.jsonl"), score(load_policy("unpii"))])
    table = page.partition('id="speakers"')[2].partition("</table>")[0]
    cells = {
        row[0]: row[1:] for row in (re.findall(r">([^<>]+)</", r) for r in table.split("<tr>")[1:])
    }
    assert cells["Attribute"] == ["User", "Assistant", "Tool", "Plain text"]
    assert (cells["email"], cells["ip_address"]) == (list("1101"), list("0010"))
    assert "an earlier release made them: 1." in page


def test_what_was_not_read_is_counted_and_is_not_among_the_clean_records(report):
    policy = load_policy("gdpr")
    scores = [
        score(policy, pri=0, level="none"),
        score(policy, pri=0, level="none", unread_languages=["sv"]),
        score(policy, unread_languages=["sv"], unscanned=["agent_notes"]),
    ]
    summary = summarize(scores)
    assert (summary.levels["none"], summary.partial, summary.partial_at_zero) == (1, 2, 1)
    for shown in report(scores):
        assert "not read (with the number of records): Swedish (2)" in shown
        assert "not scanned (with the number of records): agent_notes (1)" in shown
