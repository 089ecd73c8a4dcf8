"""Directions from which to start a new term."""

import numpy as np

from ppr.arrays import Floats
from ppr.engine.backfit.rows import Rows, second_moments
from ppr.task import Task

HESSIAN_COLUMNS = 500  # principal Hessian directions cost the cube of the number of columns


def start_directions(rows: Rows, residual: Floats, count: int, rng: np.random.Generator, task: Task) -> Floats:
    """Up to `count` different unit directions: where one residual column slopes, where it bends, and at random."""
    u, weighted = rows.u, rows.w * residual
    n, p = u.shape
    gradient, variances = weighted @ u / n, rows.covariance.diagonal()
    bend = np.einsum("i,ij,ij->j", weighted, u, u) / n / variances
    axes = np.eye(p)[np.argsort(-(gradient**2) / variances - bend**2 / 2)[:count]]
    if rows.axes_only:
        return axes
    bends = np.empty((0, p))
    if p <= HESSIAN_COLUMNS:
        curvatures, vectors = np.linalg.eigh(rows.whiten @ second_moments(u, weighted, task) @ rows.whiten)
        bends = (rows.whiten @ vectors[:, np.argsort(-np.abs(curvatures))[:2]]).T
    random = rng.standard_normal((4 * count, p)) / np.sqrt(variances)
    candidates = np.vstack([rows.inverse @ gradient, bends[:1], axes[:1], bends[1:], axes[1:2], gradient, random])
    candidates = candidates[np.abs(candidates).max(axis=1) > 0]
    candidates /= np.linalg.norm(candidates, axis=1, keepdims=True)

    products = candidates @ rows.covariance @ candidates.T
    alike = products**2 > 0.97 * np.outer(products.diagonal(), products.diagonal())
    kept: list[int] = []
    for k in range(len(candidates)):
        if len(kept) < count and not alike[k, kept].any():
            kept.append(k)
    return candidates[kept]


def leading_response(rows: Rows, residual: Floats) -> Floats:
    """The combination of responses to start on: the one with most left to explain."""
    return np.linalg.eigh((residual.T * rows.w) @ residual)[1][:, -1]
