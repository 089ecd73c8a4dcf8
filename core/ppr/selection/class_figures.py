"""The confusion matrix, and the ROC, precision-recall, calibration and gains of the positive class."""

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.figures import Band, Cell, Chart, Layer, Line, Rule, Table
from ppr.pipeline import Decision
from ppr.selection.predictions import Predictions

CURVE_POINTS = 500
BINS = 10
GAINS_CUTS = (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
FEWEST_CHOSEN = 10  # a share of the rows that comes to fewer is too noisy to list


def confusion_table(predictions: Predictions, decision: Decision) -> Table:
    confusion = predictions.confusions(decision).sum(axis=0)
    counted = bool((predictions.under(decision).w == 1).all())
    rows: list[list[Cell]] = []
    for k, (name, row) in enumerate(zip(predictions.names, confusion, strict=True)):
        cells = row.round().astype(int) if counted else row
        rows.append([name, *cells.tolist(), f"{row[k] / row.sum():.1%}" if row.any() else None])
    columns = ["Actual", *(f"Predicted {name}" for name in predictions.names), "Correct"]
    return Table("Confusion matrix" if counted else "Confusion matrix (weighted)", columns, rows)


def roc_chart(predictions: Predictions, decision: Decision) -> Chart:
    name, alarms, hits, alarm, hit = _ranked(predictions, decision)
    layers: list[Layer] = [Rule("diagonal")]
    if alarms[-1] and hits[-1]:
        x, y = alarms / alarms[-1], hits / hits[-1]
        keep = _thin(x + y)
        layers += [Line(x[keep], y[keep], f"AUC {np.trapezoid(y, x):.3f}"), _here(alarm / alarms[-1], hit / hits[-1])]
    return Chart(f"ROC curve for {name}", "False positive rate", "True positive rate", layers)


def precision_recall_chart(predictions: Predictions, decision: Decision) -> Chart:
    name, alarms, hits, alarm, hit = _ranked(predictions, decision)
    layers: list[Layer] = [Rule("horizontal", float(hits[-1] / (hits[-1] + alarms[-1])), "chance")]
    if hits[-1]:
        recall, precision = hits[1:] / hits[-1], hits[1:] / (hits + alarms)[1:]
        keep, average = _thin(recall + alarms[1:] / (alarms[-1] or 1)), np.diff(recall, prepend=0) @ precision
        layers.append(Line(np.append(0, recall[keep]), precision[[0, *keep]], f"Average precision {average:.3f}"))
        if hit + alarm:
            layers.append(_here(hit / hits[-1], hit / (hit + alarm)))
    return Chart(f"Precision and recall for {name}", "Recall", "Precision", layers)


def calibration_chart(predictions: Predictions, decision: Decision) -> Chart:
    """Rows are binned by probability, half by rank and half by value, so that rare classes get several bins too."""
    moved, k = predictions.under(decision), predictions.positive(decision)
    p, w = moved.outputs[:, k], moved.w
    levels = np.linspace(0, 1, BINS + 1)[1:-1]
    ordered = np.sort(p[:: len(p) // 10_000 + 1])
    position = (np.linspace(0, 1, len(ordered)) + ordered / (ordered[-1] or 1)) / 2
    _, bins = np.unique(np.digitize(p, np.interp(levels, position, ordered)), return_inverse=True)
    weight = np.bincount(bins, w)
    x, y = np.bincount(bins, w * p) / weight, np.bincount(bins, w * (moved.observed == k)) / weight
    # Wilson's 95% interval, on the number of different rows that each bin is worth.
    z2 = 1.96**2 * np.bincount(bins, w**2) / weight**2 * len(p) / np.count_nonzero(np.bincount(moved.rows))
    centre, half = (y + z2 / 2) / (1 + z2), np.sqrt(z2 * np.abs(y * (1 - y)) + z2**2 / 4) / (1 + z2)
    layers: list[Layer] = [Rule("diagonal"), Band(x, centre - half, centre + half, bars=True), Line(x, y, markers=True)]
    return Chart(f"Calibration for {moved.names[k]}", "Predicted probability", "Observed share", layers)


def gains_table(predictions: Predictions, decision: Decision) -> Table:
    """What one gets by acting on the rows most likely to be positive, for several shares of the rows."""
    name, alarms, hits, _, _ = _ranked(predictions, decision)
    columns = ["Top rows", "Probability from", f"Share that is {name}", f"Share of all {name}", "Lift", "Lift in band"]
    if not hits[-1]:
        return Table(f"Gains and lift for {name}", columns, [])
    taken = (alarms + hits) / (alarms[-1] + hits[-1])
    cuts = np.array([cut for cut in GAINS_CUTS if cut >= 0.1 or cut * len(predictions.w) >= FEWEST_CHOSEN])
    gains = np.interp(cuts, taken, hits / hits[-1])  # rows of one probability are taken in proportion
    probabilities = np.unique(predictions.under(decision).outputs[:, predictions.positive(decision)])[::-1]
    lowest = probabilities[np.searchsorted(taken[1:], cuts - 1e-9)]
    in_band = np.diff(gains, prepend=0) / np.diff(cuts, prepend=0)
    rate = hits[-1] / (alarms[-1] + hits[-1])
    rows = [
        [f"{cut:.0%}", f"{least:.1%}", f"{rate * gain / cut:.1%}", f"{gain:.1%}", f"{gain / cut:.2f}", f"{band:.2f}"]
        for cut, least, gain, band in zip(cuts, lowest, gains, in_band, strict=True)
    ]
    return Table(f"Gains and lift for {name}", columns, rows)


def gains_chart(predictions: Predictions, decision: Decision) -> Chart:
    name, alarms, hits, alarm, hit = _ranked(predictions, decision)
    layers: list[Layer] = [Rule("diagonal")]
    if hits[-1]:
        total = alarms[-1] + hits[-1]
        x, y = (alarms + hits) / total, hits / hits[-1]
        keep = _thin(x + y)
        layers += [Line(x[keep], y[keep], "Model"), _here((alarm + hit) / total, hit / hits[-1])]
    labels = "Share of rows, likeliest first", f"Share of all {name} found"
    return Chart(f"Gains for {name}", *labels, layers, x_kind="percent", y_kind="percent")


def _ranked(predictions: Predictions, decision: Decision) -> tuple[str, Floats, Floats, float, float]:
    """The positive class, its false and true positives at every threshold, and those under this decision."""
    k = predictions.positive(decision)
    called = predictions.confusions(decision).sum(axis=0)[:, k]
    return predictions.names[k], *predictions.under(decision).ranking(k), called.sum() - called[k], called[k]


def _thin(distance: Floats) -> Ints:
    """Points evenly spread along a curve."""
    return np.unique(np.searchsorted(distance, np.linspace(distance[0], distance[-1], CURVE_POINTS)))


def _here(x: float, y: float) -> Line:
    return Line(np.array([x]), np.array([y]), "This decision", 1, markers=True)
