"""Predictions, the report, exports and copied commands."""

from dataclasses import replace

import polars as pl
import pytest

from ppr import read_table


@pytest.fixture
def new_rows(houses, tmp_path):
    rows = pl.read_csv(houses).head(5).drop("price").with_columns(town=pl.Series(["Oslo"] * 4 + ["=Rome"]))
    rows.select(reversed(rows.columns)).write_csv(tmp_path / "new.csv")
    return tmp_path / "new.csv"


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_file_is_scored_and_saved(opened, new_rows, tmp_path, suffix):
    trained = opened.fit("linear").trained
    opened.menu("Predict a file", new_rows)
    view = opened.tab("Predict")
    assert "unseen level" in view.message.text()
    view.only_flagged.setChecked(True)
    assert view.grid.model().rowCount() == 1
    opened.menu("Save predictions", tmp_path / f"scored{suffix}")
    saved = read_table(tmp_path / f"scored{suffix}")
    assert saved["prediction"].to_list() == pytest.approx(
        trained.predict(read_table(new_rows), opened.session.registry)
    )
    assert (saved["lower_90"] < saved["upper_90"]).all()


def test_predictions_follow_the_selected_model_and_go_with_the_data(opened, new_rows):
    opened.fit("linear")
    opened.fit("baseline")
    opened.menu("Predict a file", new_rows)
    view = opened.tab("Predict")
    assert view.scored.frame["prediction"].n_unique() == 1
    opened.session.select_entry(0)
    assert view.scored is None and not view.save_button.isEnabled()
    opened.wait()
    assert view.scored.frame["prediction"].n_unique() == 5
    opened.session.open(opened.session.project)
    assert opened.tab("Predict").scored is None


def test_a_missing_column_is_named(opened, new_rows):
    opened.fit("linear")
    pl.read_csv(new_rows).drop("area").write_csv(new_rows)
    opened.menu("Predict a file", new_rows)
    assert "'area'" in opened.tab("Predict").message.text()


def test_the_fold_models_vote(opened, new_rows):
    opened.fit("linear")
    opened.menu("Validate")
    opened.menu("Predict a file", new_rows)
    view = opened.tab("Predict")
    single = view.scored.frame["prediction"]
    opened.click(view.vote)
    opened.wait()
    assert 0 < (view.scored.frame["prediction"] - single).abs().max() < 5


@pytest.mark.long
def test_the_report_and_exports_are_written(opened, tmp_path, qapp):
    opened.session.edit_recipe(options={"n_terms": 1, "max_terms": 1})
    opened.session.set_plan(replace(opened.session.project.plan, folds=2))
    opened.fit()
    for item, name, start in [
        ("Save report", "report.html", b"<!doctype html"),
        ("Save report", "report.pdf", b"%pdf"),
        ("Export model as Python", "model.py", b"def predict"),
        ("For SQLite", "model.sql", b"select"),
    ]:
        opened.menu(item, tmp_path / name)
        assert start in (tmp_path / name).read_bytes().lower()
    opened.menu("Copy as command")
    assert qapp.clipboard().text().startswith("ppr fit") and "houses.csv" in qapp.clipboard().text()
    opened.menu("Copy as Python")
    assert "houses.csv" in qapp.clipboard().text() and compile(qapp.clipboard().text(), "copied", "exec")
