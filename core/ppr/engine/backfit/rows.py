"""The rows that a fit is working on, with what every step needs to know of them."""

from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats
from ppr.engine.sample import Sample
from ppr.task import Task

DAMPING = 1e-6  # added to the predictors' variances, so that collinear columns leave steps finite
_BLOCK_WORK = 1e9  # multiplications between two looks at the task


@dataclass(frozen=True, eq=False)
class Rows:
    u: Floats
    y: Floats
    w: Floats  # of mean one
    covariance: Floats  # of u, damped; from a sample of the rows when they are many
    whiten: Floats  # u @ whiten has unit covariance
    inverse: Floats
    direction_df: float  # one less than the number of columns, or fewer when they are collinear
    axes_only: bool  # the rows are too few to fit a direction, so each term takes a single column

    @classmethod
    def of(cls, sample: Sample, task: Task, axes_only: bool | None = None) -> Rows:
        u, w = sample.u, sample.w
        mean = w @ u / len(w)
        # A column may be rare enough to miss these rows, so its variance over all rows sets the damping.
        spread = sample.units.spread
        covariance = second_moments(u, w, task) - np.outer(mean, mean)
        covariance += np.diag(
            np.maximum(spread**2 - covariance.diagonal(), 0) * (covariance.diagonal() < spread**2 / 2)
        )
        covariance += DAMPING * np.eye(len(mean))
        variances, axes = np.linalg.eigh(covariance)
        variances = np.maximum(variances, DAMPING)
        whiten = (axes / np.sqrt(variances)) @ axes.T
        df = max(float(np.sum(1 - DAMPING / variances)) - 1, 0)
        if axes_only is None:
            axes_only = df > len(w) / 2
        if axes_only:
            df = float(np.log(len(mean)))  # about what the choice of one column is worth
        return cls(u, sample.y, w, covariance, whiten, whiten @ whiten, df, axes_only)

    def mean_square(self, residual: Floats) -> float:
        return float(np.vdot(residual * self.w[:, None], residual)) / len(self.w)


def second_moments(u: Floats, w: Floats, task: Task) -> Floats:
    """The mean of w u u', where w may be negative."""
    n, p = u.shape
    total, size = np.zeros((p, p)), int(_BLOCK_WORK / (p * p + 1)) + 1
    for start in range(0, n, size):
        task.check()
        block = u[start : start + size]
        total += (block.T * w[start : start + size]) @ block
    return total / n
