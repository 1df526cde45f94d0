from axe_playwright_python.sync_playwright import Axe

PHONE, DESKTOP = {"width": 375, "height": 740}, {"width": 1280, "height": 800}
RULES = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]


def check(page):
    """No accessibility violation, and no scrolling sideways."""
    # To preload style sheets, axe would write inline styles, which the site's policy forbids.
    results = Axe().run(page, options={"runOnly": RULES, "resultTypes": ["violations"], "preload": False})
    assert not results.violations_count, f"{page.url}\n{results.generate_report()}"
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], page.url


def click(page, role, name):
    page.get_by_role(role, name=name).first.click()
