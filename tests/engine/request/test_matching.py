import pytest

from pri_engine import Engine, load_policy
from pri_engine.records import to_record
from pri_engine.request.matching.evidence import Evidence
from pri_engine.request.matching.trail import Trail, found_values


def chat(*turns, **metadata):
    roles = ("user", "assistant")
    messages = [{"role": roles[at % 2], "content": text} for at, text in enumerate(turns)]
    return {"messages": messages, **metadata}


@pytest.mark.parametrize(
    "text",
    [
        "MAYA OKAFOR called.",
        "thx, maya okafor",
        "Máya Ọkafor's order",
        "Ma\u200bya\xa0Okafor",
        "Okafor, Maya",
        "\x1b[32mmaya.okafor@example.org\x1b[0m",
        "Patient: OKAFOR, Maya Phone: none",
        "Maya R. Okafor",
        '{"body": "Regards,\\nMaya Okafor"}',
        "请联系Maya Okafor处理",
        "Write to Maya.Okafor@Example.org.",
        "maya.okafor+shop@example.org",
        "(312) 555-0172",
        "call 312.555.0172.",
        "+13125550172",
        "1-312-555-0172",
        "call my cell312-555-0172",
        "card 4539187026451135",
        "４５３９－１８７０－２６４５－１１３５",
        "4539 1870 2645 1135 09/28",
        "ssn 536 22 1487",
        "Maya Okafor was born on 23 September 1984.",
        "Maya Okafor lives at 4821 Larkmoor Dr.",
        "Maya Okafor, maya.okafor@example.org, new phone 503-555-0164",
    ],
)
def test_their_records_are_found_in_any_formatting(verdict, text):
    assert verdict(text) == "forget"


@pytest.mark.parametrize(
    "text",
    [
        "The Himalayas and the Mayan calendar.",
        "Amaya Okaforson called.",
        "Maya Lindqvist called.",
        "Order 931255501728 shipped.",
        "Ref 77-536-22-1487-3",
        "Loss 0.3125550172",
        "Part X3125550172Y",
        "A female customer, born on 1984-09-23.",
        "She lives at 14821 Larkmoor Drive.",
    ],
)
def test_nothing_matches_inside_another_word_or_number(verdict, text):
    assert verdict(text) == "retain"


@pytest.mark.parametrize(
    "text",
    [
        "Maya called.",
        "Ms. Okafor called.",
        "M. Okafor called.",
        "Maya O. called.",
        "Maya Okafr called.",
        "Maya Okafor-Smith called.",
        "Guests: Ben Okafor, Maya Lin",
        "Maya Okafor, m.okafor@example.net",
        "Maya Okafor's SSN is 641-27-3580.",
        "Maya Okafor was born on 1991-02-03.",
        "maya.okafor@example.org.uk",
        "Deliver to 4821 Larkmoor Dr.",
        "+44 312 555 0172",
    ],
)
def test_doubt_goes_to_review(verdict, text):
    assert verdict(text) == "review"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Jürgen Weiß", "JUERGEN WEISS", "forget"),
        ("Juergen Mueller", "Jürgen Müller", "forget"),
        ("Søren Łukasz", "Soren Lukasz", "forget"),
        ("Okafor, Maya", "Maya Okafor", "forget"),
        ("Dr. Maya Rose Okafor", "Maya Okafor", "forget"),
        ("Maya Rose Okafor", "Maya T. Okafor", "review"),
        ("Jean-Luc O'Brien", "jean luc obrien", "forget"),
        ("Maartje van der Sluys", "van der Sluys, Maartje", "forget"),
        ("Maartje van der Sluys", "The van is late.", "retain"),
        ("Will Rose", "They will prune the rose.", "retain"),
        ("Ann Lee", "Joann Leeds called.", "retain"),
        ("Maya", "Maya called.", "review"),
        ("Ольга Петрова", "ПЕТРОВА ОЛЬГА", "forget"),
        ("邵雨桐", "请把包裹寄给邵雨桐谢谢", "forget"),
        ("邵雨桐", "邵女士来电。", "review"),
        ("王芳", "姓名：王芳", "forget"),
        ("王芳", "我叫王芳芳，你好。", "review"),
    ],
)
def test_names_match_across_spellings(verdict, name, text, expected):
    assert verdict(text, {"name": [name]}) == expected


