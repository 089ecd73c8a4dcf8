"""Five jobs that a new user brings: prices, claims, a forecast, a credit model and a family of their own."""

import pytest

from ppr import read_table
from ppr_gui import dialogs
from ppr_gui.views.data.column_lines import EFFECT, ROLE

from . import everyday
from .test_journeys import press, validate

pytestmark = pytest.mark.long


@pytest.fixture
def folder(tmp_path):
    everyday.write_tables(tmp_path)
    return tmp_path


def score(user, path):
    user.menu("Predict a file", path)
    return user.tab("Predict").scored.frame


def test_house_prices_to_a_report(user, folder, monkeypatch):
    user.open(folder / "houses.csv")
    trained = user.fit().trained
    assert [each.row for each in trained.unusual if each.set_aside] == [everyday.STRAY]
    validate(user)
    monkeypatch.setattr(dialogs, "ask_save", lambda *_: folder / "report.html")
    user.click(user.window.workspace.report_button)
    user.wait()
    everyday.check_house_report(folder / "report.html")
    everyday.check_house_prices(score(user, folder / "new_houses.csv"))


def test_insurance_claims_with_an_exposure(user, folder):
    user.open(folder / "claims.csv")
    user.tab("Data").columns.change(["Holders"], ROLE, "exposure")
    user.wait()
    assert user.fit().trained.family == "poisson"
    assert user.settings.family_reason.text()
    assert validate(user).metric == "deviance"
    everyday.check_claims(score(user, folder / "new_claims.csv"))


def test_a_forecast_of_ridership(user, folder):
    user.open(folder / "days.csv")
    assert user.fit().trained.recipe.roles.time == "date"
    assert validate(user).predictions.time is not None
    everyday.check_forecast(score(user, folder / "new_days.csv"))


def test_a_monotone_credit_model_to_a_workbook_with_reasons(user, folder):
    user.open(folder / "credit.csv")
    columns = user.tab("Data").columns
    columns.change(["Income"], EFFECT, -1)
    columns.change(["Amount", "Records"], EFFECT, 1)
    user.wait()
    assert user.fit().trained.positive == "bad"

    score(user, folder / "new_credit.csv")
    user.tab("Predict").reasons.choose(3)
    user.wait()
    user.menu("Save predictions", folder / "scored.xlsx")
    everyday.check_credit(read_table(folder / "scored.xlsx"))


def test_a_family_from_its_template(user, folder):
    user.open(folder / "claims.csv")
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
    everyday.check_claims_by_a_plugin(predict.scored.frame)
