"""Chromium, for the tests of the practice page."""

import pytest
from playwright.sync_api import sync_playwright

PHONE = 340


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a page. Any error, dialog or request for another file fails the test."""
    context, trouble = browser.new_context(offline=True, reduced_motion="reduce"), []
    context.set_default_timeout(20_000)

    def open_page(path, view="", width=PHONE, first=""):
        page, address = context.new_page(), path.as_uri()
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(address) or trouble.append(sent.url))
        page.set_viewport_size({"width": width, "height": 700})
        page.add_init_script(first)
        page.goto(f"{address}#{view}" if view else address)
        return page

    yield open_page
    context.close()
    assert trouble == []
