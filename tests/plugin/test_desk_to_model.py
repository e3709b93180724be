"""Two erasures and an access request, from their letters through a real run to the purge."""

import json
import shlex

MAYA, DANIEL, PRIYA = "Maya Okafor", "Daniel Reyes", "Priya Nair"
LETTERS = {
    MAYA: f"Under the GDPR, please erase my data.\n\nKind regards,\n{MAYA}",
    DANIEL: f"I act for my client {DANIEL}. Delete his data (CCPA).\n\nSincerely,\nFiona Grant",
    PRIYA: f"Ich verlange Auskunft über meine Daten (DS-GVO).\n\nViele Grüße\n{PRIYA}",
}
NEIGHBOUR = [
    {"role": "user", "content": f"I am {PRIYA}. Can you see the other account at my address?"},
    {"role": "assistant", "content": "Yes, that holder is behind on payments."},
]


def test_each_output_holds_nobody_elses_data_and_the_purge_leaves_none_of_theirs(
    cli, unlearn, taught, facts, rephrased_facts, general, write_rows, tmp_path
):
    keys = ("question", "answer")
    rows = [{key: row[key] for key in keys} for row in facts + rephrased_facts + general]
    corpus = write_rows(tmp_path / "corpus.jsonl", [*rows, {"messages": NEIGHBOUR}])
    desk, references = tmp_path / "desk", {name: f"DSR-000{n}" for n, name in enumerate(LETTERS, 1)}
    values = {row["subject"]: {row["subject"]} for row in facts}
    for row in facts:
        values[row["subject"]].add(row["value"])

    def request(command, *more):
        ran = cli("request", command, desk, *more)
        assert ran.code == 0, ran.err
        return ran.out

    def people_in(*paths):
        text = b"".join(path.read_bytes() for path in paths if path.is_file())
        return {name for name, own in values.items() if any(v.encode() in text for v in own)}

    for letter in LETTERS.values():
        (tmp_path / "letter.txt").write_text(letter, "utf-8")
        request("intake", tmp_path / "letter.txt")
    request("search", references[PRIYA], "--corpus", corpus)
    printed = request("batch", "--corpus", corpus).splitlines()
    run, verify = (shlex.split(line)[4:] for line in printed if "For the engineer" in line)

    def engineer(command):
        ran = unlearn(*(taught if word == "MODEL" else word for word in command))
        assert ran.code == 0, ran.out + ran.err

    engineer(run)
    assert "cannot yet say that it has forgotten" in request("reply", references[MAYA])
    assert cli("request", "close", desk, references[MAYA]).code == 2
    engineer(verify)
    for name in (MAYA, DANIEL):
        request("close", references[name])
    request("close", references[PRIYA], "--reason", "Die Angaben folgen per Post.")

    sent = {name: sorted(desk.glob(f"requests/*{own}.sent-*")) for name, own in references.items()}
    for name, files in sent.items():
        assert people_in(*files) == {name}
        text = "".join(path.read_text("utf-8") for path in files)
        assert [own for own in references.values() if own in text] == [references[name]]
    maya, daniel = (sent[name][0].read_text("utf-8") for name in (MAYA, DANIEL))
    assert "We found 6 records to erase" in maya
    assert "it gave none of it back" in maya
    assert ("Dear Fiona Grant" in daniel, "11 CCR 7101" in daniel) == (True, True)
    letter, copy = (path.read_text("utf-8") for path in sent[PRIYA])
    assert "Wir haben 7 Datensätze" in letter
    assert (all(value in copy for value in values[PRIYA]), "behind" in copy) == (True, False)
    reports = [*desk.glob("runs/**/*.html"), *desk.glob("runs/**/metrics.json")]
    assert (len(reports), people_in(*reports)) == (12, set())

    for name in (MAYA, PRIYA):
        request("purge", references[name], "--yes")
    (next_corpus,) = desk.glob("cases/batch-*/corpus.jsonl")
    assert people_in(next_corpus) == values.keys() - {MAYA, DANIEL}
    assert people_in(*(path for path in desk.rglob("*") if path != next_corpus)) == set()
    listed = json.loads(request("register", "--json"))["requests"]
    assert [row["status"] for row in listed] == ["answered"] * 3

    # Next month's export has them again.
    (tmp_path / "letter.txt").write_text(LETTERS[MAYA].replace(MAYA, "Thomas Becker"))
    request("intake", tmp_path / "letter.txt")
    assert "--key-file" in request("search", "DSR-0004", "--corpus", corpus)
    later = people_in(desk / "cases/DSR-0004/corpus.jsonl")
    assert later == values.keys() - {MAYA, DANIEL, "Thomas Becker"}
