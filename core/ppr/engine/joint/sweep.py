"""One pass over the rows: the error, its exact gradient, and which rows should stand in for all in the Hessian."""

from typing import NamedTuple

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.engine.joint.bspline import locate
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.terms import Terms
from ppr.engine.joint.whitening import blocks
from ppr.jit import kernel

PER_PIECE = 24  # rows that the Hessian takes from each piece of each curve, however sparse the piece is
LEAST, MOST, MEAN, SQUARE, SLOPE, NOISE, SLOPED_NOISE = range(7)  # the rows of Sweep.sums


class Sweep(NamedTuple):
    rows: int
    loss: float
    error: float  # the weighted sum of squared residuals, which is the loss unless there is a softmax
    # Half the loss's downhill gradient, by parameter. Row 0 of `by_loadings` is the intercept's.
    by_splines: Floats
    by_directions: Floats
    by_loadings: Floats
    # By term: the projection's extremes, then weighted sums of f, f^2, f'^2 (by information), r^2 and (r f')^2,
    # with r the residual along the term's loadings.
    sums: Floats
    mass: Floats  # the weight of the rows under each step from one B-spline to the next
    cutoff: Ints  # for each piece, how many rows it took to find PER_PIECE
    chosen: Ints  # the rows for the Hessian
    totals: Floats  # by row: the intercept plus the terms
    residuals: Floats


def sweep(problem: Problem, terms: Terms, intercept: Floats, rows: int, few: int) -> Sweep:
    """Over the first `rows` rows. The Hessian gets the first `few` of them, and the unusual ones."""
    sample, white, link = problem.sample, problem.white, problem.link
    (count, size), q = terms.splines.shape, len(intercept)
    by_splines, by_loadings, sums = np.zeros((count, size)), np.zeros((count + 1, q)), np.zeros((7, count))
    sums[LEAST], sums[MOST] = np.inf, -np.inf
    mass, seen, cutoff = np.zeros((count, size - 1)), np.zeros((count, size), int), np.full((count, size), rows)
    directions, loadings = terms.directions @ white.matrix.T, np.concatenate((intercept[None], terms.loadings))
    loss, error, by_directions = 0.0, 0.0, np.zeros_like(directions)
    chosen, totals, residuals = np.arange(rows) < few * white.oddness[:rows], np.empty((rows, q)), np.empty((rows, q))
    for block in blocks(rows, problem.task):
        u, y, w = sample.u[block], sample.y[block], sample.w[block]
        z = directions @ u.T
        f, slopes = np.empty((count + 1, len(u))), np.empty_like(z)
        _evaluate(z, w, terms.low, terms.width, terms.splines, f, slopes, sums)
        r, part = link.compare(y, np.dot(f.T, loadings, out=totals[block]), w)
        information, weighted = link.information(y - r, terms.loadings, w), r * w[:, None]
        _pull(z, w, information, np.dot(terms.loadings, r.T), terms.low, terms.width, slopes, by_splines, mass, sums)
        if few < rows:
            _choose(z, terms.low, terms.width, block.start, seen, cutoff, chosen)
        loss, error, residuals[block] = loss + part, error + float(np.vdot(weighted, r)), r
        by_loadings += f @ weighted
        by_directions += slopes @ u
    gradients = by_splines, by_directions @ white.matrix, by_loadings
    return Sweep(rows, loss, error, *gradients, sums, mass, cutoff, chosen.nonzero()[0], totals, residuals)


@kernel
def _evaluate(
    z: Floats, w: Floats, low: Floats, width: Floats, splines: Floats, f: Floats, slopes: Floats, sums: Floats
) -> None:
    """Fill `f`, after a first row of ones, and `slopes`."""
    for i in range(len(w)):
        f[0, i] = 1.0
    for m in range(len(z)):
        c, start, scale = splines[m], low[m], 1 / width[m]
        least, most, mean, square = sums[LEAST, m], sums[MOST, m], 0.0, 0.0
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
        sums[LEAST, m], sums[MOST, m] = least, most
        sums[MEAN, m] += mean
        sums[SQUARE, m] += square


@kernel
def _pull(
    z: Floats,
    w: Floats,
    information: Floats,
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
        start, scale, known = low[m], 1 / width[m], information[m % len(information)]
        steep, noise, sloped = 0.0, 0.0, 0.0
        for i in range(len(w)):
            k, b, s = locate((z[m, i] - start) * scale, by_splines.shape[1] - 3)
            pull = w[i] * r[m, i]
            for j in range(4):
                by_splines[m, np.uintp(k + j)] += pull * b[j]
            mass[m, np.uintp(k)] -= w[i] * s[0]
            mass[m, np.uintp(k + 1)] += w[i] * (1 + s[0] - s[3])
            mass[m, np.uintp(k + 2)] += w[i] * s[3]
            steep += known[i] * slopes[m, i] ** 2
            noise += pull * r[m, i]
            sloped += pull * r[m, i] * slopes[m, i] ** 2
            slopes[m, i] *= pull
        sums[SLOPE, m] += steep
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
