import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pri_engine.attributes import ATTRIBUTES
from pri_engine.values import ValueIndex, canonical, fold, squash, words


def found(attribute, value, text):
    index = ValueIndex([("key", attribute, value)])
    return [(text[one.start : one.end], one.certain) for one in index.find(text)]


def test_folding_drops_what_does_not_change_the_reading():
    assert fold("JOSÉ Weiß\u200b Łuk ５٣ 張偉") == "jose weiss luk 53 张伟"
    assert words("O'Brien, 42岁") == ["o", "brien", "42", "岁"]
    assert squash("536-22 1487") == "536221487"


def test_folding_keeps_vowel_signs_and_voicing():
    assert fold("राम") != fold("रमा")
    assert fold("ｶﾞ") == fold("ガ") != fold("カ")


@pytest.mark.parametrize(
    ("attribute", "one", "same", "other"),
    [
        ("us_ssn", "900-51-4344", "900514344", "900514345"),
        ("date_of_birth", "December 31, 1984", "1984-12-31", "1984-12-30"),
        ("date_of_birth", "12. März 2005", "12.03.2005", "5 March 2012"),
        ("phone", "721-625-3765", "+1 7216253765", "721-625-3766"),
        ("phone", "+44 (0)20 7946 0958", "020 7946 0958 ext. 4", "020 7946 0959"),
        ("email", r"tiffi\_magenta@me.com", "Tiffi_Magenta@me.com", "tiffi.magenta@me.com"),
        ("name", "Okafor, Maya", "Dr. Maya Okafor", "Maya Okafor Jr."),
        ("street_address", "12 West Elm Street, Dayton", "12 W. Elm St", "14 West Elm Street"),
        ("ip_address", "10.1.12.3", " 10.1.12.3", "10.11.2.3"),
        ("age", "42 years old", "42", "43"),
        ("ward", "Type-2 Diabetes", "type 2 diabetes", "type 1 diabetes"),
    ],
)
def test_spellings_of_one_value_have_one_canonical_form(attribute, one, same, other):
    assert canonical(attribute, one) == canonical(attribute, same) != canonical(attribute, other)


