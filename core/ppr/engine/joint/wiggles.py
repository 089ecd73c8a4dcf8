"""Smooth one-predictor effects: which predictors have one, and the further inputs that let a term draw it."""

from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.engine.joint.inputs import Inputs, Wiggle
from ppr.jit import kernel
from ppr.model import Curve

NODES = 25  # an effect passes through this many points: enough for the hours of a day
FEWEST_ROWS = 50  # on fewer, the noise that an effect is judged against is itself too uncertain
MOST_ROWS = 20_000  # an effect that these do not show is too slight to matter
MOST_CELLS = 400_000  # rows by predictors, which bounds the time on a wide table
EDGE = 8  # rows at each end that lie past the last node, so that a few far ones cannot turn an effect
BY_RANK, BY_VALUE, BY_DISTANCE = 0.5, 0.3, 0.2  # nodes follow the rows, the distinct values, and for the tails distance
DECAY = 3.0  # the prior variance of a wave falls with this power of its frequency
SIGNALS = np.geomspace(0.5, 1e6, 15)  # the ratios of signal to noise that are weighed, for the longest wave
PROOF = 4.0  # the log evidence that it takes to give a predictor an effect
STRONG = 0.15  # while a new term gains this share of the noise, it may be the cause, so an effect must beat it
PLAIN = 12.0  # the log evidence from which an effect need not beat a weaker new term
KEPT = 0.3  # a wave becomes an input if the data would leave this share of it unshrunk
FLATTEN = 0.7  # the power of a wave's prior that it keeps as an input; under one, since its straight part is gone
FIRST_SIZE = 0.5  # the longest wave's first relevance, beside a predictor's one; the terms soon revise it