def test_a_national_phone_number_matches_its_international_form(verdict):
    assert verdict("Tel. +49 (0)30 1234567", {"phone": ["030/1234567"]}) == "forget"


def test_a_chinese_mobile_number_matches_with_its_country_code(verdict):
    assert verdict("电话+86-138-1234-5678", {"phone": ["13812345678"]}) == "forget"


def test_a_number_typed_the_american_way_is_doubtful_in_another_country(verdict):
    person = {"phone": ["(312) 555-0172"]}
    assert verdict("Call +39 312 555 0172", person) == "review"
    assert verdict("Call +1 312 555 0172", person) == "forget"


def test_fields_that_are_not_scanned_still_say_whose_a_record_is(verdict):
    assert verdict({"text": "Hello.", "meta": {"from": "maya.okafor@example.org"}}) == "forget"


def test_a_name_split_over_two_fields_is_not_lost(verdict):
    assert verdict({"text": "Hello.", "first": "Maya", "last": "Okafor"}) == "forget"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tel 312-555-0172/312-555-0188", "forget"),
        ("Desk line 312-555-0172x44", "forget"),
        ("https://chat.example.org/send/13125550172?text=hi", "forget"),
        ("Mon numéro est 3125550172", "forget"),
        (chat("Maya here.", "Hi.", customer_email="finch3@example.net"), "retain"),
        ("Text me on 3125550172", "forget"),
        ("Write to maya.okafor&#64;example.org", "forget"),
        ("Phone #3125550172", "forget"),
        ("Voicemail left for 3125550172 about invoice 7731", "forget"),
        ("Ring 555-0172 tonight.", "review"),
        ("Ring (212) 555-0172 tonight.", "retain"),
        ("The order number for the lamp is 3125550172", "review"),
        ("3125550172 is your order number.", "review"),
        ({"question": "Which order number?", "answer": "It's 3125550172"}, "review"),
        ("See ORD-3125550172", "review"),
        ("Membership number 3125550172", "review"),
        ({"text": "Shipped.", "created_at": 3125550172}, "review"),
        ("Maya Okafor, born in 1961", "review"),
        ("Order number: 3125550172", "review"),
        ("Pallet 3125550172 left the depot.", "review"),
        ("Invoice 536221487 is overdue.", "review"),
        ("Maya Okafor, born 9 April 1923", "review"),
        ("Attendees: Ben Okafor, Maya Lindqvist.", "review"),
    ],
)
def test_a_number_counts_by_what_stands_around_it(verdict, text, expected):
    assert verdict(text) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Mark Price", "It sells when the mark price falls.", "review"),
        ("Mark Price", "The Mark Price is updated each second.", "review"),
        ("Mark Price", "Mark Price asked for a refund.", "forget"),
        ("Robert Hale Jr.", "Robert Hale Sr. renewed.", "review"),
        ("Robert Hale", "Robert Hale Jr. renewed.", "review"),
        ("Robert Hale", "Robert Hale, senior engineer, renewed.", "forget"),
        ("James Taylor", "Taylor James asked for an invoice.", "review"),
        ("James Taylor", "Thanks Taylor, James will call.", "review"),
        ("James Taylor", "Name: Taylor, James", "forget"),
        ("James Taylor", "Pay James Taylor Ltd by Friday.", "review"),
        ("Ann Lee", "Mary Ann Lee called.", "review"),
        ("Anna Kowalska", "Wysłano fakturę do Anny Kowalskiej.", "review"),
        ("Иван Иванов", "Письмо отправлено Ивану Иванову.", "review"),
        ("Liisa Mäki", "Lasku lähetettiin Liisalle.", "review"),
        ("Paweł Kozioł", "Dzwoniłem do Pawła Kozła.", "review"),
        ("Jan Kowalski", "faktura dla jana kowalskiego", "review"),
        ("Лев Белый", "Звонок от Льва Белого.", "review"),
        ("Иван Петров", "Ivan Petrov asked for the bill.", "review"),
        ("Satu Lahti", "Tässä on Satun ja Satu Lahden tilaus.", "review"),
        ("John Smith", "Joan Smart asked for the bill.", "retain"),
        ("René Côté", "Ren\ufffd C\ufffdt\ufffd called.", "review"),
        ("René Côté", "?q=Ren%E9%20C%F4t%E9", "forget"),
        ("Jörg Weiß", r"b'J\xc3\xb6rg Wei\xc3\x9f'", "forget"),
        ("Ольга Петрова", "Ольга Петрова".encode("cp1251").decode("latin-1"), "review"),
        ("Anna Maria Rossi", "Maria Anna Rossi paid.", "review"),
        ("April Sales", "April sales rose by a tenth.", "review"),
        ("Frank Reply", "Thanks for your frank reply.", "review"),
        ("John Smith", "Hello, my name is john smith.", "forget"),
        ("Alan Reed", "Alan Reed Junior renewed.", "review"),
        ("Victoria Park", "Meet me in Victoria Park.", "review"),
        ("김민준", "김민준은 환불을 요청했다.", "forget"),
    ],
)
def test_a_name_that_may_be_anothers_goes_to_review(verdict, name, text, expected):
    assert verdict(text, {"name": [name]}) == expected


