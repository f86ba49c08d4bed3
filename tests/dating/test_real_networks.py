import runpy
from pathlib import Path

import geopandas as gpd
import pytest

import chronovia
from chronovia.models.dating.prior import Weights

TARGETS = {"sites": 0.72, "20": 0.76, "100": 0.84, "stones": 0.82, "closing": 0.78}


def test_the_via_appia_is_old_and_a_slip_on_the_via_aemilia_is_found(shared):
    folder = shared / "data" / "dated" / "roman-italy"
    roads = gpd.read_file(folder / "roads.gpkg")
    roads["built"] = roads.built.replace(-188, 188).where(roads.name != "Via Appia")
    result = chronovia.run(
        folder / "study.toml", roads=roads, steps="dating", time={"earliest": "350 BC"}
    )
    assert result.dates.year.notna().all()
    assert result.when("Via Appia").year < -100
    worst = result.contradictions[:3].set_index("item")
    assert worst.says["Via Aemilia"] == "built AD 188"
    assert worst.expected["Via Aemilia"] < 0


def test_a_road_that_ends_at_the_edge_of_a_town_has_reached_it(shared):
    study = shared / "data" / "dated" / "roman-italy" / "study.toml"
    result = chronovia.run(study, steps="dating", time={"earliest": "350 BC"})
    assert result.when("Roma", "Capua").year == -312


@pytest.mark.slow
@pytest.mark.parametrize("trial", TARGETS)
def test_the_targets_are_met_on_the_networks_that_the_weights_came_from(shared, trial):
    score_all = runpy.run_path(str(shared / "tools" / "score_dating.py"))["score_all"]
    table = score_all(sorted((shared / "data" / "dated").iterdir()), trial, 3)
    assert table.auc["mean"] >= TARGETS[trial]
    if trial != "closing":
        assert 0.74 <= table.coverage["mean"] <= 0.88
        assert (table.coverage >= 0.6).all()
        assert (table.auc >= table.paper_auc).all()
    if trial == "100":
        assert table.against_nearest["mean"] <= 0.68


@pytest.mark.slow
def test_the_script_gives_the_shipped_weights(shared):
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "fit_dating_weights.py"))
    families = [
        "alberta maritimes ontario",
        "roman-east roman-italy",
        "us-east-cities",
        "japan-railways",
    ]
    folder = shared / "data" / "dated"
    fitted = script["fit"](
        [[script["read_example"](folder / name) for name in names.split()] for names in families]
    )
    for name, shipped in vars(Weights.shipped()).items():
        assert getattr(fitted, name) == pytest.approx(shipped, abs=0.01)