@dataclass(frozen=True, eq=False)
class Waves:
    """For each input that could have an effect, functions of it that are uncorrelated, and have no straight part."""

    parents: Ints
    nodes: Floats  # parents by nodes; the last repeats where there are few values
    places: Floats  # parents by rows: each row's node, and how far it is towards the next
    functions: Floats  # parents by nodes by waves, of variance one
    priors: Floats  # parents by waves: their prior variances, relative to the first

    @classmethod
    def of(cls, inputs: Inputs, w: Floats) -> Waves | None:
        rows = min(len(w), MOST_ROWS, max(MOST_CELLS // len(inputs.u), 4000))
        ordered = np.sort(inputs.u[:, :rows], axis=1)
        ordered = ordered[:, (edge := min(EDGE, rows // 100)) : rows - edge]
        distinct = 1 + np.count_nonzero(ordered[:, 1:] > ordered[:, :-1], axis=1)
        parents = np.flatnonzero(inputs.preferred & (inputs.signs == 0) & (distinct > 2))
        if not len(parents) or rows < FEWEST_ROWS:
            return None
        nodes, positions = np.empty((2, len(parents), NODES))
        places = np.empty((len(parents), rows), np.float32)
        _lay_nodes(ordered[parents], distinct[parents], nodes, positions)
        _place(inputs.u[parents, :rows], nodes, places)
        gram = _moments(places, w[:rows] / w[:rows].sum(), w[:rows] / w[:rows].sum())[1]

        frequencies = np.arange(1, NODES)
        functions = np.cos(np.pi * positions[:, :, None] * frequencies) * frequencies ** (-DECAY / 2)
        straight = np.stack([np.ones_like(nodes), nodes], axis=2)
        weighted = straight.mT @ gram
        functions -= straight @ np.linalg.solve(weighted @ straight + 1e-12 * np.eye(2), weighted @ functions)
        variances, vectors = np.linalg.eigh(functions.mT @ gram @ functions)
        variances, vectors = variances[:, ::-1], vectors[:, :, ::-1]
        real = variances > 1e-9 * np.maximum(variances[:, :1], 1e-3)
        functions = functions @ vectors * (real / np.sqrt(np.abs(variances) + 1e-300))[:, None]
        return cls(parents, nodes, places, functions, priors=real * variances / (np.abs(variances[:, :1]) + 1e-300))

    @property
    def rows(self) -> int:
        return self.places.shape[1]

    def wanted(self, inputs: Inputs, pulls: Floats, rival: float) -> tuple[list[Wiggle], Floats]:
        """The wiggles that the weighted residuals call for, and their relevances.

        `rival` is what the best new term would gain for each row, in noise variances.
        """
        sums, spread = _moments(self.places, pulls, pulls * pulls)
        variances = (spread @ self.functions * self.functions).sum(axis=1)
        squared_z = (sums[:, None] @ self.functions)[:, 0] ** 2 / (variances + 1e-300)
        signal = SIGNALS[:, None, None] * self.priors
        kept = signal / (1 + signal)
        evidence = 0.5 * (kept * squared_z - np.log1p(signal)).sum(axis=2)
        best = evidence.argmax(axis=0)
        to_beat = rival * self.rows / 2
        found = evidence.max(axis=0) > max(PROOF, to_beat if rival > STRONG else min(to_beat, PLAIN))
        found &= ~np.isin(self.parents, [wiggle.parent for wiggle in inputs.wiggles])
        wiggles, sizes = [], []
        for j in found.nonzero()[0]:
            # Much of the noise is what later terms will explain, so finer waves may show by then.
            shown = kept[min(best[j] + 1, len(SIGNALS) - 1), j] > KEPT
            for wave in shown.nonzero()[0]:
                wiggles.append(Wiggle(int(self.parents[j]), _through(self.nodes[j], self.functions[j, :, wave])))
                sizes.append(self.priors[j, wave] ** FLATTEN * FIRST_SIZE)
        return wiggles, np.array(sizes)


def _through(nodes: Floats, values: Floats) -> Curve:
    """Level at both ends, so that an effect carries on past the data by its straight part alone."""
    count = nodes.argmax() + 1
    nodes, values = nodes[:count], values[:count]
    widths = np.diff(nodes)
    # Each side's chord counts by the other's width, up to the point where a wide piece would overshoot.
    slopes = np.zeros(count)
    slopes[1:-1] = (values[2:] - values[:-2]) / (widths[1:] + widths[:-1])
    return Curve(nodes, values, slopes)


def _moments(places: Floats, first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """For the broken lines that peak at each node: their sums weighted by `first`, and their products by `second`."""
    sums = np.zeros((len(places), NODES))
    products = np.zeros((len(places), NODES, NODES))
    _add_moments(places, first, second, sums, products)
    return sums, products


@kernel
def _lay_nodes(ordered: Floats, distinct: Ints, nodes: Floats, positions: Floats) -> None:
    """Nodes lie at values that occur, about evenly in a position from 0 to 1. Few values are all nodes."""
    rows, last = ordered.shape[1], nodes.shape[1] - 1
    for j in range(len(ordered)):
        values = ordered[j]
        count, seen, due, start = 0, 0, 0.0, 0
        while start < rows:
            stop = start + 1
            while stop < rows and values[stop] == values[start]:
                stop += 1
            position = BY_RANK * (start + stop) / (2 * rows) + BY_VALUE * seen / (distinct[j] - 1)
            position += BY_DISTANCE * (values[start] - values[0]) / (values[rows - 1] - values[0])
            seen += 1
            if stop == rows or (count < last and (position >= due or distinct[j] - seen <= last - count)):
                nodes[j, count], positions[j, count] = values[start], position
                count += 1
                due = position + (1 - position) / max(last + 1 - count, 1)
            start = stop
        low, high = positions[j, 0], positions[j, count - 1]
        for k in range(last, -1, -1):
            nodes[j, k] = nodes[j, min(k, count - 1)]
            positions[j, k] = (positions[j, min(k, count - 1)] - low) / (high - low)


@kernel
def _place(u: Floats, nodes: Floats, places: Floats) -> None:
    places.fill(0.0)
    for j in range(len(u)):
        for k in range(nodes.shape[1] - 1):
            if nodes[j, k + 1] > nodes[j, k]:
                node, rate = np.float32(nodes[j, k]), np.float32(1 / (nodes[j, k + 1] - nodes[j, k]))
                for i in range(u.shape[1]):
                    places[j, i] += min(max((u[j, i] - node) * rate, np.float32(0)), np.float32(1))


@kernel
def _add_moments(places: Floats, first: Floats, second: Floats, sums: Floats, products: Floats) -> None:
    for j in range(len(places)):
        for i in range(places.shape[1]):
            k = min(int(places[j, i]), sums.shape[1] - 2)
            after = k + 1
            a = places[j, i] - k
            sums[j, k] += (1 - a) * first[i]
            sums[j, after] += a * first[i]
            products[j, k, k] += (1 - a) * (1 - a) * second[i]
            products[j, k, after] += 2 * a * (1 - a) * second[i]
            products[j, after, after] += a * a * second[i]
        for k in range(sums.shape[1] - 1):
            products[j, k, k + 1] /= 2
            products[j, k + 1, k] = products[j, k, k + 1]
