"""Each mock behaves as that server's documentation or source says."""

import json
import re

import pytest

from pri_engine import LLMSettings, ScanError
from pri_engine.detect.llm import LLMDetector

TEXT = "The old flutter is back."
FILLER = {"english": "All is well with the order. ", "chinese": "订单一切正常，谢谢你。"}


def detector(server, **settings):
    return LLMDetector(LLMSettings(server.url, "model", concurrency=1, **settings))


def tokens(text):
    return re.findall(r"\s*(?:[a-zA-Z]{1,6}|\S)", text)


def reply_to(server, seen):
    """A model that finds the flutter only if it was shown the word "flutter"."""
    text = "".join(seen)
    status, body, headers = server.found(**({"health": "old flutter"} if "flutter" in text else {}))
    return status, body | {"usage": {"prompt_tokens": len(seen), "completion_tokens": 12}}, headers


def error(message, status=400, **more):
    return status, {"error": {"message": message, "type": "invalid_request_error", **more}}, {}


def ollama(server, context, cuts_to):
    """Drops the oldest messages but the system's, then all tokens but the first four and last."""

    def handle(request):
        messages = [tokens(message["content"]) for message in request["messages"]]
        while len(messages) > 2 and sum(map(len, messages)) > context:
            del messages[1]
        seen = [token for message in messages for token in message]
        return reply_to(server, seen[:4] + seen[4 - cuts_to :] if len(seen) > context else seen)

    return handle


def refusing(server, context, message, counts_reply):
    def handle(request):
        seen = [token for turn in request["messages"] for token in tokens(turn["content"])]
        needed = len(seen) + counts_reply * request["max_tokens"]
        return error(message) if needed > context else reply_to(server, seen)

    return handle


SERVERS = {
    "ollama": lambda server: ollama(server, 2048, 2048),
    "ollama, cutting to half": lambda server: ollama(server, 4096, 2050),
    "llama.cpp": lambda server: refusing(
        server, 2048, "the request exceeds the available context size", False
    ),
    "vllm": lambda server: refusing(
        server, 4096, "'max_tokens' is too large. This model's maximum context length is 4096", True
    ),
}


@pytest.mark.parametrize("language", FILLER)
@pytest.mark.parametrize("kind", SERVERS)
def test_a_record_longer_than_the_context_is_read_whole(server, kind, language):
    server.handle = SERVERS[kind](server)
    text = (FILLER[language] * 1000)[:5000].join([TEXT, TEXT, ""])
    fields = {"question": TEXT, "answer": text}
    (findings,) = detector(server, chunk_chars=12_000).detect([fields])
    assert [fields[f.field][f.start : f.end] for f in findings] == ["old flutter"] * 3
    server.requests.clear()
    assert detector(server, chunk_chars=12_000).detect([fields]) == [findings]
    assert not server.requests


@pytest.mark.parametrize("length", range(1000, 4000, 400))
@pytest.mark.parametrize("kind", ["ollama", "ollama, cutting to half"])
def test_a_cut_is_noticed_however_small(server, length, kind):
    server.handle = SERVERS[kind](server)
    (findings,) = detector(server).detect([{"text": TEXT + "单" * length}])
    assert len(findings) == 1


def test_the_context_is_measured_once_and_later_pieces_are_sized_to_it(server):
    server.handle = ollama(server, 2048, 2048)
    llm = detector(server)
    llm.detect([{"text": "单" * 4000}])
    server.requests.clear()
    llm.detect([{"text": "双" * 4000}])
    sizes = [len(request["messages"][-1]["content"]) for request in server.requests]
    assert len(sizes) == 4
    assert max(sizes) < 1500


def test_a_roomy_server_gets_whole_chunks_and_one_probe_without_personal_data(server):
    server.handle = ollama(server, 32_768, 32_768)
    detector(server).detect([{"text": f"{n} {TEXT * 100}"} for n in range(5)])
    sent = [request["messages"][-1]["content"] for request in server.requests]
    assert ["flutter" in text for text in sent] == [True, False, True, True, True, True]


def test_a_context_too_small_for_any_piece_is_an_error_and_is_not_cached(server):
    batch = [{"text": TEXT + "单" * 3000}]
    server.handle = ollama(server, 400, 400)
    (result,) = detector(server).detect(batch)
    assert isinstance(result, ScanError)
    assert "OLLAMA_CONTEXT_LENGTH" in str(result)
    server.handle = ollama(server, 8192, 8192)
    assert len(detector(server).detect(batch)[0]) == 1


def test_a_reply_is_not_trusted_if_the_context_could_not_be_measured(server, pauses):
    cutting = ollama(server, 2048, 2048)
    server.handle = lambda request: (
        error("busy", 503) if request["max_tokens"] == 1 else cutting(request)
    )
    (result,) = detector(server).detect([{"text": TEXT + "单" * 3000}])
    assert "HTTP 503" in str(result)


def test_a_reasoning_model_is_asked_without_what_it_refuses(server):
    def handle(request):
        if "max_tokens" in request:
            message = "Unsupported parameter: 'max_tokens' is not supported with this model."
            return error(message, param="max_tokens", code="unsupported_parameter")
        if request.get("temperature", 1) != 1:
            message = "Unsupported value: 'temperature' does not support 0 with this model."
            return error(message, param="temperature", code="unsupported_value")
        return reply_to(server, tokens(json.dumps(request["messages"])))

    server.handle = handle
    results = detector(server, retries=0).detect([{"text": TEXT}, {"text": TEXT + " ." * 400}])
    assert [len(findings) for findings in results] == [1, 1]
    assert sum("temperature" in request for request in server.requests) == 2


@pytest.mark.parametrize(
    "message",
    [{"content": "", "reasoning": "Hm"}, {"reasoning_content": "Hm"}, {"content": "<think>Hm"}],
)
def test_a_model_that_thinks_past_the_limit_is_given_room(server, message):
    cut = 200, {"choices": [{"message": message, "finish_reason": "length"}]}, {}
    server.handle = lambda request: cut if "max_tokens" in request else reply_to(server, [TEXT])
    assert len(detector(server).detect([{"text": TEXT}])[0]) == 1


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_azure_gets_its_path_version_and_key(server, monkeypatch, ending):
    monkeypatch.setenv("UNPII_LLM_API_KEY", "azure-key")
    deployment, version = "/openai/deployments/mini", "?api-version=2025-01-01-preview"
    server.url = server.url.removesuffix("/v1") + deployment + ending + version
    assert detector(server).detect([{"text": TEXT}]) == [[]]
    (request,) = server.requests
    assert request["path"] == f"{deployment}/chat/completions{version}"
    assert request["headers"]["api-key"] == "azure-key"
