"""The tables of five everyday jobs, and what a right result is. The frozen app is held to the same."""

import html
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import PoissonRegressor

TABLES = Path(__file__).with_name("tables")
STRAY = 16  # the house whose price is a code for "not known"
YEAR = 364
APPLICANTS, INCOMES = 20, [0, 50, 100, 200, 400, 5000]


def write_tables(folder):
    """For each job, NAME.csv to learn from and new_NAME.csv to score."""
    houses = _houses()
    new_houses = pl.concat([houses[0]] * 3).with_columns(District=pl.Series(["District_B", "district b", "Newtown"]))
    claims, days, credit = _read("insurance_claims"), _read("chicago_ridership"), _read("credit")
    applicants = credit.drop("Status", "Income").head(APPLICANTS)
    tables = {
        "houses": (houses, new_houses),
        "claims": (claims, claims.drop("Claims")),
        "days": (days.head(-YEAR), days.tail(YEAR).drop("ridership")),
        "credit": (credit, applicants.join(pl.DataFrame({"Income": INCOMES}), how="cross")),
    }
    for name, (known, new) in tables.items():
        known.write_csv(folder / f"{name}.csv")
        new.write_csv(folder / f"new_{name}.csv")


def check_house_report(path):
    report = html.unescape(path.read_text(encoding="utf-8"))
    assert f"row {STRAY + 1}" in report and report.index("Area") < report.index("Noise")


def check_house_prices(scored):
    assert scored["prediction"][0] == scored["prediction"][1] > scored["prediction"][2]
    assert scored["status"].str.contains("unseen level").to_list() == [False, False, True]


def check_claims(scored):
    """The total is kept, and each factor's relativities are near those of a Poisson regression."""
    cells, predicted = _read("insurance_claims"), scored["prediction"].to_numpy()
    marks, holders = cells["District", "Group", "Age"].to_dummies(), cells["Holders"].to_numpy()
    glm = PoissonRegressor(alpha=1e-9).fit(marks, cells["Claims"] / holders, holders).predict(marks) * holders
    assert predicted.sum() == pytest.approx(cells["Claims"].sum(), rel=0.02)
    against_glm = np.log(predicted / glm).reshape(4, 4, 4)  # by district, engine and age
    for others in [(1, 2), (0, 2), (0, 1)]:
        by_level = against_glm.mean(axis=others)
        assert np.exp(by_level - by_level[0]) == pytest.approx(1, abs=0.15)


def check_claims_by_a_plugin(scored):
    assert np.corrcoef(scored["prediction"], _read("insurance_claims")["Claims"])[0, 1] > 0.98


def check_forecast(scored):
    errors = scored["prediction"] - _read("chicago_ridership")["ridership"].tail(YEAR)
    assert (errors**2).mean() ** 0.5 < 1.7  # without the calendar it is over 3
    assert not scored["status"].str.contains("date").any()


def check_credit(scored):
    """More income never raises the risk, and every row has its reasons."""
    steps = np.diff(scored["probability_bad"].to_numpy().reshape(APPLICANTS, len(INCOMES)), axis=1)
    assert steps.max() <= 1e-12 and steps.min() < -0.01
    assert scored["reason_3"].null_count() == 0 and scored["reason_1"].str.contains("Income").any()


def _read(name):
    return pl.read_csv(TABLES / f"{name}.csv")


def _houses():
    rng, n = np.random.default_rng(3), 600
    area, quality, district = rng.lognormal(7.3, 0.3, n).round(), rng.integers(1, 11, n), rng.integers(12, size=n)
    price = np.exp(7 + 0.6 * np.log(area) + 0.05 * quality + 0.1 * np.sin(district) + rng.normal(0, 0.08, n)).round()
    price[STRAY] = -999
    names = [f"District_{chr(65 + k)}" for k in district]
    return pl.DataFrame({"Noise": rng.random(n), "Area": area, "Quality": quality, "District": names, "Price": price})
