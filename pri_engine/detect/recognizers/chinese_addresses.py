"""Chinese street addresses, with the province, city and district before them."""

import re
from collections.abc import Iterator

from pri_engine.detect.base import CERTAIN, LABELLED, Hit
from pri_engine.detect.lexicon import HAN, derived, is_han, words
from pri_engine.detect.passage import Passage
from pri_engine.detect.recognizers.base import Recognizer

_NUMBER = r"(?:[A-Za-z]?\d{1,5}(?:-\d{1,4})?|[一二三四五六七八九十百零〇]{1,5}|[A-Z])"
_PART = r"(?:号楼|号院|号|號|弄|栋|幢|座|单元|层|楼|室|组|期|房)"
_ESTATE = "小区|花园|公寓|大厦|家园|苑|广场|中心"
_HOUSE = re.compile(
    rf"(?:路|街|大道|巷|胡同|弄|村|里|{_ESTATE})"
    rf"[东西南北中]?(?:[一二三四五六\d]段)?[甲乙]? ?{_NUMBER} ?{_PART}"
    rf"(?: ?(?:[{HAN}]{{1,6}}(?:{_ESTATE}))?{_NUMBER}{_PART}){{0,6}}(?:\d{{3,4}}(?!\d))?"
)
_DIVISION = re.compile(rf"[{HAN}]{{1,7}}?(?:省|自治区|自治州|市|新区|(?<![小社园校])区|县|镇|乡)")
_HAS_HAN = re.compile(f"[{HAN}]")
_STREET_WORD = re.compile("[东西南北中]?(?:路|街|大道|大街)")
_RANK = re.compile("省|市|(?:壮族|回族|维吾尔)?自治区|区|县")
_NOT_IN_PLACE = frozenset("的了是在到至于往给从我你他她们这那个住址为寄送去请搬把和哪么")
_PROVINCES = words("chinese_province")
_LONGEST_PREFIX = 30


class ChineseAddressRecognizer(Recognizer):
    def is_triggered(self, passage: Passage) -> bool:
        return not passage.text.isascii() and bool(_HAS_HAN.search(passage.text))

    def find(self, passage: Passage) -> Iterator[Hit]:
        text = passage.text
        for house in _HOUSE.finditer(text):
            start = _address_start(text, house.start())
            street = min(_region_end(text, start), max(house.start() - 2, start))
            if house.start() > start and not text.startswith("线", house.end()):
                yield Hit("street_address", street, house.end(), CERTAIN)
                if street > start:
                    yield Hit("region", start, street, LABELLED)


def _address_start(text: str, street_word: int) -> int:
    start = street_word
    while start > max(street_word - _LONGEST_PREFIX, 0):
        character = text[start - 1]
        in_name = character == "和" and text[start] == "平"
        if not is_han(character) or (character in _NOT_IN_PLACE and not in_name):
            break
        start -= 1
    listed = (i for i in range(start, street_word - 3) if _listed_end(text, i) > i)
    return next(listed, start)


def _listed_end(text: str, start: int) -> int:
    for end in range(min(start + 4, len(text)), start + 1, -1):
        if text[start:end] in _PROVINCES or text[start:end] in derived("chinese_places"):
            suffix = _RANK.match(text, end)

            return suffix.end() if suffix else end
    return start


def _region_end(text: str, start: int) -> int:
    """Where "浙江省杭州市西湖区" or "广东深圳" ends; `start` if there is none."""
    end = start
    for _ in range(5):
        listed = _listed_end(text, end)
        division = _DIVISION.match(text, end)
        if listed > end and not _STREET_WORD.match(text, listed):
            end = listed
        elif division and _is_a_name(division.group()):
            end = division.end()
        else:
            break
    return end


def _is_a_name(division: str) -> bool:
    is_common_noun = division.endswith(("城市", "郊区", "市区", "超市", "地区", "家乡", "小镇"))
    return (
        len(division) > 2
        and _NOT_IN_PLACE.isdisjoint(division)
        and not is_common_noun
        and not re.search("[路街]", division)
    )
