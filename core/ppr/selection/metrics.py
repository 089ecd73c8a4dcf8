"""The measures of a prediction's quality."""

from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.data import Roles
from ppr.errors import InputError

LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Metric:
    label: str
    classes: bool
    larger_is_better: bool = False

    @property
    def sign(self) -> int:
        """Turns the metric into a loss."""
        return -1 if self.larger_is_better else 1

    @property
    def word(self) -> str:
        """The label in the middle of a sentence."""
        return self.label.lower() if self.label.startswith(("Error", "Expected", "Log", "Mean")) else self.label

    def word_for(self, roles: Roles) -> str:
        """The word, with the scale if that is not the target's own: "RMSE of log(price)"."""
        transform = roles.transforms.get(roles.targets[0]) if len(roles.targets) == 1 else None
        return f"{self.word} of {transform}({roles.targets[0]})" if transform else self.word


METRICS = {
    "rmse": Metric("RMSE", False),
    "mae": Metric("Mean absolute error", False),
    "r2": Metric("R squared", False, True),
    "rmse_original": Metric("RMSE in original units", False),
    "error_rate": Metric("Error rate", True),
    "expected_cost": Metric("Expected cost", True),
    "auc": Metric("AUC", True, True),
    "log_loss": Metric("Log loss", True),
    "brier": Metric("Brier score", True),
    "sensitivity": Metric("Sensitivity", True, True),
    "specificity": Metric("Specificity", True, True),
    "precision": Metric("Precision", True, True),
}


def ranking_metric(wanted: str, classes: bool, n_outputs: int, costs: bool) -> str:
    """Settle "auto". Several responses are ranked by R squared, which does not depend on their units."""
    if wanted == "auto":
        return ("expected_cost" if costs else "error_rate") if classes else "rmse" if n_outputs == 1 else "r2"
    if METRICS[wanted].classes != classes:
        raise InputError(f"The metric {wanted} does not suit a target of {'classes' if classes else 'numbers'}.")
    return wanted


def regression_metrics(observed: Floats, predicted: Floats, w: Floats) -> dict[str, float]:
    """Each is the mean over responses. R squared is left out where a response does not vary."""
    w, errors = w / w.sum(), predicted - observed
    squares = w @ errors**2
    found = {"rmse": float(np.sqrt(squares).mean()), "mae": float((w @ np.abs(errors)).mean())}
    if np.ptp(observed, axis=0).all():
        found["r2"] = float(1 - (squares / (w @ (observed - w @ observed) ** 2)).mean())
    return found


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
