"""One chat completion, with retries. Errors never repeat a server's words, which may quote us."""

import logging
import random
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from pri_engine.detect.llm.settings import LLMSettings, api_key
from pri_engine.errors import InputError, ScanError

_FIRST_PAUSE_S = 0.5
_LONGEST_PAUSE_S = 300.0
_RETRIED_STATUSES = (408, 409, 429)
# After this many calls in a row have used up their retries, each further call is tried once.
_FAILURES_BEFORE_GIVING_UP_RETRIES = 16
_ADVICE = {
    400: "; it may lack JSON-schema replies, or need a smaller --llm-chunk-chars",
    401: "; set UNPII_LLM_API_KEY",
    403: "; check UNPII_LLM_API_KEY",
    404: "; check the model's name, and that the URL ends in /v1",
}


class _PassingFailure(ScanError):
    """A failure that another try may not meet."""

    def __init__(self, cause: str, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class ChatClient:
    def __init__(self, settings: LLMSettings) -> None:
        try:
            import openai
        except ImportError:
            raise InputError(
                "the LLM detector needs the `llm` extra: pip install '.[llm]' in UnPII's folder"
            ) from None
        logging.getLogger("openai").setLevel(logging.WARNING)  # at DEBUG it logs request bodies
        self._retries = settings.retries
        self._failures_in_a_row = 0
        self._client = openai.OpenAI(
            base_url=settings.url.rstrip("/").removesuffix("/chat/completions"),
            api_key=api_key() or "none",
            timeout=settings.timeout,
            max_retries=0,
            # A redirect would hand the text to a host that the user did not name.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def complete(self, request: Mapping[str, Any]) -> str:
        """The whole reply's text. Raises ScanError otherwise."""
        server_is_down = self._failures_in_a_row >= _FAILURES_BEFORE_GIVING_UP_RETRIES
        attempt = 0
        while True:
            try:
                reply = self._ask(request)
            except _PassingFailure as failure:
                pause = failure.retry_after
                hopeless = server_is_down if pause is None else pause > _LONGEST_PAUSE_S
                if attempt == self._retries or hopeless:
                    self._failures_in_a_row += 1
                    raise ScanError(str(failure)) from None
                backoff = _FIRST_PAUSE_S * 2**attempt * random.uniform(0.75, 1)
                time.sleep(min(backoff, _LONGEST_PAUSE_S) if pause is None else pause)
                attempt += 1
            else:
                self._failures_in_a_row = 0
                return reply

    def _ask(self, request: Mapping[str, Any]) -> str:
        import openai

        try:
            completion = self._client.chat.completions.create(**request)
            choice = completion.choices[0]
            ending, content = choice.finish_reason, choice.message.content
        except openai.APITimeoutError:
            raise _PassingFailure("the server did not answer in time; see --llm-timeout") from None
        except openai.APIConnectionError:
            raise _PassingFailure("the server could not be reached") from None
        except openai.APIStatusError as error:
            status = error.status_code
            cause = f"the server answered HTTP {status}{_ADVICE.get(status, '')}"
            if status in _RETRIED_STATUSES or status >= 500:
                raise _PassingFailure(cause, _retry_after(error.response.headers)) from None
            raise ScanError(cause) from None
        except (openai.OpenAIError, ValueError, AttributeError, LookupError, TypeError):
            raise ScanError("the server's answer is not a chat completion") from None
        if ending in ("length", "content_filter"):
            raise ScanError(f"the reply was cut short (finish reason: {ending})")
        if not isinstance(content, str):
            raise ScanError("the model refused, or sent no text")
        return content


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """Retry-After holds seconds or a date."""
    value = headers.get("retry-after", "")
    try:
        return max(0.0, float(value))
    except ValueError:
        pass
    try:
        return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):
        return None
