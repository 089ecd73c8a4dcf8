"""The settings panel: what to predict, and with which method."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSpinBox

from ppr.data import type_of
from ppr.data.wording import count
from ppr.pipeline import learners_for
from ppr.plugin.hooks import Kind
from ppr_gui.jobs import Jobs
from ppr_gui.layout import clear, column, holder
from ppr_gui.options_form import OptionsForm, plugin_choices
from ppr_gui.state import Change, Session
from ppr_gui.state.roles import TRANSFORM_NAMES, retarget, with_transform
from ppr_gui.theme import MARGIN
from ppr_gui.views.base import View
from ppr_gui.views.costs import CostsDialog
from ppr_gui.widgets import FIELD_GAP, FIELD_HEIGHT, Banner, Choice, Disclosure, Form, button, label, tip

TASKS = [("regression", "A number"), ("classification", "Classes")]


class PluginFields:
    """The place of one plugin's generated form, which is rebuilt only when it no longer shows the recipe."""

    def __init__(self, session: Session, kind: Kind, field: str) -> None:
        self._session, self._kind, self._field = session, kind, field
        self.plain, self.advanced = column(), column()
        self.form: OptionsForm | None = None
        self._name = ""

    def show(self, name: str, rebuild: bool) -> None:
        values, registry = getattr(self._session.recipe, self._field), self._session.registry
        if not rebuild and name == self._name and self.form and self.form.values() == values:
            return
        clear(self.plain)
        clear(self.advanced)
        self._name, self.form = name, None
        if name in registry.names(self._kind):
            form = self.form = OptionsForm(registry.get(self._kind, name), values, registry, self.advanced)
            form.changed.connect(lambda: self._session.edit_recipe(**{self._field: form.values()}))
            self.plain.addWidget(form)


