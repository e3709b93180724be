"""Runs each recognizer on the texts that trigger it, and on no others."""

from collections import defaultdict
from collections.abc import Sequence

from pri_engine.detect.base import Hit, named
from pri_engine.detect.passage import Passage, longest_number
from pri_engine.detect.recognizers.base import Recognizer


class Dispatch:
    def __init__(self, recognizers: Sequence[Recognizer]) -> None:
        self._recognizers = recognizers

    def hits(self, passages: Sequence[Passage]) -> list[list[Hit]]:
        """One recognizer at a time over all passages, which keeps its code in the CPU's cache."""
        by_tag: dict[str, list[int]] = defaultdict(list)
        for index, passage in enumerate(passages):
            for tag in passage.tagged:
                by_tag[tag].append(index)
        digits = list(map(longest_number, passages))
        found: list[list[Hit]] = [[] for _ in passages]
        for recognizer in self._recognizers:
            chosen = {index for tag in recognizer.triggers for index in by_tag.get(tag, ())}
            if (fewest := recognizer.fewest_digits) is not None:
                chosen.update([index for index, count in enumerate(digits) if count >= fewest])
            if type(recognizer).is_triggered is not Recognizer.is_triggered:
                test = recognizer.is_triggered
                chosen.update([i for i, p in enumerate(passages) if i not in chosen and test(p)])
            elif not recognizer.triggers and fewest is None:
                chosen.update(range(len(passages)))
            for index in chosen:
                found[index] += named(recognizer.find(passages[index]), recognizer.name)
        return found
