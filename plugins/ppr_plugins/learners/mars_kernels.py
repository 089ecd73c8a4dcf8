"""Scoring every knot of every predictor for one MARS parent term, in one pass over the parent's rows.

Row i of predictor j lies `offsets[j, i]` past the knot `bins[j, i]`. Sums over bins, accumulated from the top,
then give the product of any column with the hinge at each knot. Knot 0 is the predictor's minimum, so its hinge is
the linear term.
"""

from typing import NamedTuple

import numpy as np

from ppr.plugin import Floats, Ints, kernel


class Knots(NamedTuple):
    """Every array runs over the predictors first."""

    counts: Ints
    gaps: Floats  # from each knot to the next, and from the last to the maximum
    bins: Ints
    offsets: Floats


@kernel
def open_parent(rows: Ints, parent: Floats, knots: Knots, end_span: int, table: Floats) -> None:
    """Fill `table[j, k]` for the hinge of predictor j at knot k, times the parent.

    The entries are its squared length, its product with the linear term, and the squared length under which it
    counts as already in the model. That is infinite where fewer than `end_span` rows lie on a side of the knot.
    """
    counts, gaps, bins, offsets = knots
    for j in range(len(bins)):
        n_knots = counts[j]
        sums = np.zeros((n_knots, 5))
        for at in range(len(rows)):
            k, offset, square = bins[j, rows[at]], offsets[j, rows[at]], parent[at] ** 2
            sums[k, 0] += square
            sums[k, 1] += square * offset
            sums[k, 2] += square * offset * offset
            sums[k, 3] += 1
            sums[k, 4] += offset > 0
        knot = 0.0
        for k in range(n_knots):
            knot += gaps[j, k]
        zeroth, first, second, past = 0.0, 0.0, 0.0, 0.0
        for k in range(n_knots - 1, -1, -1):
            gap = gaps[j, k]
            knot -= gap
            second += gap * (2 * first + gap * zeroth) + sums[k, 2]
            first += gap * zeroth + sums[k, 1]
            zeroth += sums[k, 0]
            above = past + sums[k, 4]
            past += sums[k, 3]
            allowed = above >= end_span and (k == 0 or len(rows) - above >= end_span)
            table[j, k, 0], table[j, k, 1] = second, second + knot * first
            table[j, k, 2] = 1e-8 * second if allowed else np.inf


@kernel
def score_hinges(
    rows: Ints, columns: Floats, n_new: int, knots: Knots, features: Ints, toll: float, table: Floats
) -> tuple[Floats, Ints]:
    """For each of `features`, the largest fall in the residual sum of squares and its knot. A knot must pay `toll`.

    `columns` holds, times the parent, the `n_new` orthonormal columns that the model has gained since the last
    call and then the residuals. `table` keeps only the part of each hinge that lies outside the model.
    """
    counts, gaps, bins, offsets = knots
    width = columns.shape[1]
    gains, places = np.zeros(len(features)), np.zeros(len(features), np.int64)
    sums = np.zeros((gaps.shape[1], 2, width))
    for f in range(len(features)):
        j = features[f]
        if table[j, 0, 2] == np.inf:
            continue
        n_knots = counts[j]
        sums[:n_knots] = 0.0
        _sum_bins(rows, columns, bins[j], offsets[j], sums)
        for k in range(n_knots - 2, -1, -1):
            for c in range(width):
                sums[k, 1, c] += sums[k + 1, 1, c] + gaps[j, k] * sums[k + 1, 0, c]
                sums[k, 0, c] += sums[k + 1, 0, c]
        per_line, line = 0.0, 0.0
        for k in range(n_knots):
            length, cross = table[j, k, 0], table[j, k, 1]
            for c in range(n_new):
                length -= sums[k, 1, c] ** 2
                cross -= sums[k, 1, c] * sums[0, 1, c]
            table[j, k, 0], table[j, k, 1] = length, cross
            # The pair of hinges spans the same as the linear term and one hinge, so score those in turn.
            length -= cross * cross * per_line
            if not length > table[j, k, 2]:
                continue
            gain = 0.0
            for c in range(n_new, width):
                gain += (sums[k, 1, c] - cross * per_line * sums[0, 1, c]) ** 2 / length
            if k == 0:
                per_line, line = 1 / length, gain
            else:
                gain += line - toll
            if gain > gains[f] * (1 + 1e-9):
                gains[f], places[f] = gain, k
    return gains, places


@kernel
def _sum_bins(rows: Ints, columns: Floats, bins: Ints, offsets: Floats, sums: Floats) -> None:
    """Add each row of `columns` to its bin, and again times its offset."""
    width = columns.shape[1]
    for at in range(len(rows)):
        row = np.uint64(rows[at])  # an unsigned index needs no check for counting from the end
        k, offset = bins[row], offsets[row]
        if k == 0 and offset == 0:
            continue  # every hinge is zero at the minimum, where most rows of an indicator lie
        if width <= 3:  # the usual step, for which setting up a loop would cost more than the sums
            for c in range(3):
                if c < width:
                    value = columns[at, c]
                    sums[k, 0, c] += value
                    sums[k, 1, c] += value * offset
        else:
            for c in range(width):
                sums[k, 0, c] += columns[at, c]
            for c in range(width):
                sums[k, 1, c] += columns[at, c] * offset
