"""Calling a smoother: what it is handed, and what is derived from its answer."""

from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats
from ppr.engine.backfit.kernels import pool
from ppr.engine.smoother import Smoothed, Smoother
from ppr.engine.tabulate import extend, tabulate
from ppr.model import Curve
from ppr.task import Task

MAX_POINTS = 1024  # more rows than this are pooled, so that even a quadratic smoother stays quick
BINS = 512
PROBES = 8


@dataclass(frozen=True, eq=False)
class Scatter:
    """Points as a smoother gets them: sorted, with z standardised and weights of mean one."""

    z: Floats
    y: Floats
    w: Floats
    centre: float  # the projection is centre + scale * z
    scale: float

    @classmethod
    def of(cls, z: Floats, y: Floats, w: Floats) -> Scatter:
        """From rows in any order, whose weights have mean one."""
        if len(z) > MAX_POINTS:
            sums = np.zeros((3, BINS))
            pool(z, y, w, sums)
            z, y, w = sums[0] / sums[2], sums[1] / sums[2], sums[2] * (BINS / len(z))
            # Rounding in the sums must not break ties.
            step = 2.0 ** (np.frexp(np.abs(z).max())[1] - 32)
            z = np.rint(z / step) * step
        order = z.argsort()
        centre = float(w @ z) / len(z)
        z, w = z[order] - centre, w[order]
        if z[-1] - z[0] <= 1e-6 * abs(centre):  # one value, but for rounding
            z[:] = 0
        scale = (float(w @ (z * z)) / len(z)) ** 0.5 or 1.0
        return cls(z / scale, y[order], w, centre, scale)

    def smooth(self, smoother: Smoother) -> Smoothed:
        if self.z[0] == self.z[-1]:
            return Smoothed(np.zeros(len(self.z)), df=1.0)
        result = smoother.smooth(self.z, self.y, self.w)
        return result if isinstance(result, Smoothed) else Smoothed(np.asarray(result, float))

    def curve(self, smoothed: Smoothed) -> Curve:
        """The smooth as a function of the projection."""
        curve = tabulate(self.z, smoothed.values) if smoothed.curve is None else extend(smoothed.curve)
        return Curve(self.centre + self.scale * curve.knots, curve.values, curve.slopes / self.scale)

    def measure_df(self, smoother: Smoother, task: Task) -> float:
        """Degrees of freedom of a smoother that reports none: how far its values follow a nudge to the data.

        A smoother is nearly diagonal in cosines, so they measure its trace with far less scatter than noise does.
        """
        n, fitted = len(self.z), self.smooth(smoother).values
        size = 0.5 * np.sqrt(self.w @ (self.y - fitted) ** 2 / n) + 1e-6 * np.abs(self.y).max() + 1e-12
        # Each nudge sums all cosines. Balanced signs cancel the cross terms between neighbouring frequencies.
        waves = np.arange(n)
        signs = np.random.default_rng(0).choice([-1, 1], n) * (-1.0) ** np.bitwise_count(
            waves & np.arange(PROBES)[:, None]
        )
        spectrum = signs * np.exp(0.5j * np.pi * waves / n) * np.where(waves, 1, np.sqrt(2))
        followed = 0.0
        for nudge in np.fft.irfft(spectrum, 2 * n, norm="ortho")[:, :n]:
            task.check()
            change = size * nudge / np.sqrt(self.w)
            moved = Scatter(self.z, self.y + change, self.w, self.centre, self.scale).smooth(smoother).values
            followed += (self.w * change) @ (moved - fitted) / size**2
        return float(np.clip(followed / PROBES, 2, n))
