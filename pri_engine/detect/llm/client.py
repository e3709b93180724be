"""One chat completion. Errors never repeat a server's words, which may quote us."""

import logging
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from pri_engine.detect.llm.context import ContextGauge
from pri_engine.detect.llm.settings import LLMSettings, api_key
from pri_engine.errors import InputError, ScanError

if TYPE_CHECKING:
    from openai import APIStatusError, OpenAI
    from openai.types.chat import ChatCompletion

# After this many calls in a row have used up their retries, each further call is tried once.
_FAILURES_BEFORE_GIVING_UP_RETRIES = 16
_ADVICE = {
    400: "; it may lack JSON-schema replies, or need a smaller --llm-chunk-chars",
    401: "; set UNPII_LLM_API_KEY",
    403: "; check UNPII_LLM_API_KEY",
    404: "; check the model's name, and that the URL ends in /v1 or is Azure's whole target URI",
}
# OpenAI's reasoning models refuse these. A request works without them.
_OPTIONAL = ("max_tokens", "temperature")
# As OpenAI, vLLM, llama.cpp and Ollama put it.
_OVER_CONTEXT = re.compile(r"context[ _](?:length|size|window)", re.IGNORECASE)
# With the instructions, a record this short fits the smallest context that servers start with.
_SURELY_FITS_BYTES = 500


class CutShort(ScanError):
    """A failure that a shorter text may not meet."""


class OverContext(CutShort):
    def __init__(self) -> None:
        super().__init__(
            "the prompt does not fit the server's context; give the model 4,096 tokens or more "
            "(for Ollama, OLLAMA_CONTEXT_LENGTH)"
        )


class _Refused(ScanError):
    """The server will never take this request."""


class _ServerDown(ScanError):
    """The openai client's retries did not get through."""


class _Reply(NamedTuple):
    content: str | None
    ending: str
    reasoned: bool
    prompt_tokens: int
    reply_tokens: int


class ChatClient:
    def __init__(self, settings: LLMSettings) -> None:
        self._client = _connect(settings)
        self._without_retries = self._client.with_options(max_retries=0)
        self._model = settings.model
        self._failures_in_a_row = 0
        self._left_out: frozenset[str] = frozenset()
        self._context = ContextGauge(self._count_tokens)

    def complete(self, request: Mapping[str, Any]) -> str:
        """The whole reply to the whole prompt. Raises ScanError otherwise."""
        was_limited = "max_tokens" not in self._left_out
        reply = self._send(request)
        if reply.ending == "length" and reply.reasoned and was_limited:
            self._left_out |= {"max_tokens"}  # the limit was reckoned for the answer alone
            reply = self._send(request)
        is_long = len(request["messages"][-1]["content"].encode()) > _SURELY_FITS_BYTES
        if is_long and self._context.was_exceeded(reply.prompt_tokens + reply.reply_tokens):
            raise OverContext
        if reply.ending in ("length", "content_filter"):
            kind = CutShort if reply.ending == "length" else ScanError
            raise kind(f"the reply was cut short (finish reason: {reply.ending})")
        if reply.content is None:
            raise ScanError("the model refused, or sent no text")
        return reply.content

    def _count_tokens(self, prompt: str) -> int | None:
        messages = [{"role": "user", "content": prompt}]
        try:
            reply = self._send({"model": self._model, "messages": messages}, max_tokens=1)
        except (OverContext, _Refused):
            return None
        return reply.prompt_tokens

    def _send(self, request: Mapping[str, Any], **always: int) -> _Reply:
        is_down = self._failures_in_a_row >= _FAILURES_BEFORE_GIVING_UP_RETRIES
        try:
            reply = self._ask(self._without_retries if is_down else self._client, request, always)
        except _ServerDown:
            self._failures_in_a_row += 1
            raise
        self._failures_in_a_row = 0
        return reply

    def _ask(
        self, client: "OpenAI", request: Mapping[str, Any], always: Mapping[str, int]
    ) -> _Reply:
        import openai

        sent = {key: value for key, value in request.items() if key not in self._left_out}
        try:
            return _read(client.chat.completions.create(**{**sent, **always}))
        except openai.APITimeoutError:
            raise _ServerDown("the server did not answer in time; see --llm-timeout") from None
        except openai.APIConnectionError:
            raise _ServerDown("the server could not be reached") from None
        except openai.APIStatusError as error:
            failure = _failure(error)
            named = {key for key in _OPTIONAL if key in sent and key in error.message}
            if not (named and isinstance(failure, _Refused)):
                raise failure from None
        except (openai.OpenAIError, ValueError, AttributeError, LookupError, TypeError):
            raise ScanError("the server's answer is not a chat completion") from None
        self._left_out |= named
        return self._ask(client, request, always)


def _connect(settings: LLMSettings) -> "OpenAI":
    try:
        import openai
    except ImportError:
        raise InputError(
            "the LLM detector needs the `llm` extra: pip install '.[llm]' in UnPII's folder"
        ) from None
    logging.getLogger("openai").setLevel(logging.WARNING)  # at DEBUG it logs request bodies
    url, key = urlsplit(settings.url), api_key() or "none"
    path, query = url.path.rstrip("/").removesuffix("/chat/completions"), dict(parse_qsl(url.query))
    return openai.OpenAI(
        base_url=f"{url.scheme}://{url.netloc}{path}",
        default_query=query,
        api_key=key,
        default_headers={"api-key": key} if "api-version" in query else None,  # Azure's header
        timeout=settings.timeout,
        max_retries=settings.retries,
        # A redirect would hand the text to a host that the user did not name.
        http_client=openai.DefaultHttpxClient(follow_redirects=False),
    )


def _read(completion: "ChatCompletion") -> _Reply:
    choice, usage = completion.choices[0], completion.usage
    content = choice.message.content if isinstance(choice.message.content, str) else None
    extra = choice.message.model_extra or {}
    reasoned = (
        extra.get("reasoning")
        or extra.get("reasoning_content")
        or (content or "").lstrip().startswith("<think>")
        or (usage and getattr(usage.completion_tokens_details, "reasoning_tokens", 0))
    )
    counts = (usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else (0, 0)
    return _Reply(content, choice.finish_reason, bool(reasoned), int(counts[0]), int(counts[1]))


def _failure(error: "APIStatusError") -> ScanError:
    status = error.status_code
    cause = f"the server answered HTTP {status}{_ADVICE.get(status, '')}"
    if status == 413 or _OVER_CONTEXT.search(error.message):
        return OverContext()
    if status >= 500:
        return _ServerDown(cause)
    return _Refused(cause) if status in (400, 422) else ScanError(cause)