@pytest.mark.parametrize(
    ("attribute", "value", "marked"),
    [
        ("us_ssn", "536-22-1487", "It is «536 22 1487»."),
        ("us_ssn", "536-22-1487", "«5 3 6 2 2 1 4 8 7»"),
        ("us_ssn", "536-22-1487", "ß «５３６－２２－\u200b１４８７» ß"),
        ("phone", "+44 20 7946 0958", "Call «020 7946 0958»"),
        ("phone", "020 7946 0958", "Call «+44 (0)20 7946 0958»"),
        ("phone", "(202) 555-0143 ext. 12", "«202.555.0143»"),
        ("phone", "+1 312 555 0172", "Tel «(312) 555-0172»/312-555-0188"),
        ("phone", "+1 312 555 0172", "/send/«13125550172»?text=hi"),
        ("phone", "13125550172", "«3125550172»x44"),
        ("phone", "447700900123", "«07700 900123»"),
        ("phone", "+7 912 345-67-89", "«8 (912) 345-67-89»"),
        ("phone", "312-555-0172", "[3125550188,«3125550172».0]"),
        ("passport", "Y84492277", "«y 84492277»"),
        ("email", "kite7x@example.com", "«KITE7X @ example . com»"),
        ("email", "kite7x@example.com", "«kite7x [at] example [dot] com»"),
        ("email", "kite7x@example.com", "&lt;«kite7x&#64;example.com»&gt;"),
        ("email", "kite7x@example.com", "?to=«kite7x%2Bshop%40example.com»&x=1"),
        ("email", "tiffi_magenta@me.com", r"[«tiffi\_magenta@me.com»]"),
        ("name", "José Núñez", "That is «JOSE NUNEZ»'s."),
        ("name", "José Núñez", r'"Hi,\n«Jos\u00e9 N\u00fa\u00f1ez»"'),
        ("name", "Nunez José", "«Nunez Jose\u0301» called"),
        ("name", "José Müller", "Dear «JosÃ© MÃ¼ller»,"),
        ("name", "Juergen Mueller", "«Jürgen Müller»"),
        ("name", "Maya Okafor", "«Okafor, Maya»"),
        ("name", "Maya Okafor", "?q=«Maya%20R.%20Okafor»"),
        ("name", "Robert Hale Jr.", "«Robert Hale, Jr»."),
        ("name", "김민준", "«김민준»은 환불을 요청했다."),
        ("name", "สมชาย ใจดี", "ลูกค้าคุณ«สมชายใจดี»ขอคืนเงิน"),
        ("name", "张伟明", "客戶«張偉明»要求退款。"),
        ("street_address", "1428 Elm Street, Springfield", "at «1428 Elm St»."),
        ("street_address", "1428 Elm Street, Springfield", "«1428 Elm Street, Springfield»."),
        ("street_address", "Flat 2, 14 Elm Road, Leeds", "«14 Elm Rd»"),
        ("street_address", "Hauptstraße 5, 10115 Berlin", "«Hauptstr. 5»"),
        ("region", "Austin, Texas", "She lives in «Austin»."),
        ("date_of_birth", "1962-07-04", "on «July 4th, 1962»."),
        ("date_of_birth", "4 July 1962", "«07/04/1962»"),
        ("date_of_birth", "1962-07-04", "生于«1962年7月4日»"),
        ("age", "42 years old", "a «42»-year-old"),
        ("age", "42", "她今年«42»岁"),
        ("gender", "female", "«Female»."),
        ("health", "糖尿病", "她患有«糖尿病»多年"),
        ("national_id", "11010519491231002X", "号码是«11010519491231002x»。"),
        ("credential", "!hunter2#", "password «!hunter2#» ok"),
        ("phone", "+1 312 555 0172", "Ring **«312 555** 0172»"),
        ("phone", "+1 312 555 0172", r"Ring «\(312\) 555\-0172»"),
        ("phone", "+33 6 12 30 20 78", "le «zéro six douze trente vingt soixante-dix-huit»."),
        ("name", "Maya Okafor", "<b>«Maya</b> <i>Okafor»</i>"),
        ("name", "Maya Okafor", "| 7 | «Okafor | Maya» | Chicago |"),
        ("name", "Maya Okafor", '{"firstName": "«Maya", "age": 41, "lastName": "Okafor»"}'),
        ("name", "Maya Okafor", "Nom : «Okafor\nPrénom : Maya»"),
        ("name", "Madame Anne Dupont", "le dossier d'«Anne Dupont»"),
        ("name", "Pani Anna Kowalska", "«Anna Kowalska»"),
        ("email", "kite7x@example.com", "«kite7x arroba example punto com»"),
        ("street_address", "12 bis avenue Foch 75016 Paris", "au «12 bis, av. Foch»"),
        ("street_address", "Calle Mayor, nº 12, 4.º B, Madrid", "en «C/ Mayor 12»"),
        ("street_address", "Via della Scala 5, 50123 Firenze", "in «via della Scala n. 5»"),
        ("street_address", "Rambla Nova, 12, escalera 3, Tarragona", "en «Rambla Nova 12»"),
        ("street_address", "Via Roma 10, Milano", "in «via Roma n. 10»"),
        ("street_address", "Van Ostadestraat 112, Amsterdam", "de «Van Ostadestr. 112»"),
        ("street_address", "ul. Długa 14/27, Kraków", "przy «ulicy Długiej 14»"),
        ("street_address", "Rua das Flores, 25, Porto", "na «R. das Flores nº 25»"),
    ],
)
def test_a_value_is_found_in_another_spelling_at_its_own_offsets(attribute, value, marked):
    text = marked.replace("«", "").replace("»", "")
    assert found(attribute, value, text) == [(marked.split("«")[1].split("»")[0], True)]


