"""Studies that run, and mislead. Each warning's advice is followed."""

import pandas as pd
import pytest
import shapely
from inputs.desk import HEADER, TOWNS, roads

import chronovia


def warnings(rows=TOWNS, finds=None, lines=None, **settings):
    evidence = finds and pd.DataFrame(finds, columns=HEADER[1:])
    lines = roads() if lines is None else lines
    sites = pd.DataFrame(rows, columns=HEADER)
    said = chronovia.check(lines, sites, evidence, settings=settings, progress=False)
    return " ".join(sentence for sentence in said if sentence.startswith("Warning: "))


def along(*years):
    return [[f"T{n}", 10 + n / 100, 36, year] for n, year in enumerate(years)]


def test_a_sound_study_has_none():
    assert not warnings(finds=[[10.1, 36, 60]])
    assert not warnings(along(*range(-690, 300, 50)))


def test_an_ensemble_of_other_maps():
    assert "from 1 to 3 per km" in warnings(ensemble={"rho": [1, 3]})
    assert not warnings(ensemble={"rho": [0.04, 0.16]})


def test_no_child():
    assert "one period" in warnings(time={"boundaries": [500]})
    assert "same date" in warnings(along(50, 50))
    apart = roads(*shapely.linestrings([[(10, 36), (10.19, 36)], [(10.21, 36), (10.4, 36)]]))
    assert "raise gap_km" in warnings(TOWNS[:2], lines=apart)
    assert not warnings(TOWNS[:2], lines=apart, roads={"gap_km": 2})


def test_most_sites_unattached_or_undated():
    sites = [*TOWNS, *([f"F{n}", 10 + n / 10, 35.9, 10] for n in range(4))]
    assert "4 of 7 sites are unattached" in warnings(sites)
    assert not warnings(sites, sites={"reach_km": 12})
    assert "3 of the 5 sites by a road have no date" in warnings(along(5, 50, None, None, None))


def test_evidence_that_cannot_be_scored():
    finds = [[10.1, 36, 300], [10.1, 35.95, 20], [10.1, 36, None], [10.1, 36, 20]]
    said = warnings(finds=finds, time={"boundaries": [0, 100]})
    assert "3 of 4 items" in said
    assert all(part in said for part in ("1 with no date", "1 over 4 km", "1 dated after"))
    assert not warnings(finds=finds)


@pytest.mark.parametrize("command", ["check", "run"])
def test_an_ancient_root_and_a_code_year_come_first_in_a_run(command):
    sites = pd.DataFrame(along(-2500, *[43] * 12, 120, 300), columns=HEADER)

    def said(**keys):
        options = {"settings": {"sites": keys}, "progress": False}
        if command == "check":
            return chronovia.check(roads(), sites, **options)[-2:]
        return chronovia.run(roads(), sites, steps="activation", **options).describe()[:2]

    root, code = said()
    assert "'T0' (2500 BC) is 2,543 years older" in root
    assert "12 of the 15 sites that take part count at the same year, AD 43" in code
    assert "older" not in " ".join(said(where="year > -1000"))
    assert "same year" not in " ".join(said(missing=[43]))


def test_given_periods_that_would_make_every_road_late():
    time = {"earliest": -100, "boundaries": [0, 500]}
    said = warnings(time=time)
    assert "until AD 500" in said
    assert "later than AD 80" in said
    assert not warnings(time=time | {"latest": 150})
    assert not warnings(finds=[[10.1, 36, 480]], time={"earliest": -100})


def test_an_earliest_that_has_lost_its_era():
    dated = {"lines": roads(year=[-40, 70]), "roads": {"built": "year"}}
    assert "after 1 of the 2 known" in warnings(**dated, time={"earliest": 50, "latest": 90})
    assert not warnings(**dated, time={"earliest": "50 BC", "latest": 90})
    with pytest.raises(chronovia.InputError, match="needs its era"):
        warnings(time={"earliest": 350})


def regions(folder, west, east):
    boxes = [shapely.box(9, 35, 10.1, 37), shapely.box(10.1, 35, 11, 37), shapely.box(0, 0, 1, 1)]
    roads(*boxes, annexed=[west, east, "AD 900"]).to_file(folder / "regions.gpkg")
    return {"path": folder / "regions.gpkg", "date": "annexed"}


def test_roads_in_no_dated_region(tmp_path):
    assert "in no region" in warnings(time={"earliest": regions(tmp_path, "100 BC", None)})
    assert not warnings(time={"earliest": regions(tmp_path, "100 BC", "50 BC")})


@pytest.mark.parametrize("latest", [None, 150])
def test_a_region_that_starts_after_latest_is_refused(tmp_path, latest):
    earliest = regions(tmp_path, "100 BC", "AD 200")
    with pytest.raises(chronovia.InputError, match=r"region with roads \(AD 200\)"):
        warnings(time={"earliest": earliest, "latest": latest})
    assert not warnings(time={"earliest": earliest, "latest": 300})


def test_polygons_as_a_data_frame_are_refused_as_such():
    frame = roads(shapely.box(9, 35, 11, 37), annexed=[-100])
    for settings in ({"roads": {"area": frame}}, {"time": {"earliest": {"path": frame}}}):
        with pytest.raises(chronovia.InputError, match="A data frame cannot"):
            warnings(**settings)
