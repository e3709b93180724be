"""Tells whether a server cut a prompt to its context without saying so, as Ollama does.

A server counts the tokens that it kept. So a filler prompt of known length shows whether it
cuts, and to how many tokens. A reply that comes near that number is not to be trusted.
"""

import math
import threading
from collections.abc import Callable

# Ollama first drops earlier messages one by one, which leaves the count just under the limit.
_MARGIN = 100
# A count below this is a gateway's placeholder: no context is so small.
_SMALLEST_CONTEXT = 250


class ContextGauge:
    def __init__(self, count_tokens: Callable[[str], int | None]) -> None:
        """`count_tokens` sends a prompt, and gives the server's count or None if it was refused."""
        self._count_tokens = count_tokens
        self._lock = threading.Lock()
        self._cut_to: int | None = None
        self._takes_whole = 0.0

    def was_exceeded(self, tokens: int) -> bool:
        """For a prompt and its reply that the server counted as this many tokens."""
        if tokens < _SMALLEST_CONTEXT:
            return False
        # Some versions cut a prompt to half of the context.
        proof = 2 * (tokens + _MARGIN)
        with self._lock:
            if self._cut_to is None and self._takes_whole < proof:
                self._measure(proof * 3 // 2)  # enough for somewhat longer records too
        return self._cut_to is not None and tokens + _MARGIN > self._cut_to

    def _measure(self, words: int) -> None:
        # The number comes first so that no cached prefix is left out of the count.
        kept = self._count_tokens(f"{words}{' word' * words}")
        if kept is None:
            self._takes_whole = math.inf  # it says so when a prompt is too long
        elif kept < words:
            self._cut_to = kept
        else:
            self._takes_whole = words
