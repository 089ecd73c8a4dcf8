"""Five jobs that a new user brings: prices, claims, a forecast, a credit model and a family of their own."""

import html

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import PoissonRegressor

from ppr import read_table
from ppr_gui import dialogs
from ppr_gui.views.data.column_lines import EFFECT, ROLE

from .test_journeys import TABLES, press, validate


def score(user, table, path):
    table.write_csv(path)
    user.menu("Predict a file", path)
    return user.tab("Predict").scored.frame


def test_house_prices_to_a_report(user, tmp_path, monkeypatch):
    rng, n = np.random.default_rng(3), 600
    area, quality, district = rng.lognormal(7.3, 0.3, n).round(), rng.integers(1, 11, n), rng.integers(12, size=n)
    price = np.exp(7 + 0.6 * np.log(area) + 0.05 * quality + 0.1 * np.sin(district) + rng.normal(0, 0.08, n)).round()
    price[16] = -999
    names = [f"District_{chr(65 + k)}" for k in district]
    houses = pl.DataFrame({"Noise": rng.random(n), "Area": area, "Quality": quality, "District": names, "Price": price})
    houses.write_csv(tmp_path / "houses.csv")

    user.open(tmp_path / "houses.csv")
    trained = user.fit().trained
    assert [each.row for each in trained.unusual if each.set_aside] == [16]
    validate(user)
    monkeypatch.setattr(dialogs, "ask_save", lambda *_: tmp_path / "report.html")
    user.click(user.window.workspace.report_button)
    user.wait()
    report = html.unescape((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "row 17" in report and report.index("Area") < report.index("Noise")

    new = pl.concat([houses[0]] * 3).with_columns(District=pl.Series(["District_B", "district b", "Newtown"]))
    scored = score(user, new, tmp_path / "new.csv")
    assert scored["prediction"][0] == scored["prediction"][1] > scored["prediction"][2]
    assert scored["status"].str.contains("unseen level").to_list() == [False, False, True]


def test_insurance_claims_with_an_exposure(user, tmp_path):
    user.open(TABLES / "insurance_claims.csv")
    user.tab("Data").columns.change(["Holders"], ROLE, "exposure")
    user.wait()
    assert user.fit().trained.family == "poisson"
    assert user.settings.family_reason.text()
    assert validate(user).metric == "deviance"

    cells = pl.read_csv(TABLES / "insurance_claims.csv")
    marks, holders = cells["District", "Group", "Age"].to_dummies(), cells["Holders"].to_numpy()
    glm = PoissonRegressor(alpha=1e-9).fit(marks, cells["Claims"] / holders, holders).predict(marks) * holders
    predicted = score(user, cells.drop("Claims"), tmp_path / "cells.csv")["prediction"].to_numpy()
    assert predicted.sum() == pytest.approx(cells["Claims"].sum(), rel=0.02)
    against_glm = np.log(predicted / glm).reshape(4, 4, 4)  # by district, engine and age
    for others in [(1, 2), (0, 2), (0, 1)]:
        by_level = against_glm.mean(axis=others)
        assert np.exp(by_level - by_level[0]) == pytest.approx(1, abs=0.15)


def test_a_forecast_of_ridership(user, tmp_path):
    days = pl.read_csv(TABLES / "chicago_ridership.csv")
    days.head(-364).write_csv(tmp_path / "past.csv")
    user.open(tmp_path / "past.csv")
    assert user.fit().trained.recipe.roles.time == "date"
    assert validate(user).predictions.time is not None

    scored = score(user, days.tail(364).drop("ridership"), tmp_path / "next.csv")
    errors = scored["prediction"] - days["ridership"].tail(364)
    assert (errors**2).mean() ** 0.5 < 1.7  # without the calendar it is over 3
    assert not scored["status"].str.contains("date").any()


def test_a_monotone_credit_model_to_a_workbook_with_reasons(user, tmp_path):
    user.open(TABLES / "credit.csv")
    columns = user.tab("Data").columns
    columns.change(["Income"], EFFECT, -1)
    columns.change(["Amount", "Records"], EFFECT, 1)
    user.wait()
    assert user.fit().trained.positive == "bad"

    applicants = pl.read_csv(TABLES / "credit.csv").drop("Status", "Income").head(20)
    incomes = applicants.join(pl.DataFrame({"Income": [0, 50, 100, 200, 400, 5000]}), how="cross")
    score(user, incomes, tmp_path / "new.csv")
    user.tab("Predict").reasons.choose(3)
    user.wait()
    user.menu("Save predictions", tmp_path / "scored.xlsx")
    scored = read_table(tmp_path / "scored.xlsx")
    steps = np.diff(scored["probability_bad"].to_numpy().reshape(20, 6), axis=1)
    assert steps.max() <= 1e-12 and steps.min() < -0.01
    assert scored["reason_3"].null_count() == 0 and scored["reason_1"].str.contains("Income").any()


def test_a_family_from_its_template(user):
    user.open(TABLES / "insurance_claims.csv")
    user.menu("Manage plugins")
    plugins = user.window.menus.windows["plugins"]
    plugins.start_plugin("family", "mine")
    user.wait()
    press(user, plugins, "Check")
    assert "passes" in plugins.details.toPlainText()

    user.settings.family.choose("mine")
    user.wait()
    user.settings.exposure.choose("Holders")
    user.wait()
    trained = user.fit().trained
    assert (trained.family, trained.path.model.link) == ("mine", "log")
    predict = user.tab("Predict")
    press(user, predict, "Use this table")
    assert np.corrcoef(predict.scored.frame["prediction"], predict.scored.frame["Claims"])[0, 1] > 0.98
