"""The real command, used through the system's Chromium."""

import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from threading import Thread

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from pri_engine.desk.web.drawing import Desk
from pri_engine.desk.web.server import HOST, make_app
from pri_engine.policy import load_policy

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the desk's browser tests need Chromium")
expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def open_desk(office, browser):
    """Each call crashes the desk before it, and opens a new one in a new browser window."""
    desks, windows, faults = [], [], []

    def open_desk():
        for desk in desks:
            desk.kill()
        where = [office.root, "--corpus", office.corpus, "--port", "0", "--no-browser"]
        command = [sys.executable, "-m", "pri_engine", "desk", *where]
        root = Path(__file__).parents[3]
        desks.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=root))
        link = desks[-1].stdout.readline().strip()
        assert link.startswith("http://127.0.0.1:")
        origin = link.partition("/?")[0]
        windows.append(browser.new_context(base_url=origin))
        windows[-1].on("request", lambda r: r.url.startswith(origin) or faults.append(r.url))
        windows[-1].on("weberror", lambda error: faults.append(error.error))
        page = windows[-1].new_page()
        page.goto(link)
        return page

    yield open_desk
    for window in windows:
        window.close()
    for desk in desks:
        desk.kill()
        desk.communicate()
    assert faults == []


@pytest.fixture
def page(office, browser):
    """The desk in this process, which is quicker to start."""
    with socket.create_server((HOST, 0)) as listener:
        port = listener.getsockname()[1]
        app = make_app(Desk(office.root, office.source), port, "s3cret")
        server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        with browser.new_context(base_url=f"http://{HOST}:{port}") as window:
            page = window.new_page()
            page.goto("/?secret=s3cret")
            yield page
        server.should_exit = True
        thread.join()


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_counsel_takes_a_letter_to_its_reply(office, open_desk):
    office.request.unlink()
    page = open_desk()
    expect(page.get_by_text("No requests yet")).to_be_visible()
    assert "secret" not in page.url
    press(page, "n")
    page.fill("#letter", "Under the CCPA, delete my data: tom@example.net.")
    page.get_by_text("Propose the details").click()
    expect(page.get_by_label("Law")).to_have_value("ccpa")
    page.fill("#letter", "Please erase <i>all</i> for maya@example.org.")
    page.get_by_text("Save the request").click()
    expect(page.get_by_text("proposed for another text")).to_be_visible()
    page.get_by_text("Propose the details").click()
    expect(page.get_by_label("Law")).to_have_value("")
    expect(page.get_by_label("Value", exact=True)).to_have_value("maya@example.org")
    page.get_by_label("Law").select_option("gdpr")
    expect(page.locator("#proposal")).to_contain_text("erase <i>all</i> for")
    page.get_by_text("Add a value").click()
    page.get_by_label("Value", exact=True).last.fill("Maya Okafor")
    page.reload()
    expect(page.get_by_label("Value", exact=True).last).to_have_value("Maya Okafor")
    page.get_by_text("Save the request").click()
    expect(page.get_by_text("2 records to decide")).to_be_visible()
    page.wait_for_load_state()

    press(page, "r")
    expect(page.locator(".conversation")).to_contain_text("<img src=x onerror=alert(1)>")
    expect(page.locator(".conversation mark.match").first).to_contain_text("Okafor")
    page.keyboard.press("f")
    expect(page.get_by_label("Who decides")).to_be_focused()
    page.keyboard.type("A. Lund")
    page.keyboard.press("Enter")
    press(page, "f")
    press(page, "u")
    assert office.matter("DSR-0001").request.decisions == []
    press(page, "k")
    page.keyboard.press("h")
    expect(page.get_by_label("Provision for a hold")).to_be_focused()
    page.keyboard.type("Art. 17(3)(e)")
    page.locator("[name=reason]").fill("A claim for a refund.")
    page.get_by_role("button", name="Hold").click()
    page.get_by_text("Apply the decisions").click()
    expect(page.locator("#command")).to_contain_text("pri-unlearn run")
    decided = [(one.decision, one.by) for one in office.matter("DSR-0001").selection.decisions]
    assert decided == [("retain", "A. Lund"), ("hold", "A. Lund")]

    page.get_by_text("Draft the letter").click()
    page.get_by_text("Save the letter").click()
    expect(page.get_by_text("Saved as")).to_be_visible()
    assert "defend legal claims" in (office.root / "requests/DSR-0001.reply.txt").read_text()


