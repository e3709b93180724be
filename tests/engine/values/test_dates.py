import pytest

from pri_engine.values import fold
from pri_engine.values.dates import UNSTATED, longest_dates, read_dates


@pytest.mark.parametrize(
    "written",
    [
        *("1984-05-21", "19840521", "21.05.1984", "May 21st, 1984", "21-May-1984", "1984 May 21"),
        *("the twenty-first of May 1984", "May twenty first, 1984", "21. Mai 1984"),
        *("am einundzwanzigsten Mai 1984", "le vingt et un mai 1984", "21 de mayo de 1984"),
        *("veintiuno de mayo del 1984", "21 maggio 1984", "21 mei 1984", "21-go maja 1984 r."),
        *("dwudziestego pierwszego maja 1984", "21 de maio de 1984", "21 мая 1984"),
        *("1984年5月21日", "一九八四年五月二十一日", "1984년 5월 21일"),
    ],
)
def test_one_day_in_every_language(written):
    assert read_dates(written) == [(1984, 5, 21)]


@pytest.mark.parametrize("written", ["1er août 1990", "1º de agosto de 1990", "1° ago 1990"])
def test_the_first_of_a_month_has_an_ending(written):
    assert read_dates(written) == [(1990, 8, 1)]


def test_an_unclear_order_gives_both_days_and_the_likelier_first():
    assert read_dates("03/04/1990") == [(1990, 3, 4), (1990, 4, 3)]
    assert read_dates("03.04.1990") == [(1990, 4, 3), (1990, 3, 4)]


@pytest.mark.parametrize("text", ["May 1984", "12 out of 84", "32/01/1990", "10.1.12.3", "1984"])
def test_what_is_no_whole_date(text):
    assert read_dates(text) == []


def test_partial_dates_are_read_on_request_and_never_overlap():
    text = fold("3 May 1984, in June 1990, on 4 July, in 2001, 3 set aside, 1975年")
    found = [
        (text[own[0].start : own[0].end], own[0].date) for own in longest_dates(text, partial=True)
    ]
    assert found == [
        ("3 may 1984", (1984, 5, 3)),
        ("june 1990", (1990, 6, UNSTATED)),
        ("4 july", (UNSTATED, 7, 4)),
        ("2001", (2001, UNSTATED, UNSTATED)),
        ("1975年", (1975, UNSTATED, UNSTATED)),
    ]