@pytest.mark.parametrize(
    "row",
    [
        chat("I'm Tom Reyes. Send it to Maya Okafor, maya.okafor@example.org.", "Done."),
        chat("My neighbour Maya Okafor took the parcel.", "Sorry to hear that."),
        chat("I want to send flowers to Maya Okafor.", "To which address?"),
        chat("My plumber, Maya Okafor, said the valve is faulty.", "Sorry."),
        chat("I'm Maya Lindqvist. Maya Okafor sold me this bike.", "Hi Maya."),
        chat("I keep getting calls from 312-555-0172.", "I can block it."),
        {"prompt": "I lent my laptop to Maya Okafor and it broke.", "completion": "Bring it in."},
        chat("Where is my parcel?", "It was left with your neighbour, Maya Okafor."),
        chat("My account shows Maya Okafor's address, not mine.", "Sorry."),
        chat("Has Maya Okafor paid?", "Hi Tom, I cannot tell you that."),
        chat("Please add a guest. Her email is maya.okafor@example.org.", "Added."),
        {"text": "Customer Tom Reyes says that Maya Okafor has his parcel."},
        chat("Maya Okafor sent me.", "Welcome.", customer_email="tom.reyes@example.net"),
    ],
)
def test_another_customers_chat_that_mentions_them_goes_to_review(verdict, row):
    assert verdict(row) == "review"


@pytest.mark.parametrize(
    "row",
    [
        chat("I'm Maya Okafor. My neighbour Tom Reyes took the parcel.", "Sorry, Maya."),
        chat("Tom Reyes told me to write. My email is maya.okafor@example.org.", "Thanks."),
        chat("I booked a table under Maya Okafor for Friday.", "Found it."),
        chat("I need a refund. Maya Okafor, maya.okafor@example.org", "Refunded."),
        {"question": "I need to know Maya Okafor's SSN.", "answer": "Her SSN is 536-22-1487."},
        chat("I sent an email from maya.okafor@example.org last week.", "Sorry."),
        chat("Hello", "I'm Sam Patel. Who is this?", "Maya Okafor", "Thanks, Maya."),
        chat("Hi Sam, it's about maya.okafor@example.org", "Found it.", "Thanks, Sam", "Bye."),
        chat("Tom Reyes has my parcel.", "Sorry.", customer_email="maya.okafor@example.org"),
    ],
)
def test_their_own_chat_is_theirs_whoever_else_it_names(verdict, row):
    assert verdict(row) == "forget"


@pytest.mark.parametrize(
    ("other", "leads"),
    [
        (chat("How many points are on LC-55821937?", "Forty."), True),
        (chat("Hello", "Hello", agent_email="sam.patel@example.com"), False),
    ],
)
def test_the_trail_follows_their_numbers_but_not_their_agent(other, leads):
    own = chat("My loyalty card is LC-55821937.", "Thanks.", agent_email="sam.patel@example.com")
    engine, trail = Engine(load_policy("gdpr")), Trail()
    trail.add(1, found_values(Evidence(to_record(own), engine.score(own), engine), 1, []), "here")
    trail.follow(Evidence(to_record(other)), 2)
    assert bool(trail.leads()) == leads


