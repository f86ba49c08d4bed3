"""What the report holds, checked without a browser."""

import base64
import json
import re
import zlib
from dataclasses import replace
from html import unescape
from itertools import combinations
from pathlib import Path
from urllib.request import urlopen

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from PIL import Image
from report.reader import QUICK, row_of_towns
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import chronovia
from chronovia.outputs import thinning
from chronovia.outputs.joining import NEVER, line_up
from chronovia.outputs.report import simplify, write_report
from chronovia.outputs.report.methods import evidence_counts, methods
from chronovia.outputs.report.payload import gather
from chronovia.outputs.report.plane import UNITS, Plane


def written(result, folder):
    write_report(result, folder / "report.html")
    return (folder / "report.html").read_text(encoding="utf-8")


def everything_in(page):
    packed = re.search(r'<script id="data"[^>]*>([^<]*)', page)[1]
    head = zlib.decompress(base64.b64decode(packed)).partition(b"\n")[0]
    return unescape(page) + json.dumps(json.loads(head), ensure_ascii=False)


def lattice(n):
    nodes = np.indices((n, n)).T * 0.01
    a = np.concatenate([nodes[:-1].reshape(-1, 2), nodes[:, :-1].reshape(-1, 2)])
    b = np.concatenate([nodes[1:].reshape(-1, 2), nodes[:, 1:].reshape(-1, 2)])
    return shapely.linestrings(np.stack([a, b], axis=1))


def test_the_page_names_no_folder_of_its_author(study, tmp_path):
    roads = gpd.read_file(study.parent / "roads.geojson")
    area, river, merged = (study.parent / f"{name}.geojson" for name in ("area", "river", "merged"))
    gpd.GeoSeries([shapely.box(*roads.total_bounds)], crs=4326).to_file(area)
    roads[:2].to_file(river)
    roads.assign(path=str(merged)).to_file(merged)  # as QGIS's "Merge vector layers" leaves it
    changes = {"roads": {"path": merged, "area": area}, "waterways": [{"path": river}]}
    fresh = chronovia.run(study, **changes, **QUICK)
    chronovia.save(fresh, study.parent / "out", figures=False, report=False)
    for result in (fresh, chronovia.load(study.parent / "out")):
        text = everything_in(written(result, tmp_path))
        assert "merged.geojson" in text
        assert "river.geojson" in text
        assert "private-folder" not in text


def test_a_loaded_result_gives_the_same_page(result, tmp_path):
    chronovia.save(result, tmp_path, figures=False)
    first = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert everything_in(written(chronovia.load(tmp_path), tmp_path)) == everything_in(first)


def test_tables_that_the_user_sorted_give_the_same_page(result, tmp_path):
    tables = {name: getattr(result, name)[::-1] for name in ("segments", "dates", "ensemble")}
    assert written(replace(result, **tables), tmp_path) == written(result, tmp_path)


