"""Everything that decides a fit, apart from the rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ppr.data import Roles
from ppr.pipeline.decision import Decision


@dataclass(frozen=True)
class Recipe:
    """`options` are the learner's fields. The classifier serves only learners that give scores, as PPR does."""

    roles: Roles
    learner: str = "ppr"
    options: dict[str, Any] = field(default_factory=dict)
    classifier: str = "calibrated"
    classifier_options: dict[str, Any] = field(default_factory=dict)
    decision: Decision = field(default_factory=Decision)
    seed: int = 0
    family: str = "auto"  # what kind of number the target is
    family_options: dict[str, Any] = field(default_factory=dict)

    def with_options(self, changes: Mapping[str, Any]) -> Recipe:
        """Set fields of the learner, `smoother_options.FIELD`, `classifier` or `classifier_options.FIELD`."""
        settings = {**self.options, "classifier": self.classifier, "classifier_options": self.classifier_options}
        for plugin in ("smoother", "classifier"):
            if plugin in changes and changes[plugin] != settings.get(plugin):
                settings.pop(f"{plugin}_options", None)  # they were another plugin's
        for key, value in changes.items():
            name, dot, inner = key.partition(".")
            settings[name] = {**(settings.get(name) or {}), inner: value} if dot else value
        classifier, classifier_options = settings.pop("classifier"), settings.pop("classifier_options", {})
        return replace(self, options=settings, classifier=classifier, classifier_options=classifier_options)

    def with_terms(self, n_terms: int) -> Recipe:
        """The same PPR recipe at a fixed size."""
        most = self.options.get("max_terms")
        return self.with_options({"n_terms": n_terms, **({"max_terms": max(int(most), n_terms)} if most else {})})