class SettingsPanel(View):
    watches = Change.DATA | Change.RECIPE | Change.REVIEW | Change.PLUGINS
    columns_wanted = Signal()

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self.alert = Banner()  # the workspace places it, beside Fit
        self._earlier_options: dict[str, dict[str, Any]] = {}
        self.target, self.task, self.transform = Choice(), Choice(TASKS), Choice(TRANSFORM_NAMES.items())
        self.predictors = button("", self.columns_wanted.emit, "link")
        self.predictors.setMinimumHeight(FIELD_HEIGHT)
        self.method, self.positive, self.classifier = Choice(), Choice(), Choice()
        self.costs = button("", self._edit_costs, "link")
        self.costs.setMinimumHeight(FIELD_HEIGHT)
        self.learner_fields = PluginFields(session, "learner", "options")
        self.classifier_fields = PluginFields(session, "classifier", "classifier_options")
        self.seed = QSpinBox(maximum=2**31 - 1)

        self._question = form = Form()
        form.add("&Target", self.target, "The column to predict. For several, set their roles in the Data tab.")
        form.add("Predict as", self.task, "A number is regression. Classes is classification, with probabilities.")
        form.add(
            "Transform",
            self.transform,
            "Fit the log or square root of the target, which helps when it has a long tail of large values. "
            "Predictions come back in the original units.",
        )
        form.add("Predictors", self.predictors, "The columns to predict from. Change their roles in the Data tab.")
        form.add("Positive class", self.positive, "The class you are looking for, such as a default or a disease.")
        form.add("Priors, costs", self.costs, "How common each class is in real use, and what each mistake costs.")
        method = Form()
        method.add("&Method", self.method, "PPR, or another kind of model. The Compare tab tries them all.")
        self._classifier = form = Form()
        form.add("Classifier", self.classifier, "How the model's scores become probabilities and decisions.")
        seed = Form()
        seed.add("Seed", self.seed, "Fixes the random choices in a fit: the same seed gives the same model.")
        own, learner = self.classifier_fields, self.learner_fields
        self.advanced = Disclosure(
            "Advanced", holder(column(form, own.plain, own.advanced, learner.advanced, seed, gap=FIELD_GAP))
        )
        sections = column(
            column(label("Question", "strong"), self._question),
            column(label("Model", "strong"), column(method, learner.plain, self.advanced, gap=FIELD_GAP)),
            None,
            gap=12,
        )
        sections.setContentsMargins(MARGIN, 12, MARGIN, 0)
        self.setLayout(sections)

        self.target.chosen.connect(self._set_target)
        self.task.chosen.connect(self._set_task)
        self.transform.chosen.connect(self._set_transform)
        self.method.chosen.connect(self._set_method)
        self.positive.chosen.connect(self._set_positive)
        self.classifier.chosen.connect(self._set_classifier)
        self.seed.valueChanged.connect(lambda seed: session.edit_recipe(seed=seed))

    def refresh(self, changes: Change) -> None:
        if Change.DATA in changes:
            self._earlier_options.clear()
            for dialog in self.window().findChildren(CostsDialog):  # it speaks of the former table's classes
                dialog.reject()
        if Change.REVIEW in changes:
            self._keep_method_suited()
        self._show_question()
        self._show_model(rebuild=Change.PLUGINS in changes)
        self._show_classes(rebuild=Change.PLUGINS in changes)
        review = self.session.review
        self.alert.setToolTip(tip("\n".join(review.leaks.values())) if review else "")
        if review is None or review.problem or not review.leaks:
            self.alert.say(review.problem if review else "", "error")
        else:
            self.alert.say(f"{count(len(review.leaks), 'predictor')} may give the target away.", "warning")

    def show_mistake(self) -> bool:
        """Whether a field holds a mistake, which a fit would silently pass over. If so, say so."""
        forms = [fields.form for fields in (self.learner_fields, self.classifier_fields)]
        problems = [form.problem for form in forms if form and form.problem]
        if problems:
            self.jobs.noticed.emit(f"Not fitted. {problems[0]}")
        return bool(problems)

    @property
    def _task(self) -> str:
        review, roles = self.session.review, self.session.roles
        if review:
            return review.task
        categories = roles.targets and roles.kind(self.session.frame[roles.targets[0]]) == "category"
        return "classification" if categories else "regression"

    def _keep_method_suited(self) -> None:
        """When the target turns from classes to a number or back, a method for the other kind gives way."""
        review, learner, registry = self.session.review, self.session.recipe.learner, self.session.registry
        settled = review is not None and not review.problem and learner in registry.names("learner")
        if settled and learner not in (suited := learners_for(self._task, registry)):
            self._set_method(suited[0])

    def _show_question(self) -> None:
        roles, frame = self.session.roles, self.session.frame
        several = [(None, count(len(roles.targets), "target"))] if len(roles.targets) > 1 else []
        self.target.offer([*several, *((name, name) for name in frame.columns)])
        self.target.set_value(roles.targets[0] if len(roles.targets) == 1 else None)
        numeric = bool(roles.targets) and type_of(frame[roles.targets[0]]) == "number"
        self.task.set_value(self._task)
        self._question.setRowVisible(self.task, numeric and not several)
        self.transform.set_value(roles.transforms.get(roles.targets[0]) if roles.targets else None)
        self._question.setRowVisible(self.transform, numeric and self._task == "regression")
        self.predictors.setText(f"{len(roles.predictors):,} of {count(frame.width - len(roles.targets), 'column')}")

    def _show_model(self, rebuild: bool) -> None:
        recipe, registry = self.session.recipe, self.session.registry
        self.method.offer(plugin_choices(registry, "learner", recipe.learner, learners_for(self._task, registry)))
        self.method.set_value(recipe.learner)
        self.learner_fields.show(recipe.learner, rebuild)
        self.seed.blockSignals(True)
        if self.seed.value() != recipe.seed:
            self.seed.setValue(min(recipe.seed, self.seed.maximum()))
        self.seed.blockSignals(False)

    def _show_classes(self, rebuild: bool) -> None:
        recipe, registry, review = self.session.recipe, self.session.registry, self.session.review
        classes, decision = review.classes if review else (), recipe.decision
        for field in (self.positive, self.costs):
            self._question.setRowVisible(field, bool(classes))
        self.positive.offer((name, name) for name in classes)
        if review and classes:
            self.positive.set_value(decision.positive_class(classes, review.shares))
        given = {"priors": decision.priors, "costs": decision.costs, "threshold": decision.threshold is not None}
        named = ", ".join(name for name, value in given.items() if value)
        self.costs.setText(f"Own {named}…" if named else "Set…")
        loaded = bool(classes) and recipe.learner in registry.names("learner")
        scores = loaded and getattr(registry.get("learner", recipe.learner), "gives_scores", False)
        self.classifier.offer(plugin_choices(registry, "classifier", recipe.classifier))
        self.classifier.set_value(recipe.classifier)
        self._classifier.setRowVisible(self.classifier, scores)
        self.classifier_fields.show(recipe.classifier if scores else "", rebuild)

    def _set_target(self, name: str | None) -> None:
        session = self.session
        if name is not None:
            set_aside = session.review.set_aside if session.review else ()
            session.edit_roles(retarget(session.roles, session.frame.columns, name, set_aside))

    def _set_task(self, task: Any) -> None:
        roles = self.session.roles
        if task != self._task:
            kinds = {name: kind for name, kind in roles.kinds.items() if name not in roles.targets}
            self.session.edit_roles(replace(with_transform(roles, roles.targets, None), kinds=kinds, task=task))

    def _set_transform(self, transform: Any) -> None:
        self.session.edit_roles(with_transform(self.session.roles, self.session.roles.targets, transform))

    def _set_method(self, name: str) -> None:
        self._earlier_options[self.session.recipe.learner] = self.session.recipe.options
        self.session.edit_recipe(learner=name, options=self._earlier_options.get(name, {}))

    def _set_classifier(self, name: str) -> None:
        self.session.set_recipe(self.session.recipe.with_options({"classifier": name}))

    def _set_positive(self, name: str) -> None:
        self.session.set_decision(replace(self.session.recipe.decision, positive=name, threshold=None))

    def _edit_costs(self) -> None:
        if review := self.session.review:
            dialog = CostsDialog(self, review, self.session.recipe.decision)
            dialog.decided.connect(self.session.set_decision)
            dialog.open()
