import shutil

import pytest
from hypothesis import settings

from gradtrace.autograd.engine.op import OPS
from lab import jupyterlab
from support import NO_SKIPS, required

collect_ignore = ["benchmarks"]
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _forget_custom_ops():
    yield
    for name in [name for name, op in OPS.items() if not op.builtin]:
        del OPS[name]


@pytest.fixture(scope="module")
def browser():
    api = required("playwright.sync_api")
    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not path:
        (pytest.fail if NO_SKIPS else pytest.skip)("no Chromium on PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    """A page that fails its test on any console error or request."""
    page, faults = browser.new_page(viewport={"width": 1000, "height": 700}), []
    page.set_default_timeout(10_000)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on(
        "request", lambda request: request.url.startswith("data:") or faults.append(request.url)
    )
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def lab(browser, tmp_path):
    """A function that opens a notebook of `tmp_path` in a JupyterLab of its own."""
    required("jupyterlab")
    with jupyterlab(tmp_path) as address:
        page = browser.new_page(viewport={"width": 1200, "height": 1000})
        page.set_default_timeout(60_000)

        def opened(name):
            page.goto(address(name))
            return page

        yield opened
        page.close()