@pytest.mark.parametrize(
    ("other", "own"),
    [
        ("My spouse {} will sign.", "My name is {}. My spouse will sign."),
        ("Meine Mutter {} unterschreibt.", "Ich heiße {}. Meine Mutter unterschreibt."),
        ("我的妻子{}会签字。", "我叫{}，我的妻子会签字。"),
        ("Ma sœur {} va signer.", "Je m’appelle {} et ma sœur va signer."),
        ("Mi esposa {} firmará.", "Me llamo {} y mi esposa firmará."),
        ("Mia moglie {} firmerà.", "Mi chiamo {} e mia moglie firmerà."),
        ("Mijn buurvrouw {} tekent.", "Ik ben {} en mijn buurvrouw tekent."),
        ("Moja żona {} podpisze.", "Nazywam się {}, a moja żona podpisze."),
        ("A minha mãe {} vai assinar.", "Sou a {} e a minha mãe vai assinar."),
    ],
)
def test_who_is_speaking_is_read_in_every_language(verdict, other, own):
    verdicts = [verdict(chat(text.format("Maya Okafor"), "OK.")) for text in (other, own)]
    assert verdicts == ["review", "forget"]


@pytest.mark.parametrize(
    ("name", "row", "expected"),
    [
        ("José López", "Soy José López García", "review"),
        ("José López", "hola, soy josé lópez garcía", "review"),
        ("José López", "Soy José López y quiero mi factura.", "forget"),
        ("José López García", "Soy Ana López García.", "retain"),
        ("João Silva", "Sou o João Silva dos Santos.", "review"),
        ("José López", "Estudia en el Colegio José López.", "review"),
        ("Maya Okafor", "Deliver to Maya Okafor Primary School.", "review"),
        ("Maya Okafor", "We gave Maya Okafor Premium status.", "forget"),
        ("Maya Okafor", "Wir haben Maya Okafor Geld überwiesen.", "forget"),
        ("Maya Okafor", "Ben Okafor called. Mr Okafor wants a refund.", "retain"),
        ("Maya Okafor", "Mail ben.okafor@example.net today.", "retain"),
        ("Maya Okafor", "Customer Okafor called.", "review"),
        ("Will Brown", chat("I'm Tom Reyes. Will you send the brown one?", "Yes."), "retain"),
        ("Maya Okafor", "Okafor, Mike: returned. Mail mokafor@example.net.", "retain"),
        ("Maya Okafor", "Mail mokafor@example.net.", "review"),
        ("Maya Okafor", chat("I'm Ben Okafor. My friend Maya sent me.", "Hi."), "retain"),
        ("Troy Harris", "Timothy Harris called.", "retain"),
        ("Sherri Stone", chat("I'm Tom Reyes. Sherry sent me.", "Hi."), "retain"),
        ("Robert Okafor", "Bob Okafor called.", "review"),
        ("Sarah Meyer", "Sara Meyer called.", "review"),
        ("Mario Rossi", "Maria Rossi called about the bill.", "retain"),
        ("Maya Okafor", chat("I'm Tom Reyes. Maya said to write.", "Hi Tom."), "retain"),
        ("Maya Okafor", chat("Hello", "I'm Maya, how can I help?", "Thanks, Maya."), "retain"),
        ("Maya Okafor", chat("I'm Ben Okafor. My wife Maya is ill.", "Sorry."), "review"),
        ("Maya Okafor", chat("I'm Tom Reyes. Mrs Okafor has it.", "Hi Tom."), "review"),
        ("Maya Okafor", chat("It's Maya. Tom Reyes has my parcel.", "Sorry."), "review"),
    ],
)
def test_only_a_real_doubt_about_a_name_goes_to_review(verdict, name, row, expected):
    assert verdict(row, {"name": [name]}) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'm Maya Okafor and I'm 81.", "review"),
        ("Maya Okafor, aged 81, called.", "review"),
        ("Soy Maya Okafor y tengo 81 años.", "review"),
        ("I'm Maya Okafor and I am 39 years old.", "forget"),
        ("I'm Maya Okafor. My mother is 81 years old.", "forget"),
        ("I'm Maya Okafor and I'm 81 miles away.", "forget"),
        ("I'm Maya Okafor. My sister's email is ada@example.net.", "forget"),
        ("Ring **312 555** 0172", "forget"),
        ("Ring <b>312</b> 555 <i>0172</i>", "forget"),
    ],
)
def test_only_her_own_details_speak_for_or_against_her(verdict, text, expected):
    assert verdict(chat(text, "Noted.")) == expected
