"""The settings panel and its generated forms."""

from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QHeaderView, QLabel, QScrollBar, QWidget

from ppr.plugin import option
from ppr_gui import theme
from ppr_gui.options_form import OptionsForm
from ppr_gui.views.costs import CostsDialog


@dataclass(frozen=True)
class Knobs:
    size: int | Literal["auto"] = option("auto", minimum=1, maximum=3)
    width: float = 0.2
    shape: Literal["round", "flat"] = "round"
    fast: bool = False
    spans: tuple[float, ...] = option((0.1, 0.5), advanced=True)


def test_a_form_gives_typed_values_and_only_those_that_were_changed(qtbot):
    form = OptionsForm(Knobs, {"shape": "flat"})
    form.fields["size"].stepBy(1)
    form.fields["width"].stepBy(1)
    form.fields["fast"].setChecked(True)
    form.fields["spans"].setText("0.2, 0.3")
    assert form.values() == {"shape": "flat", "size": 1, "width": 0.21, "fast": True, "spans": (0.2, 0.3)}
    form.fields["size"].stepBy(-1)
    assert form.fields["size"].text() == "auto" and "size" not in form.values()


def test_a_mistake_in_a_field_is_named_and_nothing_is_fitted(opened):
    opened.settings.learner_fields.form.fields["n_terms"].editor.setText("many")
    assert opened.fit() is None
    assert "Terms must be a whole number" in opened.window.status.notice.text()


def test_a_smoother_brings_its_own_fields(opened):
    fields = opened.settings.learner_fields.form.fields
    fields["smoother"].choose("hermite")
    fields["smoother_options.order"].editor.setText("4")
    assert opened.session.recipe.options == {"smoother": "hermite", "smoother_options": {"order": 4}}
    opened.settings.method.choose("linear")
    opened.settings.method.choose("ppr")
    opened.settings.learner_fields.form.fields["smoother"].choose("supersmoother")
    assert opened.session.recipe.options == {"smoother": "supersmoother"}


def test_costs_apply_to_the_selected_model_and_go_with_their_target(opened):
    session, settings = opened.session, opened.settings
    settings.target.choose("sold")
    opened.wait()
    assert "price" in session.roles.predictors and settings.positive.value() == "yes"
    before = opened.fit("logistic").trained.predict(session.frame, session.registry)
    opened.click(settings.costs)
    (dialog,) = opened.dialogs(CostsDialog)
    dialog.costs.item(1, 0).setText("five")
    opened.click(dialog.ok)
    assert "'five' is not a number" in dialog.problem.text()
    dialog.costs.item(1, 0).setText("5")
    opened.click(dialog.ok)
    assert session.recipe.decision.costs == {"yes": {"no": 5}}
    after = session.entry.trained.predict(session.frame, session.registry)
    assert (after == "yes").sum() > (before == "yes").sum()
    view = opened.tab("Predict")
    view.use_own_table()
    assert any("yes is chosen from a probability of 0.17" in text.text() for text in view.findChildren(QLabel))
    settings.target.choose("price")
    opened.wait()
    assert session.recipe.decision.costs is None and not settings.costs.isVisible()
    assert opened.fit().trained.recipe.learner == "ppr"


def test_tab_walks_down_the_settings(opened):
    settings, fields = opened.settings, opened.settings.learner_fields.form.fields
    settings.method.setFocus()
    for expected in (settings.aim, fields["n_terms"], fields["max_predictors"]):
        opened.qtbot.keyClick(opened.window.focusWidget(), Qt.Key.Key_Tab)
        assert opened.window.focusWidget() is expected


def test_every_control_has_a_name_and_no_label_reads_markup(opened):
    opened.fit("linear")
    opened.tab("Predict").use_own_table()
    opened.wait()
    workspace = opened.window.workspace
    parts = [workspace.settings, workspace.models, workspace.view("Data"), workspace.view("Predict")]
    for widget in (widget for part in parts for widget in part.findChildren(QWidget)):
        if isinstance(widget, QLabel):
            assert widget.textFormat() == Qt.TextFormat.PlainText
        elif widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not isinstance(widget, QHeaderView | QScrollBar):
            named = widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text())
            assert named or widget.focusProxy() or widget.parent().parent().accessibleName(), widget


def test_the_theme_and_the_size_are_remembered(user, new_user):
    user.menu("Dark")
    assert theme.colours().dark
    user.window.showNormal()
    user.window.resize(user.window.width(), 610)
    user.window.close()
    other = new_user()
    assert other.window.menus.actions["Dark"].isChecked() and other.window.height() == 610


def test_predict_as_offers_every_family_and_classes(opened):
    session, settings = opened.session, opened.settings
    titles = {settings.family.itemText(k) for k in range(settings.family.count())}
    assert titles > {session.registry.title("family", name) for name in session.registry.names("family")}
    settings.family.choose("quantile")
    settings.family_fields.form.fields["quantile"].editor.setText("0.9")
    assert (session.recipe.family, session.recipe.family_options) == ("quantile", {"quantile": 0.9})
    settings.transform.choose("log")
    settings.family.choose("gamma")
    assert not (session.recipe.family_options or session.roles.transforms or settings.transform.isVisible())
    settings.exposure.choose("area")
    assert session.roles.exposure == "area" and "area" not in session.roles.predictors
    settings.exposure.choose(None)
    settings.target.choose("age")
    assert session.recipe.family == "auto" and "area" in session.roles.predictors
    settings.family.choose("multinomial")
    assert (session.roles.task, session.recipe.family) == ("classification", "auto")


def test_the_reason_for_the_family_is_shown_only_beside_its_own_settings(opened):
    settings, workspace = opened.settings, opened.window.workspace
    trained = opened.fit("linear").trained
    assert settings.family_reason.isVisible() and settings.family_reason.text() == trained.family_reason
    assert not workspace.other_settings.isVisible()
    settings.target.choose("age")
    assert not settings.family_reason.isVisible() and workspace.other_settings.isVisible()
    opened.menu("Undo")
    assert settings.family_reason.isVisible() and not workspace.other_settings.isVisible()


def test_the_aim_sets_the_number_of_fits_and_follows_it(opened):
    settings = opened.settings
    settings.learner_fields.form.fields["max_predictors"].editor.setText("2")
    settings.aim.choose(10)
    assert opened.session.recipe.options == {"max_predictors": 2, "n_average": 10}
    settings.learner_fields.form.fields["n_average"].editor.setText("4")
    assert settings.aim.currentText() == "An average of 4 fits"
    settings.aim.choose(1)
    assert opened.session.recipe.options == {"max_predictors": 2}
    settings.method.choose("linear")
    assert not settings.aim.isVisible()
