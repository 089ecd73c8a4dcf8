"""One pass over the rows: the error, its exact gradient, and which rows should stand in for all in the Hessian."""

from typing import NamedTuple

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.engine.joint.bspline import locate
from ppr.engine.joint.terms import Terms
from ppr.engine.joint.whitening import Whitening, blocks
from ppr.engine.sample import Sample
from ppr.jit import kernel
from ppr.task import Task

PER_PIECE = 24  # rows that the Hessian takes from each piece of each curve, however sparse the piece is
LEAST, MOST, MEAN, SQUARE, SLOPE, NOISE, SLOPED_NOISE = range(7)  # the rows of Sweep.sums


class Sweep(NamedTuple):
    rows: int
    error: float  # the weighted sum of squared residuals
    # Half the error's downhill gradient, by parameter. Row 0 of `by_loadings` is the intercept's.
    by_splines: Floats
    by_directions: Floats
    by_loadings: Floats
    # By term: the projection's extremes, then weighted sums of f, f^2, f'^2, r^2 and (r f')^2, with r the
    # residual along the term's loadings.
    sums: Floats
    mass: Floats  # the weight of the rows under each step from one B-spline to the next
    cutoff: Ints  # for each piece, how many rows it took to find PER_PIECE
    chosen: Ints  # the rows for the Hessian
    residuals: Floats  # of the first rows


def sweep(
    sample: Sample, white: Whitening, terms: Terms, intercept: Floats, rows: int, few: int, keep: int, task: Task
) -> Sweep:
    """Over the first `rows` rows. The Hessian gets the first `few` and the unusual ones; `keep` residuals are kept."""
    (count, size), q = terms.splines.shape, len(intercept)
    by_splines, by_loadings, sums = np.zeros((count, size)), np.zeros((count + 1, q)), np.zeros((7, count))
    sums[LEAST], sums[MOST] = np.inf, -np.inf
    mass, seen, cutoff = np.zeros((count, size - 1)), np.zeros((count, size), int), np.full((count, size), rows)
    directions = terms.directions @ white.matrix.T
    error, by_directions, residuals = 0.0, 0.0, []
    chosen = np.arange(rows) < few * white.oddness[:rows]
    for block in blocks(rows, task):
        u, w = sample.u[block], sample.w[block]
        z = directions @ u.T
        f, slopes = np.empty((count + 1, len(u))), np.empty_like(z)
        _evaluate(z, w, terms.low, terms.width, terms.splines, f, slopes, sums)
        r = sample.y[block] - f.T @ np.concatenate((intercept[None], terms.loadings))
        weighted = r * w[:, None]
        _pull(z, w, terms.loadings @ r.T, terms.low, terms.width, slopes, by_splines, mass, sums)
        if few < rows:
            _choose(z, terms.low, terms.width, block.start, seen, cutoff, chosen)
        error += np.vdot(weighted, r)
        by_loadings += f @ weighted
        by_directions += slopes @ u
        if block.start < keep:
            residuals.append(r)
    return Sweep(
        rows,
        float(error),
        by_splines,
        by_directions @ white.matrix,
        by_loadings,
        sums,
        mass,
        cutoff,
        np.flatnonzero(chosen),
        np.concatenate(residuals),
    )


@kernel
def _evaluate(
    z: Floats, w: Floats, low: Floats, width: Floats, splines: Floats, f: Floats, slopes: Floats, sums: Floats
) -> None:
    """Fill `f`, after a first row of ones, and `slopes`."""
    for i in range(len(w)):
        f[0, i] = 1.0
    for m in range(len(z)):
        c, start, scale = splines[m], low[m], 1 / width[m]
        least, most, mean, square, steep = sums[LEAST, m], sums[MOST, m], 0.0, 0.0, 0.0
        for i in range(len(w)):
            k, b, s = locate((z[m, i] - start) * scale, len(c) - 3)
            k = np.uintp(k)  # spares each look-up the test for a negative index
            c0, c1, c2, c3 = c[k], c[k + np.uintp(1)], c[k + np.uintp(2)], c[k + np.uintp(3)]
            value = b[0] * c0 + b[1] * c1 + b[2] * c2 + b[3] * c3
            slope = (s[0] * c0 + s[1] * c1 + s[2] * c2 + s[3] * c3) * scale
            f[m + 1, i], slopes[m, i] = value, slope
            least, most = min(least, z[m, i]), max(most, z[m, i])
            mean += w[i] * value
            square += w[i] * value * value
            steep += w[i] * slope * slope
        sums[LEAST, m], sums[MOST, m] = least, most
        sums[MEAN, m] += mean
        sums[SQUARE, m] += square
        sums[SLOPE, m] += steep


@kernel
def _pull(
    z: Floats,
    w: Floats,
    r: Floats,
    low: Floats,
    width: Floats,
    slopes: Floats,
    by_splines: Floats,
    mass: Floats,
    sums: Floats,
) -> None:
    """Spread the residuals over the B-splines, and turn `slopes` into each row's pull on the projection."""
    for m in range(len(z)):
        start, scale, noise, sloped = low[m], 1 / width[m], 0.0, 0.0
        for i in range(len(w)):
            k, b, s = locate((z[m, i] - start) * scale, by_splines.shape[1] - 3)
            pull = w[i] * r[m, i]
            for j in range(4):
                by_splines[m, np.uintp(k + j)] += pull * b[j]
            mass[m, np.uintp(k)] -= w[i] * s[0]
            mass[m, np.uintp(k + 1)] += w[i] * (1 + s[0] - s[3])
            mass[m, np.uintp(k + 2)] += w[i] * s[3]
            noise += pull * r[m, i]
            sloped += pull * r[m, i] * slopes[m, i] ** 2
            slopes[m, i] *= pull
        sums[NOISE, m] += noise
        sums[SLOPED_NOISE, m] += sloped


@kernel
def _choose(z: Floats, low: Floats, width: Floats, offset: int, seen: Ints, cutoff: Ints, chosen: Floats) -> None:
    for m in range(len(z)):
        start, scale = low[m], 1 / width[m]
        for i in range(z.shape[1]):
            k = np.uintp(locate((z[m, i] - start) * scale, seen.shape[1] - 3)[0])
            if seen[m, k] < PER_PIECE:
                seen[m, k] += 1
                chosen[offset + i] = True
                if seen[m, k] == PER_PIECE:
                    cutoff[m, k] = offset + i + 1
