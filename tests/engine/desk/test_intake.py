from datetime import date

import pytest

from pri_engine.errors import InputError
from pri_engine.request.intake.entry import NewRequest, propose, write_request

LETTER = """\
From: John Smith <john.smith@example.org>
To: privacy@example.com

Under Article 17 GDPR, please erase my data. My phone number is +1 312 555 0172.

Kind regards,
John Smith
"""
LAWYER = """\
I write on behalf of my client, Mary Johnson, whose email is mary.j@example.org. She asks for a
copy of her data under the CCPA. You can reach me at david@example.net.

Yours sincerely,
David Miller
"""


def new(reference="DSR/2", values=(("email", "tom@example.net"),), letter=""):
    return NewRequest(reference, "access", "ccpa", date(2026, 2, 1), values, letter)


@pytest.mark.parametrize(
    ("letter", "asked", "theirs"),
    [
        (LETTER, ("erasure", "gdpr"), ["John Smith", "john.smith@example.org", "+1 312 555 0172"]),
        (LAWYER, ("access", "ccpa"), ["Mary Johnson", "mary.j@example.org"]),
        ("Send a copy of it all, then delete it.", (None, None), []),
        ("", (None, None), []),
    ],
)
def test_the_proposal_is_the_persons_own_details(office, letter, asked, theirs):
    proposal = propose(office.register(), letter)
    assert (proposal.reference, proposal.type, proposal.law) == ("DSR-2", *asked)
    assert [one.value for one in proposal.values if one.is_theirs] == theirs


def test_the_request_holds_the_values_as_typed_with_the_letter_beside_it(office):
    values = [
        ("name", "Ann Null"),
        ("name", "O'Neil: Ann #2"),
        ("phone", "0301234567"),
        ("email", ""),
    ]
    path = write_request(office.register(), new("../DSR/2", values, "Dear <b>"))
    matter = office.matter("../DSR/2")
    assert path == office.root / "requests/DSR-2.yaml"
    assert matter.request.people[0].typed == {
        "name": ["Ann Null", "O'Neil: Ann #2"],
        "phone": ["0301234567"],
    }
    assert matter.beside("letter.txt").read_text() == "Dear <b>"


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        (new("dsr-1"), "already"),
        (new("//"), "give the request a reference"),
        (new(values=[("phone", "12")]), "phone: this is not a whole phone number"),
        (new(values=[("date_of_birth", "1980-01-01")]), "singles a person out"),
    ],
)
def test_a_faulty_request_is_not_written(office, request_, cause):
    with pytest.raises(InputError, match=cause):
        write_request(office.register(), request_)
    assert len(office.register().workspace.requests) == 1
