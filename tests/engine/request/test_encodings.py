"""A name in a guessed code page may be misread, and its records left behind."""

from pathlib import Path

import pytest

REQUEST = "reference: A\nlaw: gdpr\nreceived: 2026-01-31\npeople:\n  - name: {}\n"
SELECT = "select data.jsonl --request A.yaml --out case"


@pytest.mark.parametrize(
    ("name", "code_page", "unicode"),
    [
        ("邵雨桐", "gbk", "utf-8"),
        ("Łucja Wałęsa", "cp1250", "utf-16"),
        ("José López", "cp1252", "utf-8-sig"),
    ],
)
def test_a_request_is_refused_until_it_is_saved_as_unicode(office, name, code_page, unicode):
    office.corpus("data.jsonl", f"{name}: paid.", "Rain.")
    Path("A.yaml").write_text(REQUEST.format(name), code_page)
    ran = office.run(SELECT)
    assert (ran.code, Path("case").exists()) == (2, False)
    assert "A.yaml:5" in ran.err
    assert "Save as, and there the UTF-8 encoding" in ran.err
    Path("A.yaml").write_text(REQUEST.format(name), unicode)
    office.ok(SELECT)
    assert office.piles() == {"forget": "1", "retain": "2"}


@pytest.mark.filterwarnings("ignore:.*is not Unicode")
def test_a_stored_case_with_its_request_in_windows_1252_still_opens(office):
    office.corpus("data.jsonl", "José López paid.", "Rain.")
    Path("A.yaml").write_text(REQUEST.format("José López"), "utf-8")
    office.ok(SELECT)
    Path("case/request.copy.yaml").write_text(REQUEST.format("José López"), "cp1252")
    office.corpus("data.jsonl", "José López rang.", "Rain.")
    office.ok("select data.jsonl --previous case --out next")
    assert office.piles("next") == {"erased_before": "1", "retain": "2"}
