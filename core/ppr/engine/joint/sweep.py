"""One pass over the rows: the loss, its exact gradient, and what each term's rows add up to."""

from typing import NamedTuple

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.splines import Curves, evaluate, polynomials
from ppr.engine.joint.terms import Terms
from ppr.engine.sample import SHARED_BLOCK, blocks
from ppr.jit import kernel
from ppr.threads import side_by_side

PART = 2 * SHARED_BLOCK  # rows for one thread at a time; fixed, so that the number of cores cannot change a sum


class Tally(NamedTuple):
    """Weighted sums over the rows, by term. Here f is its curve, and r and h the residual and curvature along it."""

    least: Floats  # the projection's extremes
    most: Floats
    mean: Floats  # f
    square: Floats  # f^2
    curvature: Floats  # h
    steepness: Floats  # h f'^2
    noise: Floats  # w r^2: with the weight twice, it is right whether or not weights are precisions
    sloped_noise: Floats  # w (r f')^2
    mass: Floats  # terms by pieces: the weight of the rows in each
    moments: Floats  # terms by pieces by powers: r times each power of the distance into the piece

    @classmethod
    def empty(cls, count: int, pieces: int) -> Tally:
        totals = np.zeros((8, count))
        totals[0] = np.inf
        totals[1] = -np.inf
        return cls(*totals, np.zeros((count, pieces)), np.zeros((count, pieces, 4)))  # type: ignore[call-arg]

    def plus(self, other: Tally) -> Tally:
        added = Tally._make(map(np.add, self, other, strict=True))
        return added._replace(least=np.minimum(self.least, other.least), most=np.maximum(self.most, other.most))


class Gradient(NamedTuple):
    """Downhill, of half the loss."""

    intercept: Floats
    splines: Floats
    directions: Floats  # terms by inputs, also those that a term does not hold
    coefficients: Floats


class Sweep(NamedTuple):
    terms: Terms
    intercept: Floats
    rows: int  # it covers this many of the first rows
    loss: float
    gradient: Gradient
    tally: Tally
    sums: Floats  # by row: the intercept plus the terms
    pieces: Ints  # terms by rows: the piece of each curve that each row falls in
    bends: Floats | None  # by row: its mean curvature along the terms; None if constant


class _Part(NamedTuple):
    loss: float
    intercept: Floats
    directions: Floats
    coefficients: Floats
    tally: Tally

    def plus(self, other: _Part) -> _Part:
        return _Part(
            loss=self.loss + other.loss,
            intercept=self.intercept + other.intercept,
            directions=self.directions + other.directions,
            coefficients=self.coefficients + other.coefficients,
            tally=self.tally.plus(other.tally),
        )


def sweep(problem: Problem, terms: Terms, intercept: Floats, rows: int) -> Sweep:
    loss, bases = problem.loss, terms.bases
    count, size = terms.splines.shape
    cubics = polynomials(bases.table, terms.splines)
    directions = terms.directions.astype(np.float32)
    sums = np.empty((rows, loss.q))
    pieces = np.empty((count, rows), np.uint8)
    bends = None if loss.standardised else np.empty(rows)

    def visit(start: int) -> _Part:
        tally = Tally.empty(count, size - 1)
        total = 0.0
        by_intercept = np.zeros(loss.q)
        by_directions = np.zeros(directions.shape)
        by_coefficients = np.zeros(terms.coefficients.shape)
        for block in blocks(min(start + PART, rows), problem.task, start, size=SHARED_BLOCK):
            u, w = problem.inputs.u[:, block], problem.w[block]
            z = directions @ u
            curves = evaluate(z, bases.knots, cubics)
            pieces[:, block] = curves.piece
            np.add(np.dot(curves.values.T, terms.coefficients), intercept, out=sums[block])
            compared = loss.compare(block, sums[block])
            along: Floats = np.ones((1, len(w)))
            if bends is not None and compared.curvatures is not None:
                along = loss.along(compared.curvatures, terms.coefficients if loss.q > 1 else np.ones((1, 1)))
                bends[block] = along.mean(axis=0) if len(along) > 1 else along[0]
            residuals = compared.residuals.T
            _add_rows(z, curves, w, along, np.dot(terms.coefficients, residuals) if loss.q > 1 else residuals, tally)
            total += float(w @ compared.losses)
            by_intercept += residuals @ w
            by_directions += curves.slopes @ u.T
            if loss.q > 1:
                by_coefficients += curves.values @ (residuals * w).T
        return _Part(total, by_intercept, by_directions, by_coefficients, tally)

    whole, *others = side_by_side(visit, range(0, rows, PART), worthwhile=rows > 2 * PART)
    for part in others:
        whole = whole.plus(part)
    by_splines = whole.tally.moments.reshape(count, 1, -1) @ bases.table.reshape(count, -1, size)
    gradient = Gradient(whole.intercept, by_splines[:, 0], whole.directions, whole.coefficients)
    return Sweep(terms, intercept, rows, float(whole.loss), gradient, whole.tally, sums, pieces, bends)


@kernel
def _add_rows(z: Floats, curves: Curves, w: Floats, along: Floats, residuals: Floats, tally: Tally) -> None:
    """Add to the tally, and turn the curves' slopes into each row's pull on the projection.

    One line of `along` or of `residuals` may stand for all terms.
    """
    for m in range(len(z)):
        h, r = along[m % len(along)], residuals[m % len(residuals)]
        f, slopes = curves.values[m], curves.slopes[m]
        mean = square = curvature = steepness = noise = sloped_noise = 0.0
        for i in range(len(w)):
            pull = w[i] * r[i]
            mean += w[i] * f[i]
            square += w[i] * f[i] ** 2
            curvature += w[i] * h[i]
            steepness += w[i] * h[i] * slopes[i] ** 2
            noise += pull**2
            sloped_noise += (pull * slopes[i]) ** 2
            slopes[i] *= pull
        tally.mean[m] += mean
        tally.square[m] += square
        tally.curvature[m] += curvature
        tally.steepness[m] += steepness
        tally.noise[m] += noise
        tally.sloped_noise[m] += sloped_noise

        least, most = tally.least[m], tally.most[m]
        piece, distance, mass, moments = curves.piece[m], curves.distance[m], tally.mass[m], tally.moments[m]
        for i in range(len(w)):
            least = z[m, i] if z[m, i] < least else least
            most = z[m, i] if z[m, i] > most else most
            k, pull = piece[i], w[i] * r[i]
            mass[k] += w[i]
            for power in range(4):
                moments[k, power] += pull
                pull *= distance[i]
        tally.least[m], tally.most[m] = least, most
