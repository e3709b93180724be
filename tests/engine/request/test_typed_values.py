import pytest

from pri_engine.request.typed_values import Unreadable, read_values


@pytest.mark.parametrize(
    ("attribute", "typed", "values"),
    [
        ("email", "a@example.org, b@example.net (old)", ["a@example.org", "b@example.net"]),
        ("email", '"Okafor, Maya" <mailto:a@example.org>.', ["a@example.org"]),
        ("phone", "312 555 0172 (mobile)", ["312 555 0172"]),
        (
            "phone",
            "home: (312) 555-0172 / +44 20 7946 0958",
            ["(312) 555-0172", "+44 20 7946 0958"],
        ),
        ("phone", "030/1234567", ["030/1234567"]),
        ("name", "Maya Okafor (née Adeyemi)", ["Maya Okafor", "maya Adeyemi"]),
        ("name", "Anna Roth geb. von Berg", ["Anna Roth", "anna von Berg"]),
        ("name", 'Robert "Bob" Hale', ["Robert Hale", "Bob hale"]),
        ("name", "Maya Okafor, Maya Adeyemi", ["Maya Okafor", "Maya Adeyemi"]),
        ("name", "García López, María José", ["García López, María José"]),
        ("name", "Maya Okafor <a@example.org>", ["a@example.org", "Maya Okafor"]),
        ("passport", "Passport no. Y84492277 (expired); X1234567", ["Y84492277", "X1234567"]),
        ("bank_account", "IBAN: DE89 3704 0044 0532 0130 00", ["DE89 3704 0044 0532 0130 00"]),
        ("online_handle", "https://example.org/u/kite7x/, @finch", ["kite7x", "finch"]),
        ("religion", "none", ["none"]),
        ("email", "a [at] example [dot] org", ["a@example.org"]),
        ("phone", "312-555-0199 312-555-0172 after 5pm", ["312-555-0199", "312-555-0172"]),
        ("email", "a@example.org or b at example.net", ["a@example.org", "b@example.net"]),
        ("phone", "312 555 0172 (9-5)", ["312 555 0172"]),
        ("name", "The Hon. Helen Marsh KC", ["Helen Marsh"]),
        ("name", "Capt. Alan Reed Snr, M.D.", ["Alan Reed Sr."]),
        ("name", "MARSH Helen", ["MARSH, Helen"]),
        ("name", "王小明先生", ["王小明"]),
        ("name", "Judge Reinhold", ["Judge Reinhold"]),
        ("credit_card", "Visa 4539 1870 2645 1135 exp 09/2028", ["4539 1870 2645 1135"]),
        ("bank_account", "gb82 west 1234 5698 7654 32", ["gb82 west 1234 5698 7654 32"]),
        ("driver_license", "CA DL D1234567", ["CA DL D1234567", "D1234567"]),
        ("online_handle", "Instagram: @kite7x", ["kite7x"]),
    ],
)
def test_a_line_is_read_as_people_type_it(attribute, typed, values):
    assert [value.text for value in read_values(attribute, typed)] == values


@pytest.mark.parametrize(
    ("attribute", "typed"),
    [
        ("passport", "unknown"),
        ("passport", "will send later"),
        ("name", "N/A"),
        ("name", "Maya and Ben Okafor"),
        ("street_address", "(not provided)"),
        ("email", "none"),
        ("online_handle", "never had one"),
        ("street_address", "same as above"),
        ("email", "a@example.org, b@example"),
        ("phone", "000-000-0000"),
        ("phone", "0172"),
        ("phone", "3.12555E+09"),
        ("us_ssn", "XXX-XX-1487"),
        ("credit_card", "ending in 1135"),
        ("date_of_birth", "spring 1984"),
    ],
)
def test_a_placeholder_or_a_fragment_is_refused(attribute, typed):
    with pytest.raises(Unreadable):
        read_values(attribute, typed)