def test_the_charts_are_the_figures_already_drawn(result, tmp_path):
    Image.new("RGB", (7, 5)).save(tmp_path / "fit.png")
    write_report(result, tmp_path / "report.html", figures=tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    fit, *others = (Image.open(urlopen(src)) for src in re.findall(r'src="(data:[^"]*)', page))
    assert fit.size == (7, 5)
    assert {picture.width > 1000 for picture in others} == {True}


def test_methods_state_what_was_run(result):
    text = " ".join(methods(result))
    roles = result.sites["role"].value_counts()
    for part in (
        f"chronovia {chronovia.__version__}",
        "PLOS ONE 19(9): e0309752",
        f"{len(result.segments)} segments",
        "7 periods, ending in 1 BC, AD 50 and then every 50 years to AD 300",
        f"The {roles['never']} not reached by the last period took no part",
        "ρ = 0.08 per km",
        "colonia 2.5",
        "9 shuffles",
        "ensemble of 4 draws",
        "seed 0",
        f"numpy {np.__version__}",
    ):
        assert part in text


def test_methods_claim_nothing_that_was_not_run(study):
    towns = pd.read_csv(study.parent / "towns.csv")
    changes = {"steps": ["activation"], "time": {"boundaries": [-10, 100, 150, 400]}}
    result = chronovia.run(study, towns, influence=lambda km: 1 / (1 + km), **changes)
    text = " ".join(methods(result))
    assert "a function of our own" in text
    assert "sites (a data frame)" in text
    assert "10 BC, AD 100, AD 150 and AD 400" in text
    assert not re.search("ρ|AUC|shuffle|ensemble|Sensitivity|Stability|scored", text)


def test_methods_give_the_study_area_and_count_the_sites_within_it(study):
    result = chronovia.run(study, roads={"area": [14, 36.5, 16, 38.5]}, steps=["activation"])
    inside = result.sites["link_km"].notna()
    text = methods(result)[0]
    assert 0 < inside.sum() < len(inside)
    assert "study area from 14° E to 16° E and from 36.5° N to 38.5° N" in text
    assert f"The study had {inside.sum()} sites" in text
    assert f"We left out {(~inside).sum()} others" in text


def test_methods_say_that_status_columns_dated_the_sites():
    case = Path(__file__).parents[1] / "inputs" / "cases" / "status-as-typed" / "study.toml"
    text = methods(chronovia.run(case, steps=["activation"]))[0]
    assert "dated to the first period in which it held a rank" in text
    assert "midpoint" not in text


def test_the_extended_model_is_not_said_to_ignore_sites_never_reached(study, tmp_path):
    result = chronovia.run(study, model={"kind": "extended"}, steps=["activation"])
    fates = re.findall(
        r"reached (?:by the last|within the) periods? (\w+)", written(result, tmp_path)
    )
    assert fates == ["counted", "counted"]


def test_the_counts_of_evidence_lead_from_one_to_the_next(study):
    stones = pd.read_csv(study.parent / "milestones.csv").drop(columns="id")
    before = chronovia.run(study, evidence=stones, steps=["fit"], **QUICK).summary["fit"]["items"]
    extra = [stones[:5], stones[:3].assign(date="20 BC"), stones[:2].assign(date="AD 900")]
    result = chronovia.run(study, evidence=pd.concat([stones, *extra]), steps=["fit"], **QUICK)
    text = " ".join(evidence_counts(result))
    assert before == len(stones)
    assert f"Of {before + 10} items of evidence, {before + 8}, from {before} find spots" in text
    assert f"counted {before} of those, leaving out 3 of the first period and 5 that" in text


def test_an_ensemble_with_nothing_to_draw_is_said_to_be_so(tmp_path):
    result = row_of_towns(list("ABC"), steps=["ensemble"], ensemble={"draws": 2})
    page = unescape(written(result, tmp_path))
    assert page.count("had nothing to draw") >= 2
    assert "varied" not in page.partition("<script")[0]


def test_a_road_on_no_route_is_dotted_unless_the_draws_give_it_a_value(result):
    layers = gather(result)[0]["layers"]
    uninformed = ~result.segments["informed"].to_numpy()
    low = result.ensemble["mean_300"].to_numpy() < 0.1
    for key, expected in {
        "p": uninformed,
        "active_by": uninformed,
        "mean": uninformed & low,
    }.items():
        patterns = np.array([style["pattern"] for style in layers[key]["styles"]])
        assert expected.any()
        np.testing.assert_array_equal(patterns[layers[key]["classes"][:, -1]] == "dot", expected)


@pytest.mark.parametrize("most_lines", [simplify.LINES, 60])
def test_each_line_has_the_values_and_sites_of_the_segment_it_names(
    result, monkeypatch, most_lines
):
    monkeypatch.setattr(simplify, "LINES", most_lines)
    data, notes = gather(result)
    segment, routes = data["roads"]["segment"], data["routes"]
    assert len(segment) <= most_lines
    assert bool(notes) == (len(segment) < len(result.segments))
    alpha = result.segments.filter(regex="^p_").to_numpy()
    np.testing.assert_allclose(data["values"]["p"] / 1e4, alpha[segment], atol=5.1e-5)

    site = np.repeat(result.sites["id"].unique(), np.diff(routes["start"]))
    phi = (routes["probability"] - routes["shortfall"]) / 1e4
    for line in range(0, len(segment), 5):
        listed = (routes["line"] == line) & (phi > 0)
        expected = result.explain(segment[line]).set_index("site")["probability"]
        expected = expected[expected >= routes["least"]].to_dict()
        found = dict(zip(site[listed], phi[listed], strict=True))
        assert found == pytest.approx(expected, abs=5.1e-5)


def test_each_limit_holds_and_is_declared(result, monkeypatch):
    for name, limit in {"VERTICES": 1000, "VALUES": 3000, "ROUTE_STEPS": 100}.items():
        monkeypatch.setattr(simplify, name, limit)
    data, notes = gather(result)
    assert len(data["roads"]["x"]) <= 1000
    assert sum(values.size for values in data["values"].values()) <= 3000
    assert data["shown"][[0, -1]].tolist() == [0, len(result.boundaries) - 1]
    assert len(data["routes"]["line"]) == 100
    assert not data["routes"]["complete"]
    assert len(notes) == 3


def test_merged_lines_still_meet_and_keep_the_most_probable():
    shapes = lattice(60)
    priority = np.random.default_rng(0).random(len(shapes))
    lines = thinning.merge_lines(shapes, priority, 300)
    assert 100 < len(lines.shapes) <= 300
    seen = lines.of_segment >= 0
    assert (priority[lines.segment][lines.of_segment[seen]] >= priority[seen]).all()
    points, node = np.unique(shapely.get_coordinates(lines.shapes), axis=0, return_inverse=True)
    graph = coo_array((np.ones(len(lines.shapes)), node.reshape(-1, 2).T), (len(points),) * 2)
    assert connected_components(graph, directed=False)[0] == 1


def test_a_large_second_component_is_simplified_too(monkeypatch):
    monkeypatch.setattr(simplify, "LINES", 200)
    shapes = np.concatenate([lattice(21), shapely.transform(lattice(20), lambda xy: xy + 1)])
    sites = pd.DataFrame({"lon": [0.05, 0.1], "lat": [0.05, 0.1], "date": [10, 90]})
    result = chronovia.run(gpd.GeoDataFrame(geometry=shapes, crs=4326), sites, steps=["activation"])
    assert 0 < len(gather(result)[0]["components"]["row"]) <= 200


def test_smoothing_moves_no_line_further_than_it_says():
    shapes = shapely.linestrings(np.random.default_rng(0).normal(0, 1e-3, (5, 400, 2)).cumsum(1))
    smoothed, km = thinning.smooth(shapes, 200)
    assert shapely.get_num_coordinates(smoothed).sum() <= 200
    assert 0 < shapely.hausdorff_distance(shapes, smoothed).max() * 111.7 <= km


@pytest.mark.parametrize("seed", range(5))
def test_towns_in_a_row_give_the_year_in_which_any_two_were_joined(seed):
    rng = np.random.default_rng(seed)
    ends, years = rng.integers(0, 30, (35, 2)), np.sort(rng.integers(-9, 9, 35))
    towns = np.unique(ends)[::2].copy()
    expected = np.full((30, 30), NEVER)
    for (a, b), year in zip(ends, years, strict=True):
        expected[a, b] = expected[b, a] = min(year, expected[a, b])
    for via in range(30):
        expected = np.minimum(expected, np.maximum.outer(expected[via], expected[via]))
    row, gaps = line_up(ends, years, towns)
    assert sorted(row) == list(range(len(towns)))
    for i, j in combinations(range(len(towns)), 2):
        assert gaps[i:j].max() == expected[towns[row[i]], towns[row[j]]]


def test_a_study_across_the_antimeridian_stays_in_one_piece():
    points = np.array([[179.5, -17], [-179.5, -17]])
    west, east = Plane.around(points[:, 0]).project(points)
    assert (east - west).tolist() == [UNITS, 0]
