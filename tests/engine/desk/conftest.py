import json
from datetime import date
from pathlib import Path

import pytest

from pri_engine.request.register.listing import Register
from pri_engine.request.register.review import ReviewRuling, decide
from pri_engine.request.register.steps import search_of
from pri_engine.request.register.workspace import CorpusSource, Workspace

RELEASED = Path(__file__).parents[2] / "released/v1"
REQUEST = """\
# Identity checked by phone.
reference: DSR-1   # from the mail room
law: gdpr
received: 2026-01-31
people:
  - name: Maya Okafor
    email: maya@example.org
    phone: +13125550172
"""
CALL = {
    "function": {"name": "find_order", "arguments": '{"surname": "Okafor", "city": "K\\u00f6ln"}'}
}
CORPUS = [
    {"id": "a", "text": "Write to maya@example.org about <b>this</b>."},
    {
        "id": "b",
        "messages": [
            {"role": "user", "content": "A parcel for Ms. Okafor <img src=x onerror=alert(1)>"},
            {"role": "assistant", "tool_calls": [CALL]},
            {"role": "assistant", "content": "It is late."},
        ],
    },
    {"id": "c", "text": "Ms. Okafor called."},
    {"id": "d", "text": "Write to tom@example.net."},
]


class Office:
    """A desk's folder with one request, and a corpus beside it."""

    def __init__(self, place):
        self.root, self.corpus = place / "desk", place / "corpus.jsonl"
        self.corpus.write_text("".join(json.dumps(row) + "\n" for row in CORPUS))
        self.source = CorpusSource([str(self.corpus)])
        self.request = self.write("requests/DSR-1.yaml", REQUEST)

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, "utf-8")
        return self.root / name

    def add(self, reference, email="tom@example.net", law="gdpr", received="2026-01-31", more=""):
        lines = f"reference: '{reference}'\nlaw: {law}\nreceived: {received}\n{more}"
        name = f"{len(list(self.root.iterdir()))}.yaml"
        return self.write(name, f"{lines}people: [{{email: {email}}}]\n")

    def register(self):
        return Register(Workspace(self.root, self.source))

    def matter(self, reference="DSR-1"):
        return self.register()[reference]

    def search(self, reference="DSR-1"):
        search_of(self.matter(reference))()
        return self.matter(reference)

    def settle(self, reference="DSR-1"):
        """Keeps every doubtful record, and searches again."""
        matter = self.search(reference)
        for record in (one for one in matter.found if matter.pile_of(one) == "review"):
            decide(matter, record, ReviewRuling("keep", "Lund", date(2026, 2, 2)))
        return self.search(reference)

    def run(self, verdict="passed", reference="DSR-1", case=None, **more):
        """The released run's files, as if that run had been given this case."""
        metrics = json.loads((RELEASED / "metrics.json").read_text())
        outputs = {
            one.path: one.sha256 for one in (case or self.matter(reference).selection).outputs
        }
        metrics["request"]["reference"], metrics["verdict"] = reference, verdict
        metrics |= {"full": True, **more}
        forget = next(one for one in metrics["files"] if one["role"] == "forget")
        forget["sha256"] = outputs["forget.jsonl"]
        self.write(f"runs/{reference}/metrics.json", json.dumps(metrics))
        self.write(f"runs/{reference}/manifest.json", (RELEASED / "manifest.json").read_text())
        self.write(f"runs/{reference}/report.html", "<h1>Erasure report</h1>")
        return self.matter(reference)


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path)
