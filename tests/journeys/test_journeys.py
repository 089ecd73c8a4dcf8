"""Five whole analyses, from a file to what is handed over, through the window's own controls."""

import html
import re
from importlib.resources import files
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from ppr import read_table
from ppr.figures import Line
from ppr.folders import user_folder
from ppr_gui import dialogs
from ppr_gui.views.costs import CostsDialog
from ppr_gui.views.plan_bar import PlanDialog

pytestmark = pytest.mark.long

SAMPLES = Path(files("ppr.data")) / "sample_tables"
TABLES = Path(__file__).with_name("tables")
TUTORIAL = Path(__file__).parents[2] / "docs" / "plugin-tutorial.md"


def type_in(user, field, text):
    user.qtbot.keyClick(field, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    user.qtbot.keyClicks(field, text)


def press(user, parent, text):
    user.click(next(each for each in parent.findChildren(QPushButton) if each.text() == text))
    user.wait()


def fit_and_watch(user):
    user.fit()
    player = user.tab("Fit").player
    user.click(player.timeline.last)
    user.until(lambda: not (user.jobs.running() or player.motion.running))
    return player


def validate(user, sizes=0):
    """On three folds, to be quick."""
    view = user.tab("Validate")
    user.click(view.plan.plan_button)
    (dialog,) = user.dialogs(PlanDialog)
    type_in(user, dialog.form.fields["folds"], "3")
    type_in(user, dialog.form.fields["max_terms"], str(sizes))
    press(user, dialog, "OK")
    user.click(view.run_button)
    user.wait()
    assert view.results.isVisible() and not view.problem.text() and not view.outdated.text()
    return user.session.entry.validation


def test_boston_from_a_log_target_to_a_comparison_and_a_report(user, new_user, tmp_path, monkeypatch):
    user.open(SAMPLES / "boston.csv")
    assert user.settings.target.currentText() == "medv"
    user.settings.transform.choose("log")
    player = fit_and_watch(user)
    assert len(player.board.shown) == user.session.entry.trained.path.chosen.n_terms > 1
    assert player.board.shown[0].ridge.block.y_label == "Multiplies medv"
    assert validate(user, sizes=4).metrics["rmse"] < 0.2

    compare = user.tab("Compare")
    user.click(compare.nested)
    user.click(compare.run_button)
    user.wait()
    errors = {row.title: row.score.metrics["rmse"] for row in user.session.project.comparison.rows}
    assert {"MARS", "Tree", "Neural net"} < set(errors)
    assert errors["PPR"] < errors["Linear model"] < errors["Baseline"]

    monkeypatch.setattr(dialogs, "ask_save", lambda *_: tmp_path / "report.html")
    user.click(user.window.workspace.report_button)
    user.wait()
    report = html.unescape((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert compare.verdict.text() in report and "log(medv)" in report and "<svg" in report

    user.menu("Save", tmp_path / "boston.ppr")
    colleague = new_user()
    colleague.open(tmp_path / "boston.ppr")
    assert colleague.tab("Compare").verdict.text() == compare.verdict.text()
    predict = colleague.tab("Predict")
    press(colleague, predict, "Use this table")
    scored = predict.scored.frame
    assert (scored["prediction"] - scored["medv"]).abs().mean() < 3  # in thousands of dollars, not their log


def test_german_credit_with_costs_of_five_to_one_to_a_scored_workbook(user, tmp_path):
    applicants = pl.read_csv(SAMPLES / "german_credit.csv")
    applicants.head(800).write_csv(tmp_path / "past.csv")
    new = applicants.tail(200).drop("Class")
    new.select(new.columns[::-1]).write_excel(tmp_path / "new.xlsx")

    user.open(tmp_path / "past.csv")
    assert user.settings.positive.currentText() == "Bad"
    user.click(user.settings.costs)
    (dialog,) = user.dialogs(CostsDialog)
    dialog.costs.item(0, 1).setText("5")  # actually Bad, predicted Good
    press(user, dialog, "Apply")
    fit_and_watch(user)
    validation = validate(user)
    assert validation.metrics[validation.metric] < 0.65  # refusing everyone costs 0.7
    assert user.tab("Validate").threshold.value.text() == "16.67%"

    user.menu("Predict a file", tmp_path / "new.xlsx")
    user.menu("Save predictions", tmp_path / "scored.xlsx")
    scored = read_table(tmp_path / "scored.xlsx")
    assert scored["Amount"].to_list() == new["Amount"].to_list()
    assert ((scored["prediction"] == "Bad") == (scored["probability_Bad"] > 1 / 6)).all()
    assert (scored["prediction"].filter(applicants["Class"].tail(200) == "Bad") == "Bad").mean() > 0.75


def test_credit_keeps_and_flags_the_rows_that_have_gaps(user, tmp_path, monkeypatch):
    user.open(TABLES / "credit.csv")
    frame = user.session.frame
    gaps = frame.select(pl.any_horizontal(pl.all().is_null())).to_series()
    assert gaps.any() and "filled in" in user.tab("Data").summary.text()
    fit_and_watch(user)
    assert user.session.entry.trained.n_rows == frame.height
    assert validate(user).metrics["auc"] > 0.75

    predict = user.tab("Predict")
    press(user, predict, "Use this table")
    scored = predict.scored.frame
    assert scored["prediction"].null_count() == 0
    assert (scored["status"].str.contains("imputed") == gaps).all()
    user.click(predict.only_flagged)
    assert gaps.sum() <= predict.grid.rows.rowCount() < frame.height

    view = user.tab("Validate")
    monkeypatch.setattr(dialogs, "ask_open", lambda *_: TABLES / "credit.csv")
    user.click(view.plan.file_button)
    assert "credit.csv" in user.tab("Compare").plan.plan_button.text()  # one test file serves both tabs
    user.settings.method.choose("logistic")
    assert "press Fit first" in user.tab("Validate").outdated.text()


def test_tecator_is_fitted_well_and_its_collinear_columns_are_pointed_out(user):
    user.open(TABLES / "tecator.csv")
    assert len(user.session.roles.predictors) == 100
    fit_and_watch(user)
    assert validate(user).metrics["r2"] > 0.95

    explain = user.tab("Explain")
    explain.sections.open(explain.effects)
    user.wait()
    assert explain.caution.isVisible() and "move almost in step" in explain.caution.text()
    explain.sections.open(explain.profiler)
    user.wait()
    assert explain.profiler.dials[0].predictor.name == explain.effects.importance.block.names[0]
    explain.sections.open(explain.residuals)
    assert not explain.caution.isVisible()


def test_a_smoother_written_from_the_tutorial_fits_and_its_model_outlives_it(user):
    user.window.documents.open_sample("boston")
    user.wait()
    user.menu("Manage plugins")
    plugins, file = user.window.menus.windows["plugins"], user_folder("plugins") / "kernel.py"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(re.search(r"```python\n(.*?)```", TUTORIAL.read_text(encoding="utf-8"), re.DOTALL)[1])
    press(user, plugins, "Reload")
    press(user, plugins, "Check")
    assert "The smoother kernel passes." in plugins.details.toPlainText()

    form = user.settings.learner_fields.form
    form.fields["smoother"].choose("kernel")
    type_in(user, form.fields["smoother_options.bandwidth"], "0.4")
    type_in(user, form.fields["n_terms"], "1")
    fit_and_watch(user)
    assert user.session.entry.trained.recipe.options["smoother_options"] == {"bandwidth": 0.4}

    user.menu("Smoother playground")
    lane = user.window.menus.windows["playground"].playground.lanes[0]
    user.wait()

    def curve():
        return next(each.y for each in lane.view.block.layers if isinstance(each, Line))

    before = curve()
    type_in(user, lane.form.fields["bandwidth"], "2")
    user.wait()
    assert lane.name == "kernel" and np.ptp(curve()) < 0.8 * np.ptp(before)

    predict = user.tab("Predict")
    press(user, predict, "Use this table")
    expected = predict.scored.frame["prediction"].to_list()
    file.unlink()
    press(user, plugins, "Reload")
    assert "not loaded" in user.settings.learner_fields.form.fields["smoother"].currentText()
    assert predict.scored.frame["prediction"].to_list() == pytest.approx(expected)
