"""One pass over the rows: the error, its exact gradient, and which rows should stand in for all in the Hessian."""

from typing import NamedTuple

import numpy as np

from ppr.arrays import Bools, Floats, Ints
from ppr.engine.joint.bspline import LEAST, MOST, evaluate, polynomials, powers
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.terms import Terms
from ppr.engine.sample import blocks
from ppr.jit import kernel

PER_PIECE = 12  # rows that the Hessian takes from each piece of each curve, however sparse the piece is
SLOPE, NOISE, SLOPED_NOISE = 4, 5, 6  # rows of Sweep.sums, after those that `evaluate` fills


class Sweep(NamedTuple):
    terms: Terms
    intercept: Floats
    rows: int
    few: int
    loss: float
    error: float  # the weighted sum of squared residuals, which is the loss unless there is a softmax
    # Half the loss's downhill gradient, by parameter. Row 0 of `by_loadings` is the intercept's.
    by_splines: Floats
    by_directions: Floats
    by_loadings: Floats
    # By term: the projection's extremes, then weighted sums of f, f^2, f'^2 (by information), r^2 and (r f')^2,
    # with r the residual along the term's loadings.
    sums: Floats
    mass: Floats  # the weight of the rows in each piece
    cutoff: Ints  # for each piece, how many rows it took to find PER_PIECE
    chosen: Bools  # the rows for the Hessian
    totals: Floats  # by row: the intercept plus the terms
    residuals: Floats


class Curves(NamedTuple):
    """The terms at some rows, as `evaluate` leaves them."""

    distance: Floats
    piece: Ints
    f: Floats
    slopes: Floats


def curves_at(z: Floats, w: Floats, terms: Terms, cubics: Floats, sums: Floats) -> Curves:
    curves = Curves(np.empty_like(z), np.empty(z.shape, np.uint32), np.empty((len(z) + 1, len(w))), np.empty_like(z))
    evaluate(z, w, terms.low, terms.width, cubics, *curves, sums)
    return curves


def sweep(problem: Problem, terms: Terms, intercept: Floats, rows: int, few: int) -> Sweep:
    """Over the first `rows` rows. The Hessian gets the first `few` of them, and the unusual ones."""
    sample, white, link = problem.sample, problem.white, problem.link
    (count, size), q, cubics = terms.splines.shape, len(intercept), polynomials(terms.splines)
    moments, mass, sums = np.zeros(cubics.shape), np.zeros((count, size - 1)), np.zeros((7, count))
    sums[LEAST], sums[MOST] = np.inf, -np.inf
    seen, cutoff = np.zeros(mass.shape, int), np.zeros(mass.shape, int) + rows
    directions, loadings = terms.directions.astype(np.float32), np.concatenate((intercept[None], terms.loadings))
    loss, error, by_directions, by_loadings = 0.0, 0.0, np.zeros(directions.shape), np.zeros(loadings.shape)
    chosen, totals, residuals = white.turn[:rows] < few, np.empty((rows, q)), np.empty((rows, q))
    for block in blocks(rows, problem.task):
        v, y, w = white.v[:, block], sample.y[block], sample.w[block]
        distance, piece, f, slopes = curves_at(directions @ v, w, terms, cubics, sums)
        r, part = link.compare(y, np.dot(f.T, loadings, out=totals[block]), w)
        information, weighted = link.information(y, r, terms.loadings, w), r * w[:, None]
        _pull(distance, piece, slopes, w, information, np.dot(terms.loadings, r.T), moments, mass, sums)
        if few < rows:
            _choose(piece, block.start, seen, cutoff, chosen)
        loss, error, residuals[block] = loss + part, error + float(np.vdot(weighted, r)), r
        by_loadings += f @ weighted
        by_directions += slopes @ v.T
    gradients = moments.reshape(count, -1) @ powers(size).reshape(-1, size), by_directions, by_loadings
    return Sweep(terms, intercept, rows, few, loss, error, *gradients, sums, mass, cutoff, chosen, totals, residuals)


@kernel
def _pull(
    distance: Floats,
    piece: Ints,
    slopes: Floats,
    w: Floats,
    information: Floats,
    r: Floats,
    moments: Floats,
    mass: Floats,
    sums: Floats,
) -> None:
    """Add up the residuals' moments in each piece, and turn `slopes` into each row's pull on the projection."""
    for m in range(len(r)):
        known, steep, noise, sloped = information[m % len(information)], 0.0, 0.0, 0.0
        for i in range(len(w)):
            pull = w[i] * r[m, i]
            steep += known[i] * slopes[m, i] ** 2
            noise += pull * r[m, i]
            sloped += pull * r[m, i] * slopes[m, i] ** 2
            slopes[m, i] *= pull
        for i in range(len(w)):
            k, a, pull = piece[m, i], distance[m, i], w[i] * r[m, i]
            mass[m, k] += w[i]
            for power in range(4):
                moments[m, k, power] += pull
                pull *= a
        sums[SLOPE, m] += steep
        sums[NOISE, m] += noise
        sums[SLOPED_NOISE, m] += sloped


@kernel
def _choose(piece: Ints, offset: int, seen: Ints, cutoff: Ints, chosen: Bools) -> None:
    for m in range(len(piece)):
        for i in range(piece.shape[1]):
            k = piece[m, i]
            if seen[m, k] < PER_PIECE:
                seen[m, k] += 1
                chosen[offset + i] = True
                if seen[m, k] == PER_PIECE:
                    cutoff[m, k] = offset + i + 1
