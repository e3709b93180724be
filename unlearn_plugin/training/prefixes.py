"""Where texts that start alike part ways."""

from collections.abc import Collection, Iterable, Sequence
from operator import contains

_Node = dict[int, "_Node"]


class PrefixTree:
    def __init__(self, texts: Iterable[Sequence[int]]) -> None:
        self._root: _Node = {}
        for text in texts:
            node = self._root
            for token in text:
                node = node.setdefault(token, {})

    def choices(self, text: Sequence[int]) -> list[Collection[int]]:
        """For each position, the tokens with which the tree's texts go on from the same start."""
        node = self._root
        found: list[Collection[int]] = []
        for token in text:
            found.append(node.keys())
            node = node.get(token, {})
        return found

    def shared_start(self, text: Sequence[int]) -> int:
        """With how many of its tokens one of the tree's texts begins too."""
        return sum(map(contains, self.choices(text), text))

    def continuations(self, text: Sequence[int]) -> list[set[int]]:
        """The same for texts of the tree that have begun anywhere before each position."""
        found: list[set[int]] = []
        begun: list[_Node] = []
        for token in text:
            found.append(set().union(*begun))
            begun = [node[token] for node in (self._root, *begun) if token in node]
        return found
