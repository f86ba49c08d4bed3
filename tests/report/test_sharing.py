"""Sending a view to someone, saving it, printing it, and opening it in another browser."""

import os
import re
import shutil
import subprocess
from urllib.request import urlopen

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from report.reader import (
    BROKEN,
    TOUR,
    degrees_at,
    find,
    rows,
    written_on,
)
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from chronovia.outputs import theme


def view_of(page):
    texts = [page.inner_text(part) for part in ("#year", "#legend", "#details", "#scale")]
    return [*texts, page.input_value("#layer"), *degrees_at(page, 200, 200).round(2)]


def test_the_address_gives_the_same_view_when_reloaded_or_sent(visit, folder, page):
    page.select_option("#layer", "mse")
    page.fill("#period", "3")
    page.uncheck("#show-evidence")
    find(page, "segment 40")
    page.wait_for_url(re.compile("road=40"))
    chosen = view_of(page)
    assert chosen[0] == "by AD 150"
    page.reload()
    page.wait_for_selector("body.ready")
    assert view_of(page) == chosen
    assert view_of(visit(folder, view=page.evaluate("location.hash"))) == chosen


def test_an_address_that_makes_no_sense_gives_the_opening_view(visit, folder):
    nonsense = "#layer=constructor&by=7&road=99999&site=%3Cb%3E&journey=T01&at=1+x+0"
    assert view_of(visit(folder, view=nonsense)) == view_of(visit(folder))


def test_back_returns_to_the_table_that_one_came_from(page):
    table = page.locator("#sites-table")
    table.get_by_text("Next").click()
    listed, link = rows(table), table.locator("td button").nth(3)
    link.click()
    expect(page.locator("#stage")).to_be_in_viewport()
    page.go_back()
    expect(link).to_be_in_viewport()
    expect(link).to_be_focused()
    assert rows(table) == listed
    page.go_forward()
    expect(page.locator("#details h3")).to_have_text(listed[3][1])


def test_the_map_is_saved_as_a_picture_with_its_legend(page):
    page.fill("#period", "3")
    with page.expect_download() as saved:
        text = "".join(written_on(page, lambda: page.click("#save")))
    assert saved.value.suggested_filename == "Activation by AD 150.png"
    for part in page.locator("#legend :is(strong, span), #scale, #year").all_inner_texts():
        assert part in text
    image = Image.open(saved.value.path()).convert("RGB")
    colours = {"#" + bytes(colour).hex() for _, colour in image.getcolors(10**6)}
    assert image.width == 2100
    assert {theme.SEA, *theme.PROBABILITY_COLOURS} <= colours


def test_a_print_has_the_true_map_and_whole_tables_and_no_buttons(page, result, require, tmp_path):
    require(shutil.which("pdftotext"), "poppler is not on PATH")
    page.locator("#sites-table").get_by_role("button", name="child ·").click()
    page.pdf(path=tmp_path / "report.pdf", format="A4")

    def read(*command):
        return subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")

    text = read("pdftotext", "-layout", "report.pdf", "-")
    children = result.sites.query("role == 'child'")
    assert f"Only the rows that are “child”: {len(children)} of {len(result.sites)}" in text
    for site in children.itertuples():
        assert re.search(rf"{site.name} +child .* {site.expected_children:.2f}$", text, re.M)
    assert not re.search("Previous|Next|Copy this|Show it on|Filter", text)
    read("pdftoppm", "-png", "-singlefile", "-r", "100", "report.pdf", "first")
    sheet = np.asarray(Image.open(tmp_path / "first.png").convert("RGB"), dtype=int)
    is_sea = (abs(sheet - list(bytes.fromhex(theme.SEA[1:]))) < 2).all(axis=2)
    width, height = (np.ptp(np.flatnonzero(is_sea.sum(axis) > 30)) for axis in (0, 1))
    on_screen = page.locator("#canvases").bounding_box()
    assert width / height == pytest.approx(on_screen["width"] / on_screen["height"], rel=0.02)
    assert len(rows(page.locator("#sites-table"))) == 10


def test_the_page_works_in_firefox(folder, result, require):
    firefox, driver = shutil.which("firefox"), shutil.which("geckodriver")
    require(firefox and driver, "Firefox or geckodriver is not on PATH")
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)  # so that the browser stays offline
    options.set_preference("network.proxy.type", 0)
    options.binary_location = os.path.realpath(firefox)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.get((folder / "report.html").as_uri() + "#layer=p&by=150&road=40")
        WebDriverWait(browser, 30).until(lambda _: browser.find_element("css selector", ".ready"))
        headline = browser.find_element("css selector", ".spread .headline strong")
        assert headline.text == f"{result.segments['p_150'][40]:.4f}"
        browser.execute_script("window.faults = []; onerror = (fault) => faults.push(fault);")
        assert not re.findall(BROKEN, browser.execute_script(f"return ({TOUR})()"))
        assert browser.execute_script("return faults") == []
        drawn = browser.execute_script("return document.getElementById('roads').toDataURL()")
        assert Image.open(urlopen(drawn)).getbbox()
