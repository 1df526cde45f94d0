from playwright.sync_api import expect

from benchmarks.live_site import live_site
from tests.live.test_browser import PHONE, browser, click  # noqa: F401


def test_the_docs_page_sends_a_request_and_needs_no_other_site(browser, tmp_path):  # noqa: F811
    problems = []
    with live_site(tmp_path) as site, browser.new_page(viewport=PHONE) as page:
        token = site.add_user("sam")
        site.start()
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url.startswith(site.url) or problems.append(request.url))
        page.goto(f"{site.url}/api/v1/docs/")

        click(page, "button", "Authorize")
        page.locator(".modal-ux input").fill(token)
        click(page, "button", "Apply credentials")
        page.locator(".modal-ux .btn-done").click()
        page.get_by_text("Whose token this is").click()
        click(page, "button", "Execute")

        expect(page.locator(".live-responses-table")).to_contain_text('"username": "sam"')
        click(page, "tab", "Schema")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert not problems
