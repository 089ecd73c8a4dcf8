"""The measures of a prediction's quality."""

from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.data import Roles
from ppr.errors import InputError
from ppr.family import Family

LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Metric:
    label: str
    classes: bool
    larger_is_better: bool = False
    of_decisions: bool = False  # it changes with the threshold, the costs or the positive class

    @property
    def sign(self) -> int:
        """Turns the metric into a loss."""
        return -1 if self.larger_is_better else 1

    @property
    def word(self) -> str:
        """The label in the middle of a sentence."""
        return self.label if self.label.startswith(("RMSE", "R ", "AUC", "Brier")) else self.label.lower()

    def word_for(self, roles: Roles) -> str:
        """The word, with the scale if that is not the target's own: "RMSE of log(price)"."""
        transform = roles.transforms.get(roles.targets[0]) if len(roles.targets) == 1 else None
        return f"{self.word} of {transform}({roles.targets[0]})" if transform else self.word


METRICS = {
    "deviance": Metric("Mean deviance", classes=False),
    "pinball": Metric("Pinball loss", classes=False),
    "rmse": Metric("RMSE", classes=False),
    "mae": Metric("Mean absolute error", classes=False),
    "r2": Metric("R squared", classes=False, larger_is_better=True),
    "rmse_original": Metric("RMSE in original units", classes=False),
    "log_loss": Metric("Log loss", classes=True),
    "expected_cost": Metric("Expected cost", classes=True, of_decisions=True),
    "auc": Metric("AUC", classes=True, larger_is_better=True),
    "brier": Metric("Brier score", classes=True),
    "error_rate": Metric("Error rate", classes=True, of_decisions=True),
    "sensitivity": Metric("Sensitivity", classes=True, larger_is_better=True, of_decisions=True),
    "specificity": Metric("Specificity", classes=True, larger_is_better=True, of_decisions=True),
    "precision": Metric("Precision", classes=True, larger_is_better=True, of_decisions=True),
}


def class_metric(wanted: str, costs: bool) -> str:
    """Settle "auto" for classes. A count of errors cannot tell a model of a rare class from no model; log loss can."""
    return wanted if wanted != "auto" else "expected_cost" if costs else "log_loss"


def ranking_metric(wanted: str, family: Family, n_outputs: int, costs: bool) -> str:
    """Settle "auto" as the family's own metric. R squared stands in for the RMSE of responses in different units."""
    classes = METRICS[family.metric].classes
    if wanted != "auto" and METRICS[wanted].classes != classes:
        raise InputError(f"The metric {wanted} does not suit a target of {'classes' if classes else 'numbers'}.")
    if wanted == "deviance" and family.needs_scale:
        raise InputError(f"The family {family.name} has no deviance to rank by. Use the metric {family.metric}.")
    if classes:
        return class_metric(wanted, costs)
    if wanted != "auto":
        return wanted
    return "r2" if family.metric == "rmse" and n_outputs > 1 else family.metric


def regression_metrics(observed: Floats, predicted: Floats, w: Floats, period: Ints | None = None) -> dict[str, Floats]:
    """Each for every response. R squared is NaN where a response does not vary.

    With each row's `period`, R squared is about that period's own mean. About the mean of all periods, merely
    repeating the last level of a drifting series would pass for skill.
    """
    w, errors = w / w.sum(), predicted - observed
    squares = w @ errors**2
    periods = [slice(None)] if period is None else [np.flatnonzero(period == k) for k in np.unique(period)]
    spread = np.sum([_spread(observed[rows], w[rows]) for rows in periods], axis=0)
    unexplained = squares / np.where(spread > 0, spread, np.nan)
    return {"rmse": np.sqrt(squares), "mae": w @ np.abs(errors), "r2": 1 - unexplained}


def _spread(observed: Floats, w: Floats) -> Floats:
    return np.where(np.ptp(observed, axis=0) > 0, w @ (observed - w @ observed / w.sum()) ** 2, 0.0)


def probability_metrics(labels: Ints, probabilities: Floats, w: Floats) -> dict[str, float]:
    """With three or more classes, AUC is the mean of each against the rest, and the Brier score sums over them."""
    w, n_classes = w / w.sum(), probabilities.shape[1]
    right = probabilities[np.arange(len(labels)), labels]
    brier = w @ (np.einsum("ij,ij->i", probabilities, probabilities) - 2 * right + 1)
    found = {
        "log_loss": float(-w @ np.log(np.maximum(right, LEAST_PROBABILITY))),
        "brier": float(brier / 2 if n_classes == 2 else brier),
    }
    if len(present := np.flatnonzero(np.bincount(labels))) > 1:
        curves = [ranking(labels == k, probabilities[:, k], w) for k in (present[1:] if n_classes == 2 else present)]
        found["auc"] = float(np.mean([np.trapezoid(hits / hits[-1], alarms / alarms[-1]) for alarms, hits in curves]))
    return found


def ranking(positive: np.ndarray, scores: Floats, w: Floats) -> tuple[Floats, Floats]:
    """The weight of false and of true positives as the threshold falls, from none to all."""
    order = np.argsort(-scores)
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    w, positive = w[order], positive[order]
    return np.append(0, np.cumsum(w * ~positive)[ends]), np.append(0, np.cumsum(w * positive)[ends])


def decision_metrics(confusion: Floats, costs: Floats, positive: int) -> dict[str, float]:
    """From a matrix of actual by predicted weight."""
    total, hits = confusion.sum(), confusion[positive, positive]
    actual, called = confusion[positive].sum(), confusion[:, positive].sum()
    others = np.delete(confusion, positive, axis=0)
    ratios = {
        "error_rate": (np.vdot(confusion, 1 - np.eye(len(costs))), total),
        "expected_cost": (np.vdot(confusion, costs), total),
        "sensitivity": (hits, actual),
        "specificity": (others.sum() - others[:, positive].sum(), others.sum()),
        "precision": (hits, called),
    }
    return {name: float(part / whole) for name, (part, whole) in ratios.items() if whole > 0}
