"""The extended model on real data."""

import geopandas as gpd
import pytest
from numpy.testing import assert_allclose

import chronovia

EXTENDED = {"kind": "extended"}


@pytest.mark.parametrize(
    ("name", "judge", "papers_auc", "least_auc"),
    [("tunisia", "fit", 0.7414, 0.783), ("saskatchewan", "truth", 0.7458, 0.827)],
)
def test_it_fits_at_least_as_well_as_the_manual_says(shared, name, judge, papers_auc, least_auc):
    study = shared / "data" / name / "study.toml"
    paper, extended = (
        chronovia.run(study, steps=["fit"], fit={"shuffles": 1}, model=model).summary
        for model in (None, EXTENDED)
    )
    assert extended[judge]["auc"] >= least_auc
    assert paper[judge]["auc"] == pytest.approx(papers_auc, abs=1e-4)
    assert "extended" not in str(paper[judge]) + str(paper["verdict"])


def test_it_sees_neither_building_years_nor_the_order_of_the_roads(shared):
    study = chronovia.read_study(shared / "data" / "saskatchewan" / "study.toml")
    roads = gpd.read_file(study.roads.path).sample(frac=1, random_state=0)
    roads = roads.assign(geometry=roads.reverse(), **{study.roads.built: 1900})
    own, other = (
        chronovia.run(study, steps=[], model=EXTENDED, roads=changes).model.alpha()
        for changes in (None, {"path": roads})
    )
    assert_allclose(own, other, atol=1e-7)
