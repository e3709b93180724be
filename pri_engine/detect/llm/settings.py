"""Where the LLM detector sends text, and how patiently."""

import os
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from pri_engine.detect.llm.chunks import SMALLEST_CHUNK
from pri_engine.errors import InputError

_KEY_VARIABLES = ("UNPII_LLM_API_KEY", "OPENAI_API_KEY")


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "unpii"


def api_key() -> str | None:
    return next(filter(None, map(os.environ.get, _KEY_VARIABLES)), None)


@dataclass(frozen=True)
class LLMSettings:
    """An OpenAI-compatible server. The key is read from UNPII_LLM_API_KEY or OPENAI_API_KEY."""

    url: str = field(repr=False)
    model: str
    _: KW_ONLY
    cache: Path | None = field(default_factory=default_cache)
    """A folder, or None to keep nothing."""
    concurrency: int = 8
    timeout: float = 120.0
    retries: int = 3
    chunk_chars: int = 4000

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise InputError("the LLM's URL must look like http://localhost:8000/v1")
        if self.concurrency < 1 or self.retries < 0 or not self.timeout > 0:
            raise InputError(
                "the LLM's concurrency and timeout must be positive, retries 0 or more"
            )
        if self.chunk_chars < SMALLEST_CHUNK:
            raise InputError(f"the LLM's chunks must hold at least {SMALLEST_CHUNK} characters")

    @property
    def host(self) -> str:
        """Host and port, without any user name or password in the URL."""
        return urlsplit(self.url).netloc.rpartition("@")[2]
