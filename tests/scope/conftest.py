import pytest
from playwright.sync_api import expect
from support.bank import FILES
from support.browser import chromium

expect.set_options(timeout=30_000)


@pytest.fixture
def bank(project):
    return project.write(FILES).commit()


@pytest.fixture(scope="module")  # Playwright holds the thread's event loop for as long as it runs.
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, or the content policy refuses anything."""
    faults = []
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        yield page
    assert faults == []
