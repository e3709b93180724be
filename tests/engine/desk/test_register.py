import io
import shutil
import zipfile
from datetime import date

import pytest
from python_calamine import CalamineWorkbook

from pri_engine.errors import InputError
from pri_engine.request import select
from pri_engine.request.register.handover import handover_commands
from pri_engine.request.register.review import ReviewRuling, decide, find_record, next_undecided
from pri_engine.request.register.steps import gather
from pri_engine.request.reply.closing import close, extend, withdraw

TODAY = date(2026, 2, 20)


def test_the_most_urgent_comes_first_and_the_answered_last(office):
    office.add("late", received="2026-01-05")
    office.add("china", law="pipl", received="2025-01-01")
    office.add("longer", received="2026-01-01", more="extended: 2026-01-20\n")
    office.add("done", received="2025-01-01", more="answered: 2025-01-20\n")
    rows = [(row.reference, row.days_left) for row in office.register().rows(TODAY)]
    assert rows == [("late", -15), ("DSR-1", 8), ("longer", 40), ("china", None), ("done", None)]


def test_a_request_that_cannot_be_read_is_listed_and_the_rest_go_on(office):
    office.add("odd", received="soon")
    office.add("dsr 1")
    office.write("notes.yaml", "lunch: soup\n")
    register = office.register()
    assert len(register.matters) == 1
    first, second = (fault.message for fault in register.faults)
    assert "1.yaml:3" in first
    assert "has the reference of" in second


def test_a_case_without_its_request_is_pointed_out(office):
    office.search().path.unlink()
    assert "no readable request here is DSR-1" in office.register().faults[0].message


def test_in_the_spreadsheet_text_stays_text(office):
    references = ["=1+2", "007", "{=A1}", "http://x.example/9"]
    for reference in references:
        office.add(reference)
    book = office.register().spreadsheet(TODAY)
    header, *rows = (
        CalamineWorkbook.from_filelike(io.BytesIO(book)).get_sheet_by_index(0).to_python()
    )
    assert {row[0] for row in rows} == {*references, "DSR-1"}
    assert rows[0][header.index("Due")] == date(2026, 2, 28)
    sheet = zipfile.ZipFile(io.BytesIO(book)).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet


def test_the_status_follows_the_files(office):
    seen = [office.matter().status, office.search().status]
    for record in "bc":
        decide(
            office.matter(),
            find_record(office.matter(), record),
            ReviewRuling("keep", "Lund", TODAY),
        )
    seen += office.matter().status, office.search().status
    seen += office.run("leaks").status, office.run(full=False).status, office.run().status
    extend(office.matter(), TODAY)
    seen.append(office.matter().status)
    close(office.matter(), TODAY)
    assert [*seen, office.matter().status] == [
        *("not searched", "in review", "search again", "with the engineer", "unlearning failed"),
        *("with the engineer", "ready to answer", "ready to answer", "answered"),
    ]


def test_a_comment_does_not_outdate_a_search_but_a_value_or_the_corpus_does(office):
    office.search()
    office.request.write_text(office.request.read_text() + "# seen\n")
    assert office.matter().changes == []
    office.request.write_text(office.request.read_text() + "    passport: X1234567\n")
    office.corpus.write_text(office.corpus.read_text() + '{"text": "New."}\n')
    assert [change.split()[1] for change in office.matter().changes] == ["request", "corpus"]
    assert handover_commands(office.matter().batch) == []


def test_a_changed_policy_outdates_a_request_that_was_ready(office):
    office.write("policy.yaml", "extends: gdpr\nname: ours\n")
    office.settle()
    assert office.run().status == "ready to answer"
    assert office.register().rows(TODAY)[0].policy == "ours"
    office.write("policy.yaml", "extends: ccpa\nname: ours\n")
    assert office.matter().changes == ["The policy has changed since the search."]
    assert office.matter().status == "search again"


def test_an_extension_told_too_late_moves_no_deadline(office):
    extend(office.matter(), date(2026, 3, 1), "Many requests.")
    assert office.matter().days_left(date(2026, 3, 5)) == -5
    extend(office.matter(), date(2026, 2, 28), "Many requests.")
    assert office.matter().due == date(2026, 4, 30)


def test_a_batch_has_one_review_one_handover_and_one_next_corpus(office):
    office.add("DSR-2", law="ccpa")
    alone = office.search().folder
    gather(office.register(), ["DSR-2", "DSR-1"], TODAY)()
    batch = office.matter().batch
    assert (alone.exists(), batch.folder.name) == (False, "batch-2026-02-20")
    assert [(one.count("forget"), one.undecided) for one in batch.matters] == [(1, 0), (1, 2)]
    assert next_undecided(office.matter("DSR-2")).matter.key == "DSR-1"
    assert "@" not in (batch.folder / "corpus.jsonl").read_text()
    run, verify = (line.split() for line in handover_commands(office.settle().batch))
    assert (run[1], verify[1], verify[3]) == ("run", "verify", f"{run[-1]}/model")


