import json
import runpy
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

EXAMPLES = Path(__file__).parents[3] / "examples"
PIECES = [None, "Call Ma", "ya Oka", "for on (312) 5", "55-0172", " or Tom", " Reyes."]


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for choices in [*([{"delta": {"content": piece}}] for piece in PIECES), []]:
            self.wfile.write(f"data: {json.dumps({'choices': choices})}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n")


def test_the_example_masks_a_streamed_reply(monkeypatch, capsys):
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        Thread(target=server.handle_request, daemon=True).start()
        url, request = (
            f"http://127.0.0.1:{server.server_port}/v1",
            EXAMPLES / "erasure/request.yaml",
        )
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(sys, "argv", ["guarded_chat.py", url, "tiny", "Who?", str(request)])
        runpy.run_path(str(EXAMPLES / "guarded_chat.py"), run_name="__main__")
    assert capsys.readouterr().out == "Call [removed] on [removed] or Tom Reyes.\n"
