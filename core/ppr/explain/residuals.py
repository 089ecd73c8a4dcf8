"""Plots of what a model leaves unexplained. Every point carries its row of the table."""

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.data import Encoder
from ppr.figures import Chart, Line, Points, Rule
from ppr.model import Model


def fitted_chart(model: Model, encoder: Encoder, x: Floats, y: Floats, rows: Ints | None, output: int) -> Chart:
    """Observed against fitted. A class's score is drawn against 0 and 1, which are spread out to be seen."""
    fitted, name = model.predict(x)[:, output], encoder.outputs[output]
    if not encoder.classes:
        return observed_chart(y[:, output], fitted, rows, name)
    spread = y[:, output] + np.random.default_rng(0).uniform(-0.15, 0.15, len(y))
    layers = [Points(fitted, spread, colour=0, rows=rows)]
    label = f"Fitted P({name})" if model.softmax else f"Fitted score of {name}"
    return Chart("Observed against fitted", label, f"1 if {name}, else 0", layers)


def observed_chart(observed: Floats, fitted: Floats, rows: Ints | None, name: str) -> Chart:
    layers = (Points(fitted, observed, colour=0, rows=rows), Rule("diagonal"))
    return Chart("Observed against fitted", f"Fitted {name}", f"Observed {name}", layers)


def response_charts(observed: Floats, fitted: Floats, rows: Ints, name: str) -> list[Chart]:
    residuals = observed - fitted
    standardised = (residuals - residuals.mean()) / (residuals.std() or 1.0)
    return [
        _residual_chart(fitted, residuals, rows, f"Fitted {name}"),
        _normal_chart(standardised, rows, "Standardised residual"),
        observed_chart(observed, fitted, rows, name),
    ]


def class_charts(observed: Floats, probability: Floats, rows: Ints, label: str, seed: int) -> list[Chart]:
    """For one class against the rest. Randomised quantile residuals are normal when the probabilities are right."""
    from scipy.special import ndtri

    chance = np.random.default_rng(seed).random(len(rows))
    uniform = np.where(observed > 0, 1 - probability * chance, (1 - probability) * chance)
    return [
        _residual_chart(probability, observed - probability, rows, f"Fitted {label}"),
        _normal_chart(ndtri(uniform.clip(1e-9, 1 - 1e-9)), rows, "Randomised quantile residual"),
    ]


def _residual_chart(fitted: Floats, residuals: Floats, rows: Ints, label: str) -> Chart:
    bins = np.array_split(np.argsort(fitted), int(np.clip(len(rows) // 40, 1, 20)))
    x, y = np.array([(fitted[part].mean(), residuals[part].mean()) for part in bins]).T
    layers = (Points(fitted, residuals, colour=0, rows=rows), Rule("horizontal"), Line(x, y, "Local mean", 1))
    return Chart("Residuals against fitted", label, "Residual", layers)


def _normal_chart(residuals: Floats, rows: Ints, label: str) -> Chart:
    from scipy.special import ndtri

    order = np.argsort(residuals)
    expected = ndtri((np.arange(len(rows)) + 0.5) / len(rows))
    layers = (Points(expected, residuals[order], colour=0, rows=rows[order]), Rule("diagonal"))
    return Chart("Normal Q-Q plot", "Normal quantile", label, layers)
