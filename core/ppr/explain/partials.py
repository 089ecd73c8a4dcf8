"""Partial residuals: what a term adds, plus what the whole model leaves unexplained, on the scale of the terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.explain.residuals import marked_points
from ppr.explain.sample import SampledRows
from ppr.family import LINKS
from ppr.figures import Points
from ppr.model import Model
from ppr.pipeline import Unusual
from ppr.pipeline.summary import output_scale

GROUPS = 40
GROUP_ROWS = 10  # the fewest rows whose mean is worth a point
JITTER = 0.25  # how far points spread to each side of their level
LEAST_INFORMATION = 0.1  # keeps the working residual of a nearly sure class within bounds
CUSHION = 0.1  # of a group's expected total, added to both sides, so that a group of zeros stays on the chart


@dataclass(frozen=True, eq=False)
class Partials:
    model: Model
    sample: SampledRows
    unusual: Sequence[Unusual]

    @cached_property
    def fitted(self) -> Floats:
        return self.model.predict(self.sample.x)

    @cached_property
    def residuals(self) -> Floats:
        """Rows by outputs. Under a link they are working residuals."""
        errors = self.sample.y - self.fitted
        slopes = LINKS[self.model.link].slope(self.fitted)
        if self.model.link != "softmax":
            return errors / slopes
        return output_scale(self.model) * (1 - 1 / errors.shape[1]) * errors / np.maximum(slopes, LEAST_INFORMATION)

    def points(self, places: Floats, added: Floats, output: int, by_level: bool) -> list[Points]:
        """The points, and then the unusual rows among them, if there are any. A row whose place is NaN is left out."""
        link = LINKS[self.model.link]
        y, rows = self.sample.y[:, output], self.sample.rows
        along = places + by_level * np.random.default_rng(0).uniform(-JITTER, JITTER, len(rows))
        placed = np.flatnonzero(np.isfinite(along))
        if not self._reaches_an_end(y):
            heights = added + link.apply(y) - link.apply(self.fitted[:, output])
            points = Points(along[placed], heights[placed], rows=rows[placed])
            return [points, *marked_points(points, self.unusual)]
        ordered = placed[np.argsort(along[placed], kind="stable")]
        runs = np.split(ordered, np.flatnonzero(np.diff(places[ordered])) + 1) if by_level else [ordered]
        size = max(GROUP_ROWS, len(ordered) // GROUPS)
        groups = [group for run in runs if len(run) for group in np.array_split(run, max(len(run) // size, 1))]
        x = np.array([along[group].mean() for group in groups])
        heights = np.array([added[group].mean() + self._group_residual(group, output) for group in groups])
        on_the_curve = Points(along[placed], added[placed], rows=rows[placed])
        means = Points(x, heights, members=[rows[group] for group in groups])
        return [means, *marked_points(on_the_curve, self.unusual)]

    def _reaches_an_end(self, y: Floats) -> bool:
        """A count of zero, or a row that is in a class or is not, lies infinitely far from the curve by itself."""
        link = self.model.link
        return link != "identity" and bool((y <= 0).any() or (link != "log" and (y >= 1).any()))

    def _group_residual(self, group: Ints, output: int) -> float:
        w, fitted = self.sample.w[group], self.fitted[group, output]
        if self.model.link == "log":
            return float(np.log((w @ self.sample.y[group, output] / (w @ fitted) + CUSHION) / (1 + CUSHION)))
        informative = w if self.model.link == "softmax" else w * LINKS["logit"].slope(fitted)
        return float(np.average(self.residuals[group, output], weights=informative))
