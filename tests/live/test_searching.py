"""Typing, sending and taking back a search in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.live.pages import PHONE, check, click

pytestmark = pytest.mark.long


def test_the_teacher_sees_a_search_only_between_its_use_and_its_taking_back(visit):
    page = visit(PHONE, "light")
    click(page, "button", "Ana")

    def seen():
        return page.request.get(f"{own_page}?csv=events").text()

    page.get_by_role("searchbox").fill("self harm help")
    click(page, "button", "Go")
    results = page.url
    page.get_by_role("searchbox").fill("half a thought")
    page.wait_for_url(lambda url: "thought" in url)
    tab = page.context.new_page()
    tab.goto(page.url)
    click(tab, "link", "People")
    click(tab, "link", "Class 9b")
    own_page = tab.get_by_role("link", name="What your teacher sees").get_attribute("href")
    assert ("self harm help" in seen(), "half a thought" in seen()) == (True, False)

    click(page, "button", "Just for me")
    expect(page.get_by_text("Taken back: “self harm help”")).to_be_visible()
    page.goto(results)
    assert "self harm" not in seen()

    page.goto("/")
    page.get_by_role("searchbox").fill("volcano erupt")
    result = page.locator("#preview h3 a").first
    result.evaluate("link => link.addEventListener('click', event => event.preventDefault())")
    assert "volcano erupt" not in seen()
    with page.expect_response("**/opened/"):
        result.click()
    assert "volcano erupt" in seen()
    page.get_by_label("Just for me").check()
    expect(page.get_by_text("Taken back: “volcano erupt”")).to_be_visible()
    check(page)
    assert "volcano erupt" not in seen()


def test_a_misspelt_question_is_answered_once_the_typing_pauses(visit):
    page = visit(PHONE, "light")
    click(page, "button", "Ana")
    page.goto("/library/?scope=all")

    page.get_by_role("searchbox").press_sequentially("how does fotosynthesis work", delay=60)

    expect(page.get_by_text("Showing results for how does photosynthesis work")).to_be_visible()
    expect(page.locator("#results h3").first).to_contain_text("hotosynthesis")
    expect(page.get_by_role("searchbox")).to_be_focused()
    check(page)
    click(page, "link", "Search for “how does fotosynthesis work” instead")
    expect(page.get_by_text("Showing results for")).to_be_hidden()
