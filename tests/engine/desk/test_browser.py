"""The real command, used through the system's Chromium."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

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


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_counsel_takes_a_letter_to_its_reply(office, open_desk):
    office.request.unlink()
    page = open_desk()
    expect(page.get_by_text("No requests yet")).to_be_visible()
    assert "secret" not in page.url
    press(page, "n")
    page.fill("#letter", "Under the GDPR, erase <i>all</i> for maya@example.org.")
    page.get_by_text("Propose the details").click()
    expect(page.locator("#proposal")).to_contain_text("erase <i>all</i> for")
    page.get_by_text("Add a value").click()
    page.get_by_label("Value", exact=True).last.fill("Maya Okafor")
    page.reload()
    expect(page.get_by_label("Value", exact=True).last).to_have_value("Maya Okafor")
    page.get_by_text("Save the request and search").click()
    expect(page.get_by_text("2 records to decide")).to_be_visible()
    page.wait_for_load_state()

    press(page, "r")
    expect(page.locator(".conversation")).to_contain_text("<img src=x onerror=alert(1)>")
    expect(page.locator(".conversation mark.match").first).to_contain_text("Okafor")
    page.get_by_label("Who decides").fill("A. Lund")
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
    expect(page.locator("#editor .failure")).to_contain_text("-extends: ccpa")
    with page.expect_navigation():
        page.get_by_text("Replace the file with my text").click()
    assert (office.root / "policy.yaml").read_text() == edit
    assert not list(office.root.glob(".drafts/*.json"))
