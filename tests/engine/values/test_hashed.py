from hashlib import sha256

import pytest

from pri_engine.values.hashed import HashedIndex, fingerprints

VALUES = [
    ("name", "José R. van der Müller"),
    ("name", "Ann Okafor"),
    ("name", "张伟明"),
    ("email", "maya.o@example.org"),
    ("phone", "+44 20 7946 0958"),
    ("us_ssn", "536-22-1487"),
    ("ip_address", "10.1.12.3"),
    ("date_of_birth", "1984-03-25"),
    ("street_address", "1428 Elm Street, Springfield"),
]


def digest(text):
    return sha256(text.encode()).hexdigest()


INDEX = HashedIndex(
    ((at, attribute, digest(one)) for at, (attribute, value) in enumerate(VALUES)
     for one in fingerprints(attribute, value)),
    digest,
)  # fmt: skip


@pytest.mark.parametrize(
    ("at", "spelling"),
    [
        *((0, one) for one in ("JOSE VAN DER MUELLER", "van der Müller, José")),
        *((1, one) for one in ("Ann T. Okafor", "Okafor, Ann", "Ann** **Okafor")),
        (2, "張偉明"),
        *((3, one) for one in ("Maya.O+shop@example.org", "maya.o [at] example [dot] org")),
        *((4, one) for one in ("020 7946 0958", "+442079460958", "020 7946</b> 0958")),
        *((5, one) for one in ("536221487", "five three six two two one four eight seven")),
        (6, "10.1.12.3"),
        (7, "25 mars 1984"),
        (8, "1428 Elm St"),
    ],
)
def test_a_value_is_found_by_its_hashes_in_any_spelling(at, spelling):
    text = f"it is {spelling}; thanks"
    found = [(one.key, text[one.start : one.end], one.certain) for one in INDEX.find(text)]
    assert found == [(at, spelling, True)]


@pytest.mark.parametrize(
    "text",
    [
        *("Ms Okafor", "Ben Okafor, Ann Lindqvist", "Joann Okafor", "ma.yao@example.org"),
        *("536-22-1488", "10.11.2.3", "1984-03-26", "11428 Elm Street"),
    ],
)
def test_another_value_is_not(text):
    assert INDEX.find(text) == []


def test_fingerprints_are_what_purged_cases_have_stored():
    assert fingerprints("name", "Maya Okafor") == {
        *("mayaokafor", "reversed okaformaya", "opens maya", "opens okaf")
    }
    assert fingerprints("phone", "+1 312 555 0172") == {"3125550172", "opens 3125"}
    assert fingerprints("date_of_birth", "25.03.1984") == {"born 84-03-25"}
    assert fingerprints("ip_address", "10.1.2.3") == {"10123", "opens 1012", "exactly 10 1 2 3"}
