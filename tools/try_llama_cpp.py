"""Runs the LLM detector against a real llama.cpp server, which it starts on loopback.

python tools/try_llama_cpp.py MODEL.gguf [--server llama-server] [--context 1024] [--threads 1]

It checks the protocol, not the model: every record must get an answer, including one that is
longer than the server's context, and a second run must need no server.
"""

import argparse
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

from pri_engine import LLMSettings, ScanError
from pri_engine.detect.llm import LLMDetector

HOST = "127.0.0.1"
RECORDS = [
    "Maya Okafor is away with pneumonia until June.",
    "Unplug the kettle before you descale it.",
    "My passport is X4410982.",
    "Wipe the shelves, then dry them. " * 100 + "Tobias Wrenfield is away with mumps.",
]


def is_ready(port: int) -> bool:
    connection = HTTPConnection(HOST, port, timeout=5)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


@contextmanager
def serving(options: argparse.Namespace, log: Path) -> Iterator[str]:
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    command = [options.server, "--model", options.model, "--host", HOST, "--port", str(port)]
    command += ["--ctx-size", options.context, "--threads", options.threads, "--parallel", "1"]
    with log.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out) as server:
        try:
            while not is_ready(port):
                if server.poll() is not None:
                    sys.exit(log.read_text())
                time.sleep(0.5)
            yield f"http://{HOST}:{port}/v1"
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--server", default="llama-server")
    parser.add_argument("--context", default="1024")
    parser.add_argument("--threads", default="1")
    options = parser.parse_args()
    batch = [{"text": text} for text in RECORDS]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "server.log")
        with serving(options, log) as url:
            settings = LLMSettings(url, "local", cache=Path(folder), concurrency=1, timeout=600)
            results = LLMDetector(settings).detect(batch)
        for text, found in zip(RECORDS, results, strict=True):
            if isinstance(found, ScanError):
                print(f"{len(text):5} characters: error: {found}")
            else:
                quotes = {(one.attribute, text[one.start : one.end]) for one in found}
                print(f"{len(text):5} characters: {sorted(quotes)}")
        refused = log.read_text().count("exceeds the available context size")
        print(f"Log lines about a prompt too long for the context: {refused}")
        if any(isinstance(found, ScanError) for found in results):
            sys.exit(1)
        if LLMDetector(settings).detect(batch) != results:
            sys.exit("With the server stopped, the cache gave another result.")
        print("With the server stopped, the cache gave the same result.")


if __name__ == "__main__":
    main()
