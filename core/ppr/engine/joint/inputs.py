"""The columns that directions are made of, and axes on which any set of them is uncorrelated."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ppr.arrays import Bools, Floats, Ints
from ppr.engine.sample import GRID, MANY_CELLS, Sample, blocks
from ppr.model import Curve
from ppr.task import Task
from ppr.threads import side_by_side

NEGLIGIBLE = GRID**2  # a principal component with less variance than this is rounding error
NEIGHBOURLY = 0.95  # the correlation between neighbouring channels of a spectrum is nearly always higher
CHANNELS = 15  # fewer such columns in a row are measurements of one thing, and can be thinned


class Wiggle(NamedTuple):
    """An input that is a smooth function of another, and has no straight part."""

    parent: int
    curve: Curve


class Axes(NamedTuple):
    """Directions through some of the inputs, whose projections are uncorrelated and have variance one.

    The ridge penalty is diagonal on them too: at coordinates a it is cost @ a**2.
    """

    held: Bools  # the inputs that take part
    matrix: Floats  # axes by inputs: a direction is its coordinates @ matrix
    dual: Floats  # axes by inputs: its coordinates are dual @ direction
    cost: Floats


@dataclass(frozen=True, eq=False)
class Inputs:
    """Those of the sample, and then any wiggles. The arrays have an item for each input, but for `w`."""

    u: Floats  # inputs by rows, in single precision, which halves the time of every pass
    w: Floats  # the sample's weights
    covariance: Floats
    groups: Ints  # inputs of one group join and leave a term together
    blocks: Ints  # as in Sample
    signs: Ints
    preferred: Bools  # those that a new term starts with
    twins: Ints  # the input that is the same feature on its other scale, or -1
    relevance: Floats  # how large a loading each is expected to have, as a variance
    first_relevance: Floats  # before the terms had their say
    wiggles: tuple[Wiggle, ...] = ()

    @classmethod
    def of(cls, sample: Sample, task: Task) -> Inputs:
        u = np.ascontiguousarray(sample.u.T)
        is_scale = sample.units.columns >= len(sample.units.scaling.centre)
        has_scale = np.isin(sample.units.features, sample.units.features[is_scale])
        twins = np.full(len(u), -1)
        twins[is_scale] = np.flatnonzero(has_scale & ~is_scale)
        twins[twins[is_scale]] = np.flatnonzero(is_scale)
        return cls(
            u=u,
            w=sample.w,
            covariance=_covariance(u, u, sample.w, task),
            groups=np.unique(sample.blocks, return_inverse=True)[1],
            blocks=sample.blocks,
            signs=sample.signs,
            preferred=sample.preferred,
            twins=twins,
            relevance=np.ones(len(u)),
            first_relevance=np.ones(len(u)),
        )

    @property
    def start_axes(self) -> Axes:
        return self.axes(self.preferred & ~self.is_wiggle)

    @property
    def is_wiggle(self) -> Bools:
        return np.arange(len(self.u)) >= len(self.u) - len(self.wiggles)

    @property
    def has_factors(self) -> bool:
        return bool(np.bincount(self.groups[self.preferred]).max() > 1)

    @property
    def in_spectrum(self) -> Bools:
        """The inputs of long runs of nearly equal neighbours. Any one of them can be spared, but a few would be a
        poor stand-in for all: noisier, and with huge loadings that cancel."""
        at = np.flatnonzero(self.preferred & ~self.is_wiggle)
        at = at[np.argsort(self.blocks[at], kind="stable")]
        deviations = np.sqrt(self.covariance.diagonal()[at])
        alike = self.covariance[at[1:], at[:-1]] > NEIGHBOURLY * deviations[1:] * deviations[:-1]
        runs = np.append(0, np.cumsum(~alike))
        return np.isin(np.arange(len(self.u)), at[np.bincount(runs)[runs] >= CHANNELS])

    def axes(self, held: Bools) -> Axes:
        """Terms that hold the same inputs get the same object, and so share their steps on a wide table."""
        if (key := held.tobytes()) not in self._found:
            self._found[key] = self._find_axes(held)
        return self._found[key]

    @cached_property
    def _found(self) -> dict[bytes, Axes]:
        return {}

    def with_wiggles(self, wiggles: list[Wiggle], sizes: Floats, task: Task) -> Inputs:
        """With these as further inputs, a group for each parent. `sizes` are their relevances."""
        w = self.w
        parents = np.array([wiggle.parent for wiggle in wiggles])
        u = np.concatenate((self.u, np.empty((len(wiggles), len(w)), np.float32)))
        columns = u[len(self.u) :]

        def fill(block: slice) -> Floats:
            task.check()
            columns[:, block] = [wiggle.curve(self.u[wiggle.parent, block].astype(float)) for wiggle in wiggles]
            return columns[:, block] @ w[block]

        means = np.sum(side_by_side(fill, blocks(len(w), task), u.size >= MANY_CELLS), axis=0) / w.sum()
        columns -= means[:, None].astype(np.float32)
        centred = [
            Wiggle(wiggle.parent, replace(wiggle.curve, values=wiggle.curve.values - mean))
            for wiggle, mean in zip(wiggles, means, strict=True)
        ]
        new = _covariance(columns, u, w, task)
        return replace(
            self,
            u=u,
            covariance=np.block([[self.covariance, new[:, : len(self.u)].T], [new]]),
            groups=np.append(self.groups, self.groups.max() + 1 + np.unique(parents, return_inverse=True)[1]),
            blocks=np.append(self.blocks, self.blocks[parents]),
            signs=np.append(self.signs, 0 * parents),
            preferred=np.append(self.preferred, np.ones(len(parents), bool)),
            twins=np.append(self.twins, np.full(len(parents), -1)),
            relevance=np.append(self.relevance, sizes),
            first_relevance=np.append(self.first_relevance, sizes),
            wiggles=(*self.wiggles, *centred),
        )

    def _find_axes(self, held: Bools) -> Axes:
        at = held.nonzero()[0]
        root = np.sqrt(self.relevance[at])
        if len(at) > len(self.w):  # from the shorter side of the table
            vectors, sizes, _ = np.linalg.svd(
                root[:, None] * self.u[at] * np.sqrt(self.w / len(self.w)), full_matrices=False
            )
            variances, vectors = sizes[::-1] ** 2, vectors[:, ::-1]
        else:
            variances, vectors = np.linalg.eigh(root[:, None] * self.covariance[at[:, None], at] * root)
        keep = variances > max(NEGLIGIBLE * root.max() ** 2, 1e-14 * variances[-1])
        keep[-1] = True
        variances, vectors = np.maximum(variances[keep], NEGLIGIBLE), vectors.T[keep]
        deviations = np.sqrt(variances)[:, None]
        matrix, dual = np.zeros((2, len(variances), len(held)))
        matrix[:, at] = vectors * root / deviations
        dual[:, at] = vectors / root * deviations
        return Axes(held, matrix, dual, cost=1 / variances)


def _covariance(some: Floats, u: Floats, w: Floats, task: Task) -> Floats:
    """Between `some` and `u`. It is about zero, not the mean, and in double precision, which collinear tables need."""

    def part(block: slice) -> Floats:
        task.check()
        root = np.sqrt(w[block] / len(w))
        weighted = u[:, block] * root
        return (weighted if some is u else some[:, block] * root) @ weighted.T

    wide = len(some) * len(u) > MANY_CELLS / 100  # the parts would take too much memory side by side
    parts = map(part, blocks(len(w), task)) if wide else side_by_side(part, blocks(len(w), task), u.size >= MANY_CELLS)
    return sum(parts, np.zeros((len(some), len(u))))


def find_oddness(inputs: Inputs, w: Floats, task: Task) -> Floats:
    """How much more than usual each row can sway the fit, by its weight and its distance from the centre."""
    if not len(inputs.u):
        return w
    matrix = inputs.start_axes.matrix.astype(np.float32)

    def part(block: slice) -> Floats:
        task.check()
        v = matrix @ inputs.u[:, block]
        return np.einsum("ij,ij->j", v, v) / len(v)

    distances = np.concatenate(side_by_side(part, blocks(len(w), task), inputs.u.size >= MANY_CELLS))
    return np.maximum(np.maximum(distances, 1) * w, 1)