def test_a_policy_edit_survives_a_crash_and_an_edit_on_disk(office, open_desk):
    page = open_desk()
    page.goto("/policy")
    page.get_by_role("button", name="Start a policy").click()
    page.get_by_role("button", name="As text").click()
    edit = "extends: gdpr\nrules:\n  mail:\n    when: [email]\n    minimum: 0.95\n    cite: Ours\n"
    page.fill("[name=text]", edit.replace("[email]", "[emial]"))
    expect(page.locator(".lines div").nth(3)).to_have_class("error")
    with page.expect_response(
        lambda r: r.url.endswith("/drafts") and "[email]" in r.request.post_data
    ):
        page.fill("[name=text]", edit)

    page = open_desk()
    page.goto("/policy")
    expect(page.locator("[name=text]")).to_have_value(edit)
    page.fill("#sample", "Write to ann@example.org.")
    expect(page.locator("#result .score")).to_contain_text("0.95")
    expect(page.locator("#result .laws")).to_contain_text("1798.140")
    page.get_by_text("Run the tests and preview").click()
    expect(page.locator("#preview")).to_contain_text("2 would change level")

    office.write("policy.yaml", "extends: ccpa\n")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#editor .failure")).to_contain_text("no longer extends ccpa")
    page.get_by_text("Save anyway").click()
    expect(page.locator("#editor .failure")).to_contain_text("-extends: ccpa")
    with page.expect_navigation():
        page.get_by_text("Replace the file with my text").click()
    assert (office.root / "policy.yaml").read_text() == edit
    assert not list(office.root.glob(".drafts/*.json"))


def test_a_page_offers_no_button_before_its_scripts_can_take_the_click(office, page):
    delayed = []
    page.route("**/forms.js", lambda route: delayed.append(route), times=1)
    with page.expect_request("**/forms.js"):
        page.goto("/intake", wait_until="commit")
    button = page.get_by_text("Propose the details")
    expect(button).to_be_attached()
    expect(button).to_be_hidden()

    while not delayed:
        page.wait_for_timeout(10)
    delayed[0].continue_()
    expect(page.locator("#letter")).to_be_focused()
    page.keyboard.insert_text("Under the CCPA, delete my data: tom@example.net.")
    button.click()
    expect(page.get_by_label("Law")).to_have_value("ccpa")


def test_a_page_can_be_read_without_scripts(page, browser):
    state = page.context.storage_state()
    with browser.new_context(storage_state=state, java_script_enabled=False) as window:
        plain = window.new_page()
        plain.goto(page.url)
        expect(plain.get_by_role("link", name="DSR-1")).to_be_visible()


def test_a_key_decides_the_one_on_screen_of_two_records_with_the_same_text(office, page):
    rows = [{"id": id, "text": "Ms. Okafor called."} for id in ("first", "second")]
    office.corpus.write_text("\n".join(map(json.dumps, rows)))
    office.search()
    page.goto("/requests/DSR-1/review")
    page.get_by_label("Who decides").fill("A. Lund")
    page.keyboard.press("Enter")
    press(page, "ArrowRight")
    page.get_by_label("Who decides").fill("A. Lund")
    page.keyboard.press("Enter")
    press(page, "f")
    assert [one.record for one in office.matter().request.decisions] == ["second"]


def test_the_table_writes_the_policy_and_keeps_its_comments(office, page):
    policy = office.write("policy.yaml", "# Ours.\nextends: gdpr  # as agreed\n")
    page.goto("/policy")
    page.get_by_label("Name", exact=True).fill("Customer number")
    page.get_by_label("Examples").fill("KD-######")
    page.get_by_text("Add it to the table").click()
    page.get_by_label("Customer number: sensitivity").fill("0,6")
    page.get_by_label("Email: sensitivity").fill("0.9")
    with page.expect_navigation():
        page.get_by_role("button", name="Save").click()
    assert policy.read_text().startswith("# Ours.\nextends: gdpr  # as agreed\n")
    attributes = load_policy(policy).attributes
    assert [attributes[n].factors["sensitivity"] for n in ("customer_number", "email")] == [
        0.6,
        0.9,
    ]
    expect(page.get_by_label("Email: sensitivity")).to_have_class("own")


def test_a_passage_is_released_by_a_click_and_every_page_fits_a_phone(office, page):
    office.write("policy.yaml", "extends: gdpr\n")
    office.add("DSR-2", more="type: access\n")
    office.add("DSR-3", "nobody@example.org")
    copy = office.search("DSR-2").folder / "access.html"
    office.search()
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto("/requests/DSR-2/copy")
    page.get_by_label("Who decides").fill("A. Lund")
    passage = page.get_by_role("switch", name="Write to")
    passage.click()
    expect(passage).to_be_checked()
    assert "Write to" in copy.read_text()
    page.get_by_text("Undo the last release").click()
    expect(passage).not_to_be_checked()

    paths = [
        "/",
        "/intake",
        "/policy",
        "/company",
        "/batches/DSR-1",
        "/edit?file=requests/DSR-1.yaml",
    ]
    paths += (f"/requests/DSR-1{one}" for one in ("", "/review", "/reply", "/correct", "/purge"))
    for path in (*paths, "/requests/DSR-2/copy"):
        assert page.goto(path).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
