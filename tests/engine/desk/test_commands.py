import json


def test_a_request_goes_from_letter_to_answer_by_commands(cli, office, tmp_path):
    def request(command, *more):
        ran = cli("request", command, office.root, *more)
        assert ran.code == 0, ran.err
        return ran.out

    (tmp_path / "letter.txt").write_bytes("Löschen (DSGVO): tom@example.net".encode("cp1252"))
    assert "erasure under gdpr, with email" in request("intake", tmp_path / "letter.txt")
    assert "pri-unlearn run" in request("search", "DSR-2", "--corpus", office.corpus)
    assert "Write to «tom@example.net»" in request("review", "DSR-2", "d")
    request("decide", "DSR-2", "d", "keep", "--reason", "A shared inbox.", "--by", "Lund")
    assert "retain" in request("review", "DSR-2")
    request("undo", "DSR-2", "d")
    assert "We found 1 record" in request("reply", "DSR-2")
    request("extend", "DSR-2")
    request("close", "DSR-2")
    rows = json.loads(request("register", "--json"))["requests"]
    assert [row["status"] for row in rows] == ["not searched", "answered"]
    assert "with the engineer" in request("close", "DSR-2", "--undo")


def test_masked_words_leave_the_copy(cli, office):
    office.add("DSR-2", more="type: access\n")
    assert "Write to" in (office.search("DSR-2").folder / "access.html").read_text()
    assert cli("request", "mask", office.root, "DSR-2", "write to").code == 0
    assert "Write to" not in (office.search("DSR-2").folder / "access.html").read_text()


def test_the_register_fails_while_a_request_cannot_be_read(cli, office):
    office.add("odd", received="soon")
    ran = cli("request", "register", office.root)
    assert (ran.code, "DSR-1" in ran.out, "1.yaml:3" in ran.err) == (2, True, True)


def test_the_desk_does_not_start_without_its_corpus(cli, office):
    ran = cli("desk", office.root, "--corpus", "gone.jsonl")
    assert (ran.code, "gone.jsonl: no such file" in ran.err) == (2, True)
