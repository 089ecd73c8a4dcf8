"""Coordinates in which the predictors are uncorrelated, so that collinear tables are as easy as any."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ppr.arrays import Floats
from ppr.engine.joint.terms import unit
from ppr.engine.sample import GRID, Sample, blocks
from ppr.task import Task

NEGLIGIBLE = GRID**2  # a principal component with less variance than this is rounding error


@dataclass(frozen=True, eq=False)
class Whitening:
    matrix: Floats  # predictors by components: u @ matrix has the identity as its covariance
    v: Floats  # components by rows, in single precision, which halves the time of every pass
    cost: Floats  # a whitened direction a has squared length cost @ a**2 in the scaled predictors
    oddness: Floats  # how much more than usual each row can sway the fit, by its weight and whitened length
    turn: Floats  # a row joins a subsample of more than this many rows: an odd one early
    relevance: Floats  # each predictor's share of a direction, before the rows are seen; their mean is one

    @cached_property
    def loadings(self) -> Floats:
        """Predictors by components: their covariances."""
        return self.matrix / self.cost / self.relevance[:, None]

    @cached_property
    def axes(self) -> Floats:
        """Each predictor as a whitened direction of length one."""
        return unit(self.loadings)

    @cached_property
    def rotation(self) -> Floats:
        """Predictors by components: the principal axes."""
        return self.matrix / np.sqrt(self.cost * self.relevance[:, None])

    def under(self, relevance: Floats, task: Task) -> tuple["Whitening", Floats]:
        """The same space on the axes that keep `cost` diagonal, and the rotation of directions onto them."""
        root = np.sqrt(relevance)[:, None]
        axes, sizes, turn = np.linalg.svd(root * self.loadings, full_matrices=False)
        v, single = np.empty_like(self.v), turn.astype(np.float32)
        for block in blocks(v.shape[1], task):
            v[:, block] = single @ self.v[:, block]
        return replace(self, matrix=root * axes / sizes, v=v, cost=sizes**-2, relevance=relevance), turn.T


def whiten(sample: Sample, task: Task) -> Whitening:
    u, w = sample.u, sample.w
    variances, axes = _components(u, w, task)
    keep = variances > NEGLIGIBLE
    matrix = axes[:, keep] / np.sqrt(variances[keep])
    v = np.empty((matrix.shape[1], len(u)), np.float32)
    for block in blocks(len(u), task):
        v[:, block] = (u[block] @ matrix).T
    oddness = np.maximum(np.maximum(np.einsum("ij,ij->j", v, v) / max(len(v), 1), 1) * w, 1)
    return Whitening(matrix, v, 1 / variances[keep], oddness, np.arange(len(u)) / oddness, np.ones(len(matrix)))


def _components(u: Floats, w: Floats, task: Task) -> tuple[Floats, Floats]:
    """Principal variances, and axes as columns, from whichever side of the table is the shorter."""
    if len(u) < u.shape[1]:
        _, sizes, axes = np.linalg.svd(u * np.sqrt(w[:, None] / len(u)), full_matrices=False)
        return sizes**2, axes.T
    covariance = np.zeros((u.shape[1], u.shape[1]))
    for block in blocks(len(u), task):
        rows = u[block] * np.sqrt(w[block, None] / len(u))
        covariance += rows.T @ rows
    return np.linalg.eigh(covariance)
