"""Five everyday jobs in the frozen app, each through the window and through the command line."""

import polars as pl
import pytest

from ..journeys import everyday


@pytest.fixture(scope="module")
def stage(root, make_stage):
    stage = make_stage(root / "dist" / "ppr-workbench", "jobs", unprivileged=False)
    everyday.write_tables(stage.folder)
    return stage


def scored_both_ways(stage, name, *options, suffix="csv"):
    """What the window scored, and then what the command line scores after a fit with these options."""
    read = pl.read_excel if suffix == "xlsx" else pl.read_csv
    yield read(stage.folder / f"scored_{name}.{suffix}")
    stage.ppr("fit", f"{name}.csv", *options, "--out", f"{name}.ppr", "--overwrite")
    stage.ppr("predict", f"{name}.ppr", f"new_{name}.csv", "--reasons", 3, "--out", f"cli.{suffix}")
    yield read(stage.folder / f"cli.{suffix}")
    assert "Traceback" not in stage.log, stage.log


def test_house_prices_to_a_report(stage):
    stage.tour("house_prices")
    for scored in scored_both_ways(stage, "houses", "--target", "Price"):
        everyday.check_house_prices(scored)
    stage.ppr("report", "houses.ppr", "--out", "cli.html")
    for report in ("houses.html", "cli.html"):
        everyday.check_house_report(stage.folder / report)


def test_insurance_claims_with_an_exposure(stage):
    assert stage.tour("insurance_claims") == {"family": "poisson"}
    for scored in scored_both_ways(stage, "claims", "--target", "Claims", "--exposure", "Holders"):
        everyday.check_claims(scored)


def test_a_forecast_of_ridership(stage):
    assert stage.tour("forecast") == {"time": "date"}
    for scored in scored_both_ways(stage, "days", "--target", "ridership"):
        everyday.check_forecast(scored)


def test_a_monotone_credit_model_to_a_workbook_with_reasons(stage):
    stage.tour("monotone_credit")
    options = "--target", "Status", "--decreasing", "Income", "--increasing", "Amount"
    for scored in scored_both_ways(stage, "credit", *options, suffix="xlsx"):
        everyday.check_credit(scored)


def test_a_family_from_its_template(stage):
    (stage.folder / "scored_claims.csv").unlink(missing_ok=True)
    assert stage.tour("own_family") == {"family": "mine"}
    assert "passes" in stage.ppr("plugins", "check", "mine")
    for scored in scored_both_ways(stage, "claims", "--target", "Claims", "--exposure", "Holders", "--family", "mine"):
        everyday.check_claims_by_a_plugin(scored)
