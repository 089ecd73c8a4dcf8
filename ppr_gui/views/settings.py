"""The settings panel: what to predict, and with which method."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSpinBox

from ppr.data import as_numbers, type_of
from ppr.data.roles import TaskName
from ppr.data.table import QUANTITIES
from ppr.data.wording import count
from ppr.pipeline import learners_for
from ppr.plugin.options import describe_options
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, holder
from ppr_gui.options_form import about_plugin, plugin_choices
from ppr_gui.state import Change, Session
from ppr_gui.state.roles import TRANSFORM_NAMES, assign, retarget, with_transform
from ppr_gui.theme import MARGIN
from ppr_gui.views.base import View
from ppr_gui.views.costs import CostsDialog
from ppr_gui.views.plugin_fields import PluginFields
from ppr_gui.widgets import FIELD_GAP, FIELD_HEIGHT, Banner, Choice, Disclosure, Form, button, label, tick_box, tip

AUTO, CLASSES = "auto", "multinomial"  # two of the choices under "Predict as"; the rest are families of numbers
AIMS = {1: "One readable model", 10: "The most accurate"}  # by the number of fits that are averaged
HINTS = {
    "family": "What kind of value the target is. Auto decides from the values and from held-out error, and says "
    "why after the fit. Classes is classification, with probabilities.",
    "aim": "One model can be read term by term. The most accurate is the average of ten different fits: it takes "
    "longer, and is harder to read.",
    "exposure": "A column that the target grows in proportion to, such as years insured. The model is then of a rate.",
    "automatic": "Lets a fit recognise a repeating identifier as the group, a date as the time, and a weight as a "
    "count. It says so when it does.",
    "strays": "A few responses far from all the rest, such as -999, are usually set aside and named. Tick this if they "
    "are real values that the model should learn from.",
}


class SettingsPanel(View):
    watches = Change.DATA | Change.RECIPE | Change.REVIEW | Change.PLUGINS | Change.ENTRIES
    columns_wanted = Signal()

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self.alert = Banner()  # the workspace places it, beside Fit
        self._earlier_options: dict[str, dict[str, Any]] = {}
        self.target = Choice()
        self.family = Choice()
        self.family_fields = PluginFields(session, "family", "family_options")
        self.family_reason = label(role="muted", wrap=True)
        self.exposure = Choice()
        self.transform = Choice(TRANSFORM_NAMES.items())
        self.aim = Choice()
        self.automatic = tick_box(True)
        self.keep_strays = tick_box(False)
        self.predictors = button("", self.columns_wanted.emit, "link")
        self.predictors.setMinimumHeight(FIELD_HEIGHT)
        self.method, self.positive, self.classifier = Choice(), Choice(), Choice()
        self.costs = button("", self._edit_costs, "link")
        self.costs.setMinimumHeight(FIELD_HEIGHT)
        self.learner_fields = PluginFields(session, "learner", "options", tucked=["n_average", "smoother"])
        self.classifier_fields = PluginFields(session, "classifier", "classifier_options")
        self.seed = QSpinBox(maximum=2**31 - 1)

        self._answer = form = Form()
        form.add("&Target", self.target, "The column to predict. For several, set their roles in the Data tab.")
        form.add("Predict as", self.family, HINTS["family"])
        self._question = form = Form()
        form.add("Exposure", self.exposure, HINTS["exposure"])
        form.add(
            "Transform",
            self.transform,
            "Fit the log or square root of the target, which helps when it has a long tail of large values. "
            "Predictions come back in the original units.",
        )
        form.add("Predictors", self.predictors, "The columns to predict from. Change their roles in the Data tab.")
        form.add("Positive class", self.positive, "The class you are looking for, such as a default or a disease.")
        form.add("Priors, costs", self.costs, "How common each class is in real use, and what each mistake costs.")
        self._method = method = Form()
        method.add("&Method", self.method, "PPR, or another kind of model. The Compare tab tries them all.")
        method.add("Aim", self.aim, HINTS["aim"])
        self._classifier = form = Form()
        form.add("Classifier", self.classifier, "How the model's scores become probabilities and decisions.")
        seed = Form()
        seed.add("Recognise roles", self.automatic, HINTS["automatic"])
        seed.add("Keep stray responses", self.keep_strays, HINTS["strays"])
        seed.add("Seed", self.seed, "Fixes the random choices in a fit: the same seed gives the same model.")
        own, learner = self.classifier_fields, self.learner_fields
        family = self.family_fields
        rest = column(family.advanced, form, own.plain, own.advanced, learner.advanced, seed, gap=FIELD_GAP)
        self.advanced = Disclosure("Advanced", holder(rest))
        question = column(self._answer, self.family_reason, family.plain, self._question, gap=FIELD_GAP)
        sections = column(
            column(label("Question", "strong"), question),
            column(label("Model", "strong"), column(method, learner.plain, self.advanced, gap=FIELD_GAP)),
            None,
            gap=12,
        )
        sections.setContentsMargins(MARGIN, 12, MARGIN, 0)
        self.setLayout(sections)

        self.target.chosen.connect(self._set_target)
        self.family.chosen.connect(self._set_family)
        self.exposure.chosen.connect(self._set_exposure)
        self.aim.chosen.connect(self._set_aim)
        self.automatic.clicked.connect(lambda on: session.edit_roles(replace(session.roles, automatic=on)))
        self.keep_strays.clicked.connect(lambda on: session.edit_roles(replace(session.roles, keep_strays=on)))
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
        self._show_family(rebuild=Change.PLUGINS in changes)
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
        forms = [fields.form for fields in (self.family_fields, self.learner_fields, self.classifier_fields)]
        problems = [form.problem for form in forms if form and form.problem]
        if problems:
            self.jobs.noticed.emit(f"Not fitted. {problems[0]}")
        return bool(problems)

    @property
    def _task(self) -> str:
        review, roles = self.session.review, self.session.roles
        if review:
            return review.task
        return "classification" if roles.targets and not self._is_numeric else "regression"

    @property
    def _is_numeric(self) -> bool:
        """Whether the target can be predicted as a number."""
        targets, frame = self.session.roles.targets, self.session.frame
        return bool(targets) and targets[0] in frame and type_of(frame[targets[0]]) in QUANTITIES

    def _link(self, family: str) -> str | None:
        registry = self.session.registry
        return registry.get("family", family).link if family in registry.names("family") else None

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
        numbers = self._is_numeric and self._task == "regression"
        link = self._link(self.session.recipe.family)
        transform = roles.transforms.get(roles.targets[0]) if roles.targets else None
        self.transform.set_value(transform)
        may_transform = numbers and link in (None, "identity") and roles.exposure is None
        self._question.setRowVisible(self.transform, may_transform or transform is not None)
        is_auto = self.session.recipe.family == AUTO and transform is None
        may_be_rate = numbers and (link == "log" or (is_auto and not (as_numbers(frame[roles.targets[0]]) < 0).any()))
        needs_choice = may_be_rate or roles.exposure is not None
        self._question.setRowVisible(self.exposure, needs_choice)
        if needs_choice:
            amounts = [each.name for each in frame if type_of(each) in ("number", "duration")]
            names = dict.fromkeys(name for name in (*amounts, roles.exposure) if name and name not in roles.targets)
            self.exposure.offer([(None, "None"), *((name, name) for name in names)])
            self.exposure.set_value(roles.exposure)
        self.predictors.setText(f"{len(roles.predictors):,} of {count(frame.width - len(roles.targets), 'column')}")

    def _show_family(self, rebuild: bool) -> None:
        recipe, registry = self.session.recipe, self.session.registry
        names = [name for name in registry.names("family") if name != CLASSES]
        families = plugin_choices(registry, "family", names[0] if recipe.family == AUTO else recipe.family, names)
        classes = [(CLASSES, "Classes")] if len(recipe.roles.targets) == 1 else []
        self.family.offer([(AUTO, "A number (auto)"), *families, *classes])
        for name in names:
            self.family.explain(name, about_plugin(registry.get("family", name)))
        numbers = self._is_numeric and self._task == "regression"
        self.family.set_value(recipe.family if numbers else CLASSES)
        self._answer.setRowVisible(self.family, self._is_numeric)
        self.family_fields.show(recipe.family if numbers else "", rebuild)
        self.family_reason.setText(self._reason_for_auto() if numbers and recipe.family == AUTO else "")
        self.family_reason.setVisible(bool(self.family_reason.text()))

    def _reason_for_auto(self) -> str:
        """Only from a model of these very settings: with other rows or another method, the choice might differ."""
        models = [entry.trained for entry in reversed(self.session.project.entries)]
        return next((model.family_reason for model in models if self.session.has_settings_of(model.recipe)), "")

    def _show_model(self, rebuild: bool) -> None:
        recipe, registry = self.session.recipe, self.session.registry
        self.method.offer(plugin_choices(registry, "learner", recipe.learner, learners_for(self._task, registry)))
        self.method.set_value(recipe.learner)
        self.learner_fields.show(recipe.learner, rebuild)
        loaded = recipe.learner in registry.names("learner")
        options = describe_options(registry.get("learner", recipe.learner)) if loaded else []
        self._method.setRowVisible(self.aim, any(option.name == "n_average" for option in options))
        fits = recipe.options.get("n_average", 1)
        self.aim.offer([*AIMS.items(), *([] if fits in AIMS else [(fits, f"An average of {fits} fits")])])
        self.aim.set_value(fits)
        self.automatic.setChecked(recipe.roles.automatic)
        self.keep_strays.setChecked(recipe.roles.keep_strays)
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

    def _set_family(self, family: str) -> None:
        session = self.session
        roles = session.roles
        task: TaskName = "classification" if family == CLASSES else "regression"
        if task != self._task:
            kinds = {name: kind for name, kind in roles.kinds.items() if name not in roles.targets}
            roles = replace(roles, kinds=kinds, task=task)
        if self._link(family) not in (None, "identity"):  # the link does what a transform would
            roles = with_transform(roles, roles.targets, None)
        family = AUTO if family == CLASSES else family
        options = session.recipe.family_options if family == session.recipe.family else {}
        session.edit_roles(roles, family=family, family_options=options)

    def _set_exposure(self, name: str | None) -> None:
        roles, columns = self.session.roles, self.session.frame.columns
        if name is not None:
            self.session.edit_roles(assign(roles, columns, [name], "exposure"))
        elif roles.exposure is not None:
            self.session.edit_roles(assign(roles, columns, [roles.exposure], "predictor"))

    def _set_aim(self, fits: int) -> None:
        options = {name: value for name, value in self.session.recipe.options.items() if name != "n_average"}
        self.session.edit_recipe(options=options if fits == 1 else {**options, "n_average": fits})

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
