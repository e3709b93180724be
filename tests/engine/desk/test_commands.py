import json
from email.message import EmailMessage

import pytest


def test_a_request_goes_from_letter_to_answer_by_commands(cli, office, tmp_path):
    def request(command, *more):
        ran = cli("request", command, office.root, *more)
        assert ran.code == 0, ran.err
        return ran.out

    (tmp_path / "letter.txt").write_text("Löschen (DSGVO): tom@example.net", "cp1252")
    assert "not UTF-8" in cli("request", "intake", office.root, tmp_path / "letter.txt").err
    (tmp_path / "letter.txt").write_text("Löschen (DSGVO): tom@example.net", "utf-16")
    assert "erasure under gdpr, with email" in request("intake", tmp_path / "letter.txt")
    assert "pri-unlearn run" in request("search", "DSR-2", "--corpus", office.corpus)
    assert "Write to «tom@example.net»" in request("review", "DSR-2", "d")
    request("decide", "DSR-2", "d", "keep", "--reason", "A shared inbox.", "--by", "Lund")
    assert "retain" in request("review", "DSR-2")
    request("undo", "DSR-2", "d")
    assert "Wir haben 1 Datensatz" in request("reply", "DSR-2")
    request("extend", "DSR-2")
    refused = cli("request", "close", office.root, "DSR-2")
    assert (refused.code, "No run has unlearned" in refused.err) == (2, True)
    request("close", "DSR-2", "--reason", "The model is retired.")
    rows = json.loads(request("register", "--json"))["requests"]
    assert [row["status"] for row in rows] == ["not searched", "answered"]
    assert "with the engineer" in request("close", "DSR-2", "--undo")
    assert "withdrawn" in request("withdraw", "DSR-2")


def test_intake_asks_where_the_letter_leaves_something_open(cli, office, tmp_path):
    (tmp_path / "letter.txt").write_text("Please do not delete my data (GDPR): tom@example.net")
    ran = cli("request", "intake", office.root, tmp_path / "letter.txt")
    assert (ran.code, "not to erase" in ran.err, "Give --type" in ran.err) == (2, True, True)
    assert len(office.register().matters) == 1


def test_a_decision_is_not_signed_with_the_login(cli, office):
    office.search()
    ran = cli("request", "decide", office.root, "DSR-1", "c", "keep")
    assert (ran.code, "--by" in ran.err, office.matter().request.decisions) == (2, True, [])


def test_a_passage_is_released_and_masked_by_commands(cli, office):
    office.add("DSR-2", more="type: access\n")
    page = office.search("DSR-2").folder / "access.html"
    listed = cli("request", "copy", office.root, "DSR-2").out
    passage = next(line.split()[0] for line in listed.splitlines() if "withheld" in line)
    assert "Write to" not in page.read_text()
    assert cli("request", "release", office.root, "DSR-2", passage, "--by", "Lund").code == 0
    assert "Write to" in page.read_text()
    assert cli("request", "mask", office.root, "DSR-2", "porter, write to").code == 0
    assert "Write to" not in page.read_text()


def test_the_register_fails_while_a_request_cannot_be_read(cli, office):
    office.add("odd", received="soon")
    ran = cli("request", "register", office.root)
    assert (ran.code, "DSR-1" in ran.out, "1.yaml:3" in ran.err) == (2, True, True)


def test_the_desk_does_not_start_without_its_corpus(cli, office):
    ran = cli("desk", office.root, "--corpus", "gone.jsonl")
    assert (ran.code, "gone.jsonl: no such file" in ran.err) == (2, True)


@pytest.mark.parametrize("encoding", ["quoted-printable", "base64"])
def test_a_saved_email_is_decoded(cli, office, tmp_path, encoding):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "Jürgen Müller <jm@example.net>", "My data"
    mail.set_content(
        "Please delete my data under the GDPR.\n\nRegards,\nJürgen Müller", cte=encoding
    )
    (tmp_path / "letter.eml").write_bytes(bytes(mail))
    assert cli("request", "intake", office.root, tmp_path / "letter.eml").code == 0
    person = office.matter("DSR-2").request.people[0]
    assert person.typed == {"name": ["Jürgen Müller"], "email": ["jm@example.net"]}
