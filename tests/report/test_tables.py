"""Finding things: the search box, and tables that sort and filter."""

import geopandas as gpd
import pandas as pd
import shapely
from playwright.sync_api import expect
from report.reader import find, row_of_towns, rows

import chronovia


def test_every_input_row_is_listed_with_its_outcome(page, result):
    table, listed = page.locator("#sites-table"), []
    for _ in range(0, len(result.sites), 10):
        if listed:
            table.get_by_text("Next").press("Enter")
        listed += [row[:3] for row in rows(table)]
    assert listed == result.sites[["row", "name", "role"]].astype(str).to_numpy().tolist()
    expect(table.get_by_text("Previous")).to_be_focused()
    table.get_by_role("button", name="never").click()
    assert rows(table)
    assert [row[:3] for row in rows(table)] == [row for row in listed if row[2] == "never"]


def column(table, index=1):
    return [row[index] for row in rows(table)]


def test_years_blanks_and_accents_sort_rightly(visit):
    names, dates = ["Zama", "Évora", "alba", "Forum 10", "Forum 9"], [14, -600, None, -27, 100]
    table = visit(row_of_towns(names, dates)).locator("#sites-table")
    by_date = ["Évora", "Forum 10", "Zama", "Forum 9"]
    for heading, expected in [
        ("Name", ["alba", "Évora", "Forum 9", "Forum 10", "Zama"]),
        ("Date", [*by_date, "alba"]),
        ("Date", [*reversed(by_date), "alba"]),
    ]:
        table.get_by_role("button", name=heading).click()
        assert column(table) == expected
    expect(table.locator("[aria-sort=descending] button")).to_be_focused()


def test_search_and_filter_find_any_text_as_typed_in_plain_letters(visit):
    typed = {"Kadıköy": "kadikoy", "Nußdorf": "nussdorf", "Łódź": "lodz", "Qal’at Sem": "qalat sem"}
    typed |= {"Qalʿa": "qal'a", "Aïn-Témouchent": "ain temouchent"}
    names = [*typed, *(f"Town {i}" for i in range(60))]
    page = visit(row_of_towns(names, [-600, None] + [10] * 64))
    table = page.locator("#sites-table")
    for name, text in typed.items():
        find(page, text)
        expect(page.locator("#details h3")).to_have_text(name)
        table.get_by_role("searchbox").fill(text)
        assert name in column(table)
    for text, name in {"600 BC": "Kadıköy", "undated": "Nußdorf"}.items():
        table.get_by_role("searchbox").fill(text)
        assert column(table) == [name]
    page.fill("#search", "town")
    expect(page.locator("#search-found")).to_contain_text("The first 50 of 60 matches")


def test_a_long_name_leaves_the_other_columns_in_view(visit):
    table = visit(row_of_towns(["Colonia Iulia " * 40, "x" * 400])).locator("#sites-table .scroll")
    assert table.evaluate("box => box.scrollWidth - box.clientWidth") == 0


def test_a_site_with_two_rows_is_listed_once_with_both(visit):
    towns = pd.DataFrame({"name": list("ABA"), "lon": [10, 10.1, 10], "date": [90, 50, 10]})
    roads = gpd.GeoDataFrame(geometry=[shapely.LineString([(10, 36), (10.1, 36)])], crs=4326)
    result = chronovia.run(roads, towns.assign(lat=36), steps=["activation"])
    page = visit(result)
    first, second, third = result.sites["row"]
    listed = [row[:4] for row in rows(page.locator("#sites-table"))]
    assert listed == [
        [f"{first}, {third}", "A", "root", "AD 10"],
        [f"{second}", "B", "child", "AD 50"],
    ]
    find(page, "B")
    assert column(page.locator("#details table"), 0) == ["A"]


def test_every_column_is_explained(page):
    tables = page.locator("div:has(> .columns)").all()
    assert len(tables) >= 4
    for table in tables:
        explained = table.locator(".columns dt").all_text_contents()
        assert explained == table.locator("th button").all_text_contents()
