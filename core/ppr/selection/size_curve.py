"""Training and held-out error against the number of terms."""

from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.figures import Band, Chart, Layer, Line, Rule, Table
from ppr.selection.metrics import METRICS
from ppr.selection.score import standard_error


@dataclass(frozen=True, eq=False)
class SizeCurve:
    metric: str
    training: Floats  # folds by sizes, from one term up
    held_out: Floats
    repeats: int

    @property
    def sizes(self) -> Ints:
        return np.arange(1, self.held_out.shape[1] + 1)

    @property
    def best(self) -> int:
        """The size with the best held-out error."""
        return int(np.argmin(METRICS[self.metric].sign * self._pooled(self.held_out))) + 1

    @property
    def enough(self) -> int:
        """The fewest terms within one standard error of the best: on a flat curve, the best itself is luck."""
        losses = METRICS[self.metric].sign * self._pooled(self.held_out)
        slack = self._errors(self.held_out)[self.best - 1] if len(self.held_out) > 1 else 0.0
        return int(np.argmax(losses[: self.best] <= losses[self.best - 1] + slack)) + 1

    @property
    def still_falling(self) -> bool:
        """Whether the last size is the best, and gains on the one before by two standard errors, fold by fold."""
        if self.best < max(len(self.sizes), 2):
            return False
        gains = METRICS[self.metric].sign * (self.held_out[:, -2] - self.held_out[:, -1])
        return bool(gains.mean() > (2 * standard_error(gains, self.repeats) if len(gains) > 1 else 0.0))

    def chart(self) -> Chart:
        x, layers = self.sizes.astype(float), list[Layer]()
        for label, colour, values in (("Training", 1, self.training), ("Held out", 0, self.held_out)):
            mean = self._pooled(values)
            if len(values) > 1:
                layers.append(Band(x, mean - self._errors(values), mean + self._errors(values), colour, bars=True))
            layers.append(Line(x, mean, label, colour, markers=True))
        layers.append(Rule("vertical", self.enough, "best" if self.enough == self.best else "within 1 SE of the best"))
        label = METRICS[self.metric].label + " ± standard error" * (len(self.held_out) > 1)
        return Chart("Error by number of terms", "Terms", label, layers, whole_x=True)

    def table(self) -> Table:
        columns: dict[str, np.ndarray] = {"Terms": self.sizes}
        for label, values in (("Training", self.training), ("Held out", self.held_out)):
            columns[label] = self._pooled(values)
            if len(values) > 1:
                columns[f"{label}, standard error"] = self._errors(values)
        rows = list(zip(*(column.tolist() for column in columns.values()), strict=True))
        return Table(f"{METRICS[self.metric].label} by number of terms", list(columns), rows, self.enough - 1)

    def _pooled(self, values: Floats) -> Floats:
        """Over the folds. A mean of roots would be lower than the RMSE of all rows, which is shown beside it."""
        return np.sqrt((values**2).mean(axis=0)) if self.metric.startswith("rmse") else values.mean(axis=0)

    def _errors(self, values: Floats) -> Floats:
        return np.array([standard_error(column, self.repeats) for column in values.T])
