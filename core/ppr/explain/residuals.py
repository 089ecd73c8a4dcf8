"""Plots of what a model leaves unexplained. Every point carries its row of the table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.data import Encoder
from ppr.explain.accuracy import ranked_right
from ppr.explain.losses import inside
from ppr.explain.sample import SampledRows
from ppr.family import Family
from ppr.figures import Chart, Layer, Line, Points, Rule
from ppr.model import Model
from ppr.pipeline import Unusual

BIN_ROWS = 40  # the rows wanted behind a point of a local line
FEWEST_BINS, MOST_BINS = 3, 20


@dataclass(frozen=True, eq=False)
class Fitted:
    """One output of the training rows. With an exposure, these are the rows' totals."""

    observed: Floats
    predicted: Floats
    rows: Ints
    name: str
    unusual: Sequence[Unusual] = ()

    def scatter(self, x: Floats, y: Floats) -> list[Layer]:
        points = Points(x, y, colour=0, rows=self.rows)
        return [points, *marked_points(points, self.unusual)]


def marked_points(points: Points, unusual: Sequence[Unusual]) -> list[Points]:
    """A layer that rings the unusual rows among the points, if there are any."""
    if points.rows is None or not (among := np.isin(points.rows, [each.row for each in unusual])).any():
        return []
    return [Points(points.x[among], points.y[among], "Unusual row", colour=None, rows=points.rows[among], marked=True)]


def fitted_chart(
    model: Model, encoder: Encoder, sample: SampledRows, output: int, unusual: Sequence[Unusual] = ()
) -> Chart:
    """Observed against fitted. A class's score is drawn against 0 and 1, which are spread out to be seen."""
    name = encoder.outputs[output] + ("" if encoder.exposure is None else f" per {encoder.exposure}")
    fitted = Fitted(sample.y[:, output], model.predict(sample.x)[:, output], sample.rows, name, unusual)
    if not encoder.classes:
        return _observed_chart(fitted)
    spread = fitted.observed + np.random.default_rng(0).uniform(-0.15, 0.15, len(sample.y))
    label = f"Fitted P({name})" if model.link == "softmax" else f"Fitted score of {name}"
    auc = ranked_right(fitted.observed, fitted.predicted, sample.w)
    note = "" if auc is None else f"AUC {auc:.2f} in training (0.5 is guessing)."
    layers = fitted.scatter(fitted.predicted, spread)
    return Chart("Observed against fitted", label, f"1 if {name}, else 0", layers, note=note)


def response_charts(fitted: Fitted, family: Family) -> list[Chart]:
    """Residuals are measured as the family measures them, so that a sound fit shows an even band."""
    errors = fitted.observed - fitted.predicted
    if family.metric == "pinball":
        share = getattr(family, "quantile", 0.5)
        quantile = partial(np.quantile, q=share, method="median_unbiased")  # the default runs low in a small bin
        local = _residual_chart(fitted, errors, "Residual", f"Local {share:g} quantile", quantile)
        return [local, _coverage_chart(fitted, share), _observed_chart(fitted)]
    if family.constant_curvature or family.needs_scale:
        typical = ("Local median", np.median) if family.needs_scale else ("Local mean", np.mean)
        normal = _normal_chart(fitted, _standardised(errors), "Standardised residual")
        return [_residual_chart(fitted, errors, "Residual", *typical), normal, _observed_chart(fitted)]
    mean = inside(family, fitted.observed, fitted.predicted)
    pearson = _residual_chart(
        fitted, errors / np.sqrt(family.variance(mean)), "Pearson residual", "Local mean", np.mean
    )
    deviance = np.sign(errors) * np.sqrt(np.maximum(family.deviance(fitted.observed, mean), 0))
    normal = _normal_chart(fitted, _standardised(deviance), "Standardised deviance residual")
    if (fitted.observed == family.lower).mean() > 0.05:
        normal = replace(normal, note="With many zeros, even a sound fit bends away from the line.")
    log_x = family.link == "log" and bool(fitted.predicted.min() > 0)
    return [replace(pearson, log_x=log_x), normal, _observed_chart(fitted)]


def class_charts(fitted: Fitted, seed: int) -> list[Chart]:
    """For one class against the rest. Randomised quantile residuals are normal when the probabilities are right."""
    from scipy.special import ndtri

    chance = np.random.default_rng(seed).random(len(fitted.rows))
    uniform = np.where(fitted.observed > 0, 1 - fitted.predicted * chance, (1 - fitted.predicted) * chance)
    return [
        _residual_chart(fitted, fitted.observed - fitted.predicted, "Residual", "Local mean", np.mean),
        _normal_chart(fitted, ndtri(uniform.clip(1e-9, 1 - 1e-9)), "Randomised quantile residual"),
    ]


def _standardised(residuals: Floats) -> Floats:
    return (residuals - residuals.mean()) / (residuals.std() or 1.0)


def _local_line(fitted: Fitted, values: Floats, label: str, summary: Callable[[Floats], object]) -> Line:
    bins = np.array_split(
        np.argsort(fitted.predicted), min(int(np.clip(len(values) // BIN_ROWS, FEWEST_BINS, MOST_BINS)), len(values))
    )
    x, y = np.array([(fitted.predicted[part].mean(), summary(values[part])) for part in bins]).T
    return Line(x, y, label, 1)


def _observed_chart(fitted: Fitted) -> Chart:
    layers: tuple[Layer, ...] = (*fitted.scatter(fitted.predicted, fitted.observed), Rule("diagonal"))
    return Chart("Observed against fitted", f"Fitted {fitted.name}", f"Observed {fitted.name}", layers)


def _residual_chart(
    fitted: Fitted, residuals: Floats, y_label: str, local: str, summary: Callable[[Floats], object]
) -> Chart:
    line = _local_line(fitted, residuals, local, summary)
    layers: tuple[Layer, ...] = (*fitted.scatter(fitted.predicted, residuals), Rule("horizontal"), line)
    return Chart("Residuals against fitted", f"Fitted {fitted.name}", y_label, layers)


def _coverage_chart(fitted: Fitted, share: float) -> Chart:
    under = (fitted.observed <= fitted.predicted).astype(float)
    line = replace(_local_line(fitted, under, "", np.mean), markers=True)
    layers = (line, Rule("horizontal", share, "aim"))
    x_label = f"Fitted {fitted.name}"
    return Chart("Rows at or under the prediction", x_label, "Share of rows", layers, y_covers=(0, 1), y_kind="percent")


def _normal_chart(fitted: Fitted, residuals: Floats, label: str) -> Chart:
    from scipy.special import ndtri

    order = np.argsort(residuals)
    expected = ndtri((np.arange(len(order)) + 0.5) / len(order))
    layers: tuple[Layer, ...] = (
        *replace(fitted, rows=fitted.rows[order]).scatter(expected, residuals[order]),
        Rule("diagonal"),
    )
    return Chart("Normal Q-Q plot", "Normal quantile", label, layers)
