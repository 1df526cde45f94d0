"""Buttons and stars in Chromium: that they can be seen, and what they show when the site fails them."""

import pytest
from playwright.sync_api import expect

from tests.live.pages import DESKTOP, PHONE, check, click

pytestmark = pytest.mark.long


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_an_activitys_suggestion_can_be_dismissed(visit, viewport):
    page = visit(viewport, "light")
    click(page, "button", "Ana")
    page.goto("/activities/")
    click(page, "link", "Photosynthesis")
    card = page.get_by_role("region", name="Suggestions").locator(".card").first

    card.get_by_role("button", name="Not interested").click(timeout=10_000)

    expect(card.get_by_role("button", name="Undo")).to_be_visible()


@pytest.mark.parametrize("failure", ["offline", "refused"])
def test_a_rating_that_is_not_stored_is_taken_back_and_the_learner_is_told(browser, demo, failure):
    with browser.new_context(base_url=demo.url, viewport=PHONE) as context:
        page = context.new_page()
        page.goto("/")
        click(page, "button", "Ben")
        page.goto("/explore/")
        page.locator("[name=topic]").fill("photosynthesis")
        page.keyboard.press("Enter")
        first, second = (page.locator(".round-cards > li").nth(place) for place in range(2))
        first.get_by_label("4 stars").check()
        expect(page.locator("#rated span")).to_have_text("1")
        expect(page.locator(".htmx-request")).to_have_count(0)

        if failure == "offline":
            context.set_offline(True)
        else:
            page.route("**/rate/", lambda route: route.fulfill(status=500))
        for card in (first, second):
            card.get_by_label("2 stars").click()
            expect(card.get_by_text("Your rating was not saved")).to_be_visible()

        expect(first.get_by_label("4 stars")).to_be_checked()
        expect(second.locator(".star :checked")).to_have_count(0)
        expect(page.locator("#rated span")).to_have_text("1")
        page.evaluate("scrollTo(0, document.body.scrollHeight)")  # There the bar of buttons covers no card.
        check(page)

        context.set_offline(False)
        page.unroute("**/rate/")
        second.get_by_label("2 stars").click()
        expect(page.locator("#rated span")).to_have_text("2")
        expect(second.get_by_text("Your rating was not saved")).to_be_hidden()


def test_choosing_the_whole_list_ticks_its_page_and_an_unticked_post_is_not_deleted(visit):
    page = visit(PHONE, "light")
    click(page, "button", "Noor")
    page.goto("/posts/new/many/")
    page.get_by_label("Links").fill("\n".join(f"https://many.example.org/{n}" for n in range(30)))
    page.get_by_role("button", name="Save").click()
    page.goto("/library/?q=site:many.example.org")
    page.get_by_text("Change several").click()

    page.get_by_label("the whole list").check()
    expect(page.locator(".tick:checked")).to_have_count(25)
    page.locator(".tick").first.uncheck()
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(page.get_by_role("heading", name="Delete 29 posts?")).to_be_visible()
    check(page)
    click(page, "button", "Delete")
    expect(page.get_by_role("heading", name="1 post")).to_be_visible()

    page.goto("/library/deleted/")
    check(page)
    page.locator(".tick").first.check()
    click(page, "button", "Restore ticked")
    expect(page.get_by_text("Restored 1 post.")).to_be_visible()
