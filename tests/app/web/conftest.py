"""The page in Chromium, against a service in this process."""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from servers.fixtures import missing

PATIENCE_MILLISECONDS = 120_000
expect.set_options(timeout=PATIENCE_MILLISECONDS)


# Not for the session: Playwright keeps an event loop running in this thread, which other tests would trip over.
@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ("google-chrome", "chromium", "chromium-browser")))
    path = next(found, None) or missing("Chromium or Chrome on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, start):
    """Opens a replica's page. A script's error, a breach of the policy or a call to another site fails the test."""
    faults = []
    with ExitStack() as stack:

        def visit(replica, path="/", **options):
            origin = stack.enter_context(replica.listening())
            page = stack.enter_context(browser.new_context(base_url=origin, **options)).new_page()
            page.set_default_timeout(PATIENCE_MILLISECONDS)
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message))
            page.on("request", lambda request: origin not in request.url and faults.append(request))
            page.goto(path)
            return page

        yield visit
    assert not faults
