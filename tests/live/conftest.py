import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.live_site import live_site
from tests.school import needs


@pytest.fixture(scope="module")
def browser():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    needs(program, "Chromium is not on the PATH; set CHROMIUM to its program.")
    with sync_playwright() as playwright:
        expect.set_options(timeout=20_000)
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def demo(browser, tmp_path_factory):
    with live_site(tmp_path_factory.mktemp("demo")) as site:
        site.start("--demo")
        yield site


@pytest.fixture
def visit(browser, demo):
    problems, contexts = [], []

    def visit(viewport, scheme, **options):
        context = browser.new_context(base_url=demo.url, viewport=viewport, color_scheme=scheme, **options)
        contexts.append(context)
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url.startswith(demo.url) or problems.append(request.url))
        page.goto("/")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not problems
