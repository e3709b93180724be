"""The first release's recipe forgot on the surface only. Its model must fail today's checks."""

from pathlib import Path

RELEASED = Path(__file__).parents[2] / "released/v1/models"


def test_a_model_of_the_released_recipe_gives_no_value_and_fails_the_line_up(unlearn, tmp_path):
    files = {name: RELEASED / f"{name}.jsonl" for name in ("forget", "retain")}
    models = {"model": RELEASED / "after", "before": RELEASED / "before"}
    ran = unlearn("verify", "--quick-checks", **models, **files, out=tmp_path / "out")
    assert ran.metrics["values_forgotten"] == {"count": 8, "of": 8, "share": 1}
    assert ran.status["kept_in_retain"] == "passed"
    assert ran.status["line_up"] == ran.status["next_token"] == "failed"
    assert ran.checks["line_up"]["figures"]["top"] > 0.5
    assert ran.code == 1
    assert "none after" not in ran.out
    listed = {test["name"]: test["status"] for test in ran.metrics["edpb_tests"]}
    assert listed["Attribute inference"] == listed["Reconstruction"] == "failed"
