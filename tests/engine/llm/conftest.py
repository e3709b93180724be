import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class MockServer(ThreadingHTTPServer):
    """An OpenAI-compatible server on loopback. `answer(text)` gives each reply."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.answer = lambda text: self.found()
        self.handle = lambda request: self.answer(request["messages"][-1]["content"])

    def handle_error(self, request, client_address):
        """A client that gave up waiting is expected."""

    @staticmethod
    def said(content, finish_reason="stop"):
        message = {"role": "assistant", "content": content}
        return 200, {"choices": [{"message": message, "finish_reason": finish_reason}]}, {}

    def found(self, **quotes):
        findings = [{"attribute": name, "quote": quote} for name, quote in quotes.items()]
        return self.said(json.dumps({"findings": findings}))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = {**body, "path": self.path, "headers": self.headers}
        self.server.requests.append(request)
        status, reply, headers = self.server.handle(request)
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with MockServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def pauses(monkeypatch):
    """The waits between retries, recorded and skipped."""
    import time
    from types import SimpleNamespace

    waited = []
    clock = SimpleNamespace(**vars(time) | {"sleep": waited.append})
    monkeypatch.setattr("openai._base_client.time", clock)
    return waited
