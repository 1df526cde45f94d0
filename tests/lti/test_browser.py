"""In Chromium, with real workers: the site in another site's frame, with third-party cookies blocked."""

import json
import os
import re
import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from benchmarks.live_site import live_site, wait_for
from tests.live.conftest import browser  # noqa: F401
from tests.live.pages import DESKTOP, PHONE, check, click
from tests.lti.platform import DEEP, LTI, member, running_lms

pytestmark = pytest.mark.long

PASSWORD = "a long pass phrase"


@pytest.fixture(scope="module")
def strict(browser):  # noqa: F811
    """A second Chromium, which blocks third-party cookies."""
    return browser.browser_type.launch(
        executable_path=chromium(), args=["--test-third-party-cookie-phaseout"]
    )


def chromium():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)))


@pytest.fixture(scope="module")
def connected(strict, tmp_path_factory):
    """An LMS that has registered itself."""
    with live_site(tmp_path_factory.mktemp("lti")) as site, running_lms() as lms:
        site.start()
        site.add_user("root", "--admin", "--password", PASSWORD)
        lms.our_keys = lambda: json.loads(site.request("/lti/jwks/", {})[1])
        page = new_page(strict, DESKTOP)
        query = {"openid_configuration": f"{lms.url}/configuration", "registration_token": "once"}
        frame = framed(page, lms.page_around(f"{registration_link(page, site)}?{urlencode(query)}"))
        click(frame, "button", "Connect")
        click(frame, "button", "Back to the LMS")
        expect(page).to_have_title("org.imsglobal.lti.close")
        yield lms


def registration_link(page, site):
    page.goto(f"{site.url}/admin/lti/registrationlink/add/")
    page.locator("[name=login]").fill("root")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_label("Name of the LMS").fill("School Moodle")
    page.get_by_label("on our own network").check()
    page.locator("[name=_save]").click()
    return page.get_by_label("Registration URL").input_value()


def new_page(strict, viewport):
    return strict.new_context(viewport=viewport).new_page()


def framed(page, url):
    page.goto(url)
    return page.frame_locator("iframe")


def open_tab(page, lms, *who, **claims):
    button = framed(page, lms.page_around(lms.beginning(lms.message(*who, **claims)))).get_by_role("button")
    expect(button).to_have_text("Open CROKODIL")
    assert not button.evaluate("() => (document.cookie = 'a=1; SameSite=None; Secure', document.cookie)")
    with page.context.expect_page() as opened:
        button.click()
    return opened.value


def test_a_teacher_links_an_activity_and_a_learner_lands_in_it(strict, connected):
    lms, page = connected, new_page(strict, PHONE)
    lms.members = [member("tina", "Instructor"), member("lea"), member("absent")]

    tab = open_tab(page, lms, "tina", "Instructor", choose=True)
    tab.get_by_label("Or add a new activity").fill("Cell division")
    check(tab)
    with tab.expect_event("close"):
        click(tab, "button", "Add to the course")
    expect(page.frame_locator("iframe").get_by_text("Link received")).to_be_visible()
    [link] = lms.received[DEEP + "content_items"]

    learner = open_tab(new_page(strict, PHONE), lms, "lea", custom=link["custom"])
    expect(learner.get_by_role("heading", level=1)).to_have_text("Cell division")

    dashboard = open_tab(page, lms, "tina", "Instructor")
    dashboard.wait_for_url(re.compile(r"/classes/\d+/$"))
    wait_for(lambda: "Absent" in dashboard.reload().text(), pause=0.5)


def test_outside_a_frame_a_launch_needs_no_click_and_a_refusal_is_a_clear_page(strict, connected):
    lms, page = connected, new_page(strict, PHONE)

    page.goto(lms.beginning(lms.message("tom", "Instructor", course="8")), wait_until="commit")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Biology 8")

    page.goto(lms.beginning(lms.message("tom", **{LTI + "deployment_id": "2"})), wait_until="commit")
    expect(page.get_by_text("The deployment “2” is not registered.")).to_be_visible()
    check(page)
