import pytest

from pri_engine import Engine, load_policy
from pri_engine.detect.languages import language_of, unread_languages

UNREAD = {
    "sv": "Hej, jag har diabetes och behöver ändra min leverans.",
    "fi": "Olen raskaana enkä voi lentää ensi viikolla.",
    "cs": "Mám cukrovku a potřebuji změnit objednávku.",
    "hu": "Cukorbeteg vagyok, szeretném lemondani a rendelést.",
    "ro": "Am diabet și vreau să anulez comanda.",
    "tr": "Şeker hastasıyım, siparişimi iptal etmek istiyorum.",
    "el": "Έχω διαβήτη και θέλω να ακυρώσω την παραγγελία.",
    "ru": "У меня диабет, я хочу отменить заказ.",
    "ar": "أنا مصاب بالسكري وأريد إلغاء الطلب",
    "hi": "मुझे मधुमेह है और मैं ऑर्डर रद्द करना चाहता हूँ।",
    "ja": "糖尿病があります。注文を取り消したいです。",
    "ko": "저는 당뇨병이 있어서 주문을 취소하고 싶어요.",
    "th": "ฉันเป็นเบาหวานและต้องการยกเลิกคำสั่งซื้อ",
    "vi": "Tôi bị tiểu đường và muốn hủy đơn hàng.",
    "ca": "Tinc diabetis i voldria anul·lar la meva comanda d'aquesta setmana.",
}


@pytest.mark.parametrize(("code", "text"), UNREAD.items(), ids=UNREAD)
def test_a_language_that_we_do_not_read_is_named(code, text):
    assert unread_languages({"text": text}) == [code]


def test_one_such_sentence_in_a_long_english_record_is_enough():
    text = "Thank you for writing to us. " * 200 + UNREAD["sv"] + " We will reply soon."
    assert unread_languages({"system": "Be brief.", "user": text, "x": UNREAD["el"]}) == [
        "el",
        "sv",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "ok thx",
        "lol idk tbh, gonna ask tmrw",
        "Oluwaseun Adeyemi",
        "SAARA KANGAS",
        "hi its hannele liukkonen",
        "Please forward this to Väinö Hämäläinen in Jyväskylä.",
        "for idx, val in enumerate(xs): acc += np.sqrt(val)",
        "https://fernpost.net/hjalp/vanliga-fragor?sprak=sv",
        "4111 1111 1111 1111",
        "Let α and β be the angles, so that α + β = π.",
        "Sertraline 50mg od, omeprazole 20mg bd",
        "Ich möchte meine Bestellung stornieren.",
        "Quisiera anular el pedido de ayer.",
        "Queria cancelar a encomenda de ontem.",
        "Ik wil mijn bestelling annuleren.",
        "Chciałbym anulować wczorajsze zamówienie.",
        "Vorrei annullare l'ordine di ieri.",
        "Je voudrais annuler ma commande.",
        "我想取消昨天的订单。",
        "",
    ],
)
def test_names_code_numbers_and_the_languages_that_we_read_raise_no_alarm(text):
    assert unread_languages({"text": text}) == []


def test_a_score_names_what_was_not_read():
    engine = Engine(load_policy("gdpr"))
    assert engine.score(UNREAD["fi"]).unread_languages == ["fi"]
    assert engine.score("I would like to cancel.").unread_languages == []


def test_a_text_too_short_to_tell_has_no_language():
    assert language_of("Veuillez effacer toutes mes données personnelles.") == "fr"
    assert language_of("12345") is None
