"""From class probabilities to a decision: priors, costs and a threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.errors import InputError

_YES = {"1", "1.0", "true", "yes", "y"}


@dataclass(frozen=True)
class Decision:
    """Classes are given by name. Changing a decision never needs a new fit.

    `priors` are the classes' shares where the model will be used, if those differ from the table's.
    `costs[actual][predicted]` is the price of that outcome; one left out is 0 when right and 1 when wrong.
    With a `threshold`, the positive class is chosen when its probability reaches it, whatever the costs.
    """

    positive: str | None = None
    priors: dict[str, float] | None = None
    costs: dict[str, dict[str, float]] | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise InputError(f"The threshold must be from 0 to 1, not {self.threshold}.")
        if not all(isfinite(prior) and prior > 0 for prior in (self.priors or {}).values()):
            raise InputError("Each prior must be above zero.")
        if not all(isfinite(cost) for row in (self.costs or {}).values() for cost in row.values()):
            raise InputError("Each cost must be a number.")

    def check(self, classes: Sequence[str]) -> None:
        """Refuse a name that is not a class, and priors that do not settle every class's share."""
        if not classes:
            if self != Decision():
                raise InputError("A positive class, priors, costs and a threshold apply only to a target of classes.")
            return
        costs, priors = self.costs or {}, self.priors or {}
        named = [self.positive, *priors, *costs, *(name for row in costs.values() for name in row)]
        for name in named:
            if name is not None and name not in classes:
                raise InputError(f"There is no class {name!r}. The classes are {', '.join(classes)}.")
        if 0 < len(priors) < len(classes) and sum(priors.values()) >= 1:
            raise InputError("Give a prior for every class, or priors that sum to less than one.")

    def positive_class(self, classes: Sequence[str], shares: Floats) -> str:
        """The chosen class; else the one that reads as "yes" of two; else the rarest."""
        if self.positive is not None:
            return self.positive
        yes = [name for name in classes if name.lower() in _YES]
        return yes[0] if yes and len(classes) == 2 else classes[int(np.argmin(np.where(shares > 0, shares, 2)))]

    def odds(self, classes: Sequence[str], shares: Floats) -> Floats:
        """Each class's prior over its share of the rows. Classes without a prior divide what is left as before."""
        priors = np.array([(self.priors or {}).get(name, np.nan) for name in classes])
        rest = np.isnan(priors)
        priors[rest] = (1 - priors[~rest].sum()) * shares[rest] / (shares[rest].sum() or 1.0)
        return np.divide(priors / priors.sum(), shares, out=np.zeros(len(shares)), where=shares > 0)

    def adjust(self, probabilities: Floats, classes: Sequence[str], shares: Floats) -> Floats:
        """Move probabilities learned at the training `shares` to the priors."""
        if not self.priors:
            return probabilities
        moved = probabilities * self.odds(classes, shares)
        return moved / moved.sum(axis=1, keepdims=True)

    def cost_matrix(self, classes: Sequence[str]) -> Floats:
        """Actual by predicted."""
        costs = self.costs or {}
        return np.array([[costs.get(a, {}).get(p, float(a != p)) for p in classes] for a in classes], dtype=float)

    def choose(self, probabilities: Floats, classes: Sequence[str], positive: str) -> Ints:
        """Each row's class, as a position in `classes`: that of least expected cost, unless a threshold rules."""
        risk = probabilities @ self.cost_matrix(classes) if self.costs else -probabilities
        if self.threshold is not None and positive in classes:
            k = classes.index(positive)
            risk[:, k] = np.where(probabilities[:, k] >= self.threshold, -np.inf, np.inf)
        return risk.argmin(axis=1)

    def cut(self, classes: Sequence[str], positive: str) -> float:
        """The probability from which the positive class is chosen: the threshold, or what two classes' costs imply."""
        if self.threshold is not None:
            return self.threshold
        if len(classes) != 2:
            return 0.5
        costs, k = self.cost_matrix(classes), classes.index(positive)
        alarm, miss = costs[1 - k, k] - costs[1 - k, 1 - k], costs[k, 1 - k] - costs[k, k]
        return float(np.clip(alarm / ((alarm + miss) or 1.0), 0, 1))
