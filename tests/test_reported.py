"""Small invented studies, each of a kind of file that has been misread or refused."""

import json
from pathlib import Path

import pytest

import chronovia

CASES = Path(__file__).parent / "inputs" / "reported"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))
AMBIGUOUS = ("calbp-header", "where-thousands", "xlsx-1904-days", "xlsx-pre1900")
"""These could be read or refused, and are refused."""


@pytest.mark.parametrize("name", EXPECTED)
def test_case(name):
    expected, study = EXPECTED[name], CASES / name / "study.toml"
    if words := expected.get("or_error_mentions" if name in AMBIGUOUS else "error_mentions"):
        with pytest.raises(chronovia.InputError) as caught:
            chronovia.check(study, progress=False)
        (problem,) = caught.value.problems
        assert all(
            word in f"{problem.place} {problem.cause} {problem.fix}".lower() for word in words
        )
        return
    result = chronovia.run(study, steps="validation", progress=False)
    sites, segments = result.sites.set_index("name"), result.segments
    found = {
        "years": sites["year"].to_dict(),
        "names": sites.index.tolist(),
        "ids": sites["id"].tolist(),
        "built": sorted(set(segments["built"].dropna())),
        "evidence_scored": result.summary.get("validation", {}).get("scored"),
        "length_km": pytest.approx(segments["length_km"].sum(), abs=0.2),
        "west": pytest.approx(segments.total_bounds[0], abs=0.01),
    }
    wanted = expected.keys() - {"why", "slack", "or_error_mentions", "roles"}
    assert {key: found[key] for key in wanted} == {key: expected[key] for key in wanted}
    assert expected.get("roles", {}).items() <= sites["role"].to_dict().items()