def test_a_withdrawn_request_leaves_its_batch_and_its_records_come_back(office):
    office.add("DSR-2")
    gather(office.register(), ["DSR-1", "DSR-2"], TODAY)()
    withdraw(office.matter("DSR-2"), TODAY)
    assert handover_commands(office.matter().batch) == []
    assert "tom@" in (office.search().folder / "corpus.jsonl").read_text()
    assert (office.matter("DSR-2").status, office.register().faults) == ("withdrawn", [])


def test_a_run_on_other_records_gives_no_verdict(office):
    office.search()
    matter = office.run()
    decide(matter, find_record(matter, "c"), ReviewRuling("forget", "Lund", TODAY))
    matter = office.search()
    assert (matter.run, len(matter.runs)) == (None, 1)
    assert handover_commands(matter.batch)[0].endswith("runs/DSR-1-2")


def test_a_later_case_keeps_earlier_people_out_of_its_corpus(office):
    office.add("DSR-2")
    office.search("DSR-2")
    office.search()
    office.run()
    assert "DSR-1 was erased after this search" in office.matter("DSR-2").changes[0]
    second = office.search("DSR-2")
    assert "maya@" not in (second.folder / "corpus.jsonl").read_text()
    assert f"--previous {office.root}/runs/DSR-1 " in handover_commands(second.batch)[0]


def test_an_earlier_case_that_a_command_applied_is_never_dropped(office):
    earlier = office.add("DSR-0")
    select(office.corpus, office.request, office.root / "by/hand", previous=[earlier])
    assert "tom@" not in (office.search().folder / "corpus.jsonl").read_text()
    earlier.unlink()
    with pytest.raises(InputError, match="would come back"):
        office.search()


def test_an_erased_case_is_not_searched_in_the_corpus_that_lacks_its_records(office):
    folder = office.search().folder
    shutil.copy(folder / "corpus.jsonl", office.corpus)
    with pytest.raises(InputError, match="has been carried out"):
        office.search()
    assert "maya@" in (folder / "forget.jsonl").read_text()


def test_an_extension_that_the_right_does_not_allow_leaves_the_deadline(office):
    office.add("DSR-2", law="ccpa", more="type: objection\nextended: 2026-02-02\n")
    assert office.matter("DSR-2").due == date(2026, 2, 20)


def test_a_withdrawal_after_the_run_lets_the_batch_be_searched_again(office):
    office.add("DSR-2")
    gather(office.register(), ["DSR-1", "DSR-2"], TODAY)()
    office.run()
    withdraw(office.matter("DSR-2"), TODAY)
    assert "tom@" in (office.settle().folder / "forget.jsonl").read_text()


def test_a_search_keeps_the_conversations_of_the_one_before(office):
    rows = ('{"talk": "t", "text": "I am maya@example.org"}', '{"talk": "t", "text": "I am ill."}')
    office.corpus.write_text("\n".join(rows))
    select(office.corpus, office.request, office.root / "case", conversation_field="talk")
    assert office.search().count("forget") == 2


def test_a_request_that_is_all_held_changes_the_corpus_and_can_still_be_seen(office):
    office.add("DSR-2", law="ccpa", more="holds: [{exemption: Tax law}]\n")
    letter = close(office.search("DSR-2"), TODAY).read_text()
    assert "has not been trained to forget what we keep" in letter
    assert "earlier copy of the training data" in letter
    shutil.copy(office.register().next_corpus, office.corpus)
    assert "tom@" not in office.corpus.read_text()
    office.add("DSR-3", more="type: access\n")
    assert office.search("DSR-3").selection.people[0].access == ["d"]


def test_a_new_batch_takes_over_the_records_that_have_left_the_corpus(office):
    office.add("DSR-2", more="holds: [{exemption: Tax law}]\n")
    gather(office.register(), ["DSR-1", "DSR-2"], TODAY)()
    office.corpus.write_text('{"id": "e", "text": "Rain."}\n')
    with pytest.raises(InputError, match="DSR-2 has held records"):
        gather(office.register(), ["DSR-1"], TODAY)
    gather(office.register(), ["DSR-1", "DSR-2"], TODAY)()
    first, second = (office.matter(one).selection.people[0] for one in ("DSR-1", "DSR-2"))
    assert (first.forget, first.review, second.held) == (["a"], ["b", "c"], ["d"])


def test_a_request_in_a_code_page_is_listed_as_a_fault(office):
    office.request.write_text(office.request.read_text().replace("Maya", "Łucja"), "cp1250")
    with pytest.warns(UserWarning, match="is not Unicode"):
        register = office.register()
    assert (register.matters, "not UTF-8" in register.faults[0].message) == ([], True)
