"""Picks the recognizers that a text triggers, without asking each of them."""

from collections import defaultdict
from collections.abc import Sequence

from pri_engine.detect.passage import Passage, longest_number
from pri_engine.detect.recognizers.base import Recognizer


class Dispatch:
    def __init__(self, recognizers: Sequence[Recognizer]) -> None:
        self._always: list[Recognizer] = []
        self._tested: list[Recognizer] = []
        self._by_tag: dict[str, list[Recognizer]] = defaultdict(list)
        self._by_digits: list[tuple[int, Recognizer]] = []
        for recognizer in recognizers:
            for tag in recognizer.triggers:
                self._by_tag[tag].append(recognizer)
            if recognizer.fewest_digits is not None:
                self._by_digits.append((recognizer.fewest_digits, recognizer))
            if type(recognizer).is_triggered is not Recognizer.is_triggered:
                self._tested.append(recognizer)
            elif not recognizer.triggers and recognizer.fewest_digits is None:
                self._always.append(recognizer)

    def triggered_by(self, passage: Passage) -> set[Recognizer]:
        chosen = set(self._always)
        for tag in passage.tagged:
            chosen.update(self._by_tag.get(tag, ()))
        if digits := longest_number(passage):
            chosen.update([each for fewest, each in self._by_digits if digits >= fewest])
        chosen.update(
            [each for each in self._tested if each not in chosen and each.is_triggered(passage)]
        )
        return chosen
