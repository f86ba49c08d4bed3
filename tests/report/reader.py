"""What a reader of the report does, and on what."""

import re

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

import chronovia

QUICK = {"fit": {"shuffles": 9}, "sensitivity": {"draws": 4}, "ensemble": {"draws": 4}}
LAPTOP = {"viewport": {"width": 1366, "height": 1100}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
TABLET = PHONE | {"viewport": {"width": 768, "height": 1024}}
SIDEWAYS = PHONE | {"viewport": {"width": 844, "height": 390}}


def picture(page, canvas):
    return page.locator(f"#{canvas}").evaluate("canvas => canvas.toDataURL()")


def find(page, text):
    page.fill("#search", text)
    page.keyboard.press("Enter")


def rows(table):
    cells = "row => [...row.cells].map(cell => cell.textContent)"
    return table.locator("tbody tr").evaluate_all(f"rows => rows.map({cells})")


def degrees_at(page, x, y):
    """Read the longitude and latitude that the map gives for a point of itself."""
    page.hover("#canvases", position={"x": x, "y": y})
    lat, lon = re.findall(r"([\d.]+)° [NE]", page.inner_text("#position"))
    return np.array([float(lon), float(lat)])


def place(page, point):
    """Work out where on the map a point must be, from what two other points are said to be."""
    pixels = np.array([[40, 40], [280, 280]])
    known = np.array([degrees_at(page, *each) for each in pixels.tolist()] + [[point.x, point.y]])
    known[:, 1] = np.arcsinh(np.tan(np.radians(known[:, 1])))
    x, y = pixels[0] + (pixels[1] - pixels[0]) * (known[2] - known[0]) / (known[1] - known[0])
    return {"x": x, "y": y}


def written_on(page, act):
    """List the texts that are painted on any canvas during an action."""
    page.evaluate("""() => {
      const { prototype } = CanvasRenderingContext2D;
      const write = prototype.fillText;
      const texts = (window.texts = []);
      prototype.fillText = function (text, ...rest) {
        texts.push(text);
        write.call(this, text, ...rest);
      };
    }""")
    act()
    return page.evaluate("texts")


def row_of_towns(names, dates=None, **changes):
    """Run a study of one straight road, with a town at each tenth of a degree."""
    lon = 10 + 0.1 * np.arange(len(names))
    dates = dates or [10 + 20 * i for i in range(len(names))]
    towns = pd.DataFrame({"name": names, "lon": lon, "lat": 36, "date": dates})
    roads = gpd.GeoDataFrame(geometry=[shapely.LineString([(x, 36) for x in lon])], crs=4326)
    return chronovia.run(roads, towns, **{"steps": ["activation"]} | changes)


BROKEN = r"\b(?:NaN|nan|undefined|null|None|false|Infinity|inf|year 0|1 periods)\b(?!\")"
TOUR = """async () => {
  const texts = [];
  const set = (id, value, event) => {
    document.getElementById(id).value = value;
    document.getElementById(id).dispatchEvent(new Event(event));
  };
  const look = () =>
    texts.push(document.querySelector("main").innerHTML.replace(/"data:.*?"/g, ""));
  for (const box of document.querySelectorAll("#overlays input:not(:checked)")) box.click();
  set("search", "segment 40", "input");
  document.querySelector(".found li").click();
  for (const { value } of document.getElementById("layer").options) set("layer", value, "change");
  set("period", 0, "input");
  look();
  for (const body of document.querySelectorAll("#inputs tbody")) {
    body.querySelector("button").click();
    look();
  }
  return texts.join();
}"""


def tour(page):
    """Use every layer and kind of selection, and check that no value came out broken."""
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    assert not re.findall(BROKEN, page.evaluate(TOUR))
