"""A new model needs only the protocol: the steps that it lacks the ability for are skipped."""

from dataclasses import dataclass

import numpy as np
import pytest

import chronovia
from chronovia.engine import Routing
from chronovia.models import MODELS
from chronovia.models.protocol import Explains, LeavesOut, Redraws, Words


@dataclass(frozen=True)
class Steady:
    """Every road grows likelier at the same pace."""

    routing: Routing
    needs_dead_ends = False
    words = Words(name="the steady model", uninformed="nothing reaches")

    @classmethod
    def build(cls, routing, place, study):
        return cls(routing)

    def alpha(self, off_route=None):
        rising = np.linspace(0, 1, self.routing.n_periods)
        return np.tile(rising, (len(self.routing.stretch_of), 1))

    def methods(self, study):
        return ["All roads were alike."]

    def to_arrays(self):
        return self.routing.to_arrays()

    @classmethod
    def from_arrays(cls, arrays):
        return cls(Routing.from_arrays(arrays))


def test_a_model_with_no_optional_ability_runs_and_is_stored(tmp_path, monkeypatch):
    monkeypatch.setitem(MODELS, "cascade", Steady)
    study = chronovia.write_demo(tmp_path)
    steps = ["fit", "calibration", "sensitivity", "stability", "ensemble"]
    chronovia.run(study, steps=steps, out=tmp_path / "results")
    result = chronovia.load(tmp_path / "results")
    assert isinstance(result.model, Steady)
    assert (result.record.fit.auc, result.record.fit.p_value) == (0.5, None)
    assert result.record.calibration.rho > 0
    assert list(result.record.skipped) == ["sensitivity", "stability", "ensemble"]
    assert "the steady model" in result.record.skipped["stability"]


@pytest.mark.parametrize("kind", MODELS)
def test_the_shipped_models_have_every_ability(kind, tmp_path):
    model = chronovia.run(chronovia.write_demo(tmp_path), steps=[], model={"kind": kind}).model
    assert all(isinstance(model, ability) for ability in (Explains, Redraws, LeavesOut))
