"""Writing the report and using it in Chromium, for the empire and far larger synthetic networks.

The empire's page, with dates, should be under 3 MB, open in about 1 s and step in under 50 ms.
Words given as arguments keep only the studies whose names hold them.
"""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from harness import DATA, header, row, side_by_side
from network import lattice, winding
from playwright.sync_api import sync_playwright

import chronovia
from chronovia.outputs.report import write_report

OFFLINE = [
    *("--disable-background-networking", "--disable-component-update"),
    *("--disable-sync", "--disable-quic"),
]

# A canvas paints lazily. Reading a pixel of each forces that, and two frames put it on the screen.
PAINTED = """async () => {
  for (const canvas of document.querySelectorAll("#canvases canvas")) {
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    pen.drawImage(canvas, 0, 0);
    pen.getImageData(0, 0, 1, 1);
  }
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
}"""
STEPS = f"""async () => {{
  const [slider, times] = [document.getElementById("period"), []];
  for (let step = 0; step <= slider.max; step++) {{
    const start = performance.now();
    slider.value = step;
    slider.dispatchEvent(new Event("input"));
    await ({PAINTED})();
    times.push(performance.now() - start);
  }}
  return times;
}}"""


def empire(**changes):
    changes = changes or {"ensemble": {"draws": 32}}
    study = DATA / "empire" / "study.toml"
    return chronovia.run(study, time={"earliest": "350 BC"}, progress=False, **changes)


def synthetic(segments, vertices, step, steps=("activation",)):
    """Activate a lattice with a site at one node in 25."""
    rng = np.random.default_rng(0)
    a, b, _ = lattice(rng, segments, step)
    lines = shapely.linestrings(winding(rng, a, b, vertices, step / 40))
    lon, lat = rng.choice(np.unique(a, axis=0), segments // 50, replace=False).T
    sites = pd.DataFrame({"lon": lon, "lat": lat, "date": rng.integers(1, 500, len(lon))})
    roads = gpd.GeoDataFrame(geometry=lines, crs=4326)
    return chronovia.run(roads, sites, steps=steps, time={"earliest": 1}, progress=False)


STUDIES = {
    "empire, every step": empire,
    "empire, power decay": lambda: empire(steps=["dating"], model={"decay": "power", "rho": 2}),
    "empire, rho 0.0001": lambda: empire(steps=["dating"], model={"rho": 0.0001}),
    "synthetic, 3 million vertices, dated": lambda: synthetic(10_000, 300, 0.2, ["dating"]),
    "synthetic, 70,000 segments, dated": lambda: synthetic(70_000, 2, 0.04, ["dating"]),
    "synthetic, 200,000 segments": lambda: synthetic(200_000, 2, 0.04),
    "synthetic, 1,000,000 segments": lambda: synthetic(1_000_000, 2, 0.04),
}


def use(browser, file):
    """Give the seconds until the map is painted, and the median and slowest step in ms."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    start = time.perf_counter()
    page.goto(file.as_uri())
    page.wait_for_selector("body.ready")
    page.evaluate(PAINTED)
    opening = time.perf_counter() - start
    page.locator("#map").scroll_into_view_if_needed()
    steps = []
    for layer in ("network", "opened", "p"):
        if page.locator(f"#layer [value={layer}]").count():
            page.select_option("#layer", layer)
            steps.extend(np.min([page.evaluate(STEPS) for _ in range(3)], axis=0))
    page.close()
    return opening, statistics.median(steps), max(steps)


def measure(browser, result, file):
    (writing,) = side_by_side(lambda: write_report(result, file), rounds=2)
    return len(result.segments), writing, file.stat().st_size / 1e6, *use(browser, file)


def main():
    header("Study", "Segments", "Writing (s)", "MB", "Opening (s)", "Step (ms)", "Slowest (ms)")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        for name, study in STUDIES.items():
            if all(word in name for word in sys.argv[1:]):
                row(name, *measure(browser, study(), Path(folder) / "report.html"))


if __name__ == "__main__":
    main()
