"""One browser and one small result for all. Any console error, dialog or request fails a test."""

import shutil

import pytest
from playwright.sync_api import sync_playwright
from report.reader import LAPTOP, QUICK

import chronovia
from chronovia.outputs.report import write_report

OFFLINE = [
    *("--disable-background-networking", "--disable-component-update"),
    *("--disable-sync", "--disable-quic"),
]


@pytest.fixture(scope="package")
def browser(require):
    path = shutil.which("chromium")
    require(path, "Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture(scope="package")
def study(tmp_path_factory):
    return chronovia.write_demo(tmp_path_factory.mktemp("report") / "private-folder")


@pytest.fixture(scope="package")
def result(study):
    return chronovia.run(study, **QUICK)


@pytest.fixture(scope="package")
def folder(study, result):
    chronovia.save(result, study.parent / "results", figures=False)
    return study.parent / "results"


@pytest.fixture
def visit(browser, tmp_path):
    """Open a results folder's page, or that of a result."""
    faults, pages = [], []

    def open_page(source, device=LAPTOP, view=""):
        if isinstance(source, chronovia.Result):
            write_report(source, tmp_path / "report.html")
            source = tmp_path
        address, page = (source / "report.html").as_uri(), browser.new_page(**device)
        pages.append(page)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on(
            "request",
            lambda sent: (
                sent.url.startswith((address, "data:", "blob:")) or faults.append(sent.url)
            ),
        )
        page.goto(address + view)
        page.wait_for_selector("body.ready")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture
def page(visit, folder):
    """The page of the demo, showing the spread of status."""
    return visit(folder, view="#layer=p")