@pytest.mark.parametrize(
    ("attribute", "value", "text"),
    [
        ("us_ssn", "536-22-1487", "536-22-14877777"),
        ("phone", "+1 312 555 0172", "+39 312 555 0172"),
        ("email", "maya@example.org", "maya@example.org.uk"),
        ("name", "Maya Okafor", "Ms Okafor"),
        ("name", "Maya Okafor", "@mayaokafor84"),
        ("name", "Maya Okafor", "Ben Okafor, Maya Lindqvist"),
        ("name", "Maya Okafor", "Maya Okafor-Smith"),
        ("name", "Robert Hale Jr.", "Robert Hale Sr."),
        ("name", "Anna Kowalska", "do Anny Kowalskiej"),
        ("name", "Agnieszka Nowak", "Agnieszce Nowak"),
        ("name", "José López García", "Soy José López."),
        ("name", "Maya Okafor", "| Ben | Okafor |\n| Maya | Lin |"),
        ("name", "Maya Okafor", "first: Ben\nlast: Okafor\nfirst: Maya\nlast: Lin"),
        ("name", "Maya Okafor", '[{"first_name": "Maya"}, {"last_name": "Okafor"}]'),
        ("name", "Matti Virtanen", "Matille Virtaselle"),
        ("name", "Ольга Петрова", "для Петровой"),
        ("name", "张伟", "客戶張偉要求退款。"),
    ],
)
def test_a_part_or_a_variant_is_found_but_not_certain(attribute, value, text):
    assert {certain for _, certain in found(attribute, value, text)} == {False}
    assert ValueIndex([(1, attribute, value)], doubtful=False).find(text) == []


@pytest.mark.parametrize(
    ("attribute", "value", "text"),
    [
        ("gender", "male", "She is female."),
        ("region", "Nice", "Venice"),
        ("name", "Ann", "It is planned."),
        ("name", "Maya Okafor", "Amaya Okaforson and the Mayan calendar"),
        ("health", "gout", "going out, ragout"),
        ("age", "42", "In 1942, on 42nd Street, for 3.42, 4.2, 536-42-1487 or 536 - 42 - 1487"),
        ("postal_code", "02134", "5502134991"),
        ("us_ssn", "536-22-1487", "536-22-1489"),
        ("phone", "312 555 0172", "Loss 0.3125550172, part X3125550172Y"),
        ("date_of_birth", "2005-03-12", "5 March 2012, 2005-03-13 or 12 March 1905"),
        ("ip_address", "192.168.10.23", "192.168.102.3 and 192.168.10.233"),
        ("email", "maya.okafor12@example.org", "maya.okafor13@example.org"),
        ("street_address", "1428 Elm Street", "77 Elm Street or 11428 Elm Street"),
    ],
)
def test_another_value_or_part_of_a_word_is_not_found(attribute, value, text):
    assert found(attribute, value, text) == []


def test_each_key_that_shares_a_value_is_told():
    index = ValueIndex([(1, "name", "Maya Okafor"), (2, "name", "Ben Okafor")])
    seen = [(one.key, one.certain) for one in index.find("Ask Ben Okafor.")]
    assert seen == [(2, True), (1, False)]


PIECES = st.sampled_from([*"aß1 0,+@.-%&;\\=ü張ั\u0301\u200b\ud800½", "%41", r"\u00e9", "Ã©", "Jr"])
AWKWARD = st.lists(PIECES, max_size=12).map("".join)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.sampled_from([*ATTRIBUTES[:10], "other_number"]), AWKWARD, AWKWARD)
def test_any_value_and_text_give_spans_inside_the_text(attribute, value, around):
    canonical(attribute, value)
    text = f"{around} {value} {around}"
    for one in ValueIndex([(1, attribute, value)]).find(text):
        assert 0 <= one.start < one.end <= len(text)
