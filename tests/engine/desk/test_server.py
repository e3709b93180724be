import time
from functools import partial

import pytest
from fastapi.testclient import TestClient

from pri_engine.desk.jobs import Jobs
from pri_engine.desk.web import request_pages
from pri_engine.desk.web.drawing import Desk
from pri_engine.desk.web.server import make_app
from pri_engine.request import select

OWN = "http://127.0.0.1:8123"
PAGES = [
    *(
        "/",
        "/register.xlsx",
        "/intake",
        "/policy",
        "/company",
        "/batches/DSR-1",
        "/edit?file=requests/DSR-1.yaml",
    ),
    *(
        f"/requests/DSR-1{page}"
        for page in ("", "/review", "/reply", "/report", "/correct", "/purge")
    ),
    "/static/desk.js",
]


@pytest.fixture
def stranger(office):
    """It calls the app in this process, with no socket."""
    return TestClient(make_app(Desk(office.root, office.source), 8123, "s3cret"), base_url=OWN)


@pytest.fixture
def counsel(stranger):
    assert stranger.get("/?secret=s3cret").status_code == 200
    return stranger


def test_every_page_needs_the_secret(office, stranger):
    office.search()
    office.run()
    for page in (*PAGES, "/?secret=wrong", "/?secret=é", "/nowhere"):
        answer = stranger.get(page)
        assert (answer.status_code, "Okafor" in answer.text) == (401, False)
    assert stranger.post("/requests/DSR-1/search").status_code == 401
    assert stranger.get("/nowhere?secret=s3cret").status_code == 404
    for page in PAGES:
        answer = stranger.get(page)
        assert (answer.status_code, answer.headers["cache-control"]) == (200, "no-store")
        assert "default-src 'none'" in answer.headers["content-security-policy"]


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "rebound.example:8123"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_is_refused_though_the_browser_has_the_cookie(office, counsel, header):
    close = partial(counsel.post, "/requests/DSR-1/withdraw", json={"day": "2026-02-02"})
    assert close(headers=header).status_code in (401, 403)
    assert office.matter().request.withdrawn is None
    assert close(headers={"Origin": OWN}).status_code == 200


def test_the_verdict_and_the_report_appear_on_the_requests_page(office, counsel):
    office.search()
    assert "pri-unlearn run --model MODEL" in counsel.get("/requests/DSR-1").text
    office.run()
    assert "4 values came out before unlearning" in counsel.get("/requests/DSR-1").text
    report = counsel.get("/requests/DSR-1/report")
    assert report.headers["content-security-policy"].startswith("sandbox")


def test_a_fault_in_the_desk_does_not_quote_a_record(counsel, monkeypatch):
    monkeypatch.setattr(request_pages, "text_of", lambda _: int("Maya Okafor"))
    answer = counsel.get("/requests/DSR-1")
    assert (answer.status_code, "Okafor" in answer.text) == (500, False)


def test_a_job_that_fails_says_why(office):
    jobs = Jobs()
    jobs.start("one", partial(select, "gone.jsonl", office.request, office.root / "case"))
    while jobs.is_running("one"):
        time.sleep(0.05)
    assert jobs.get("one").error == "gone.jsonl: no such file or folder"
