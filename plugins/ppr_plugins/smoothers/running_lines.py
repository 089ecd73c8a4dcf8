"""The supersmoother's loops, after Friedman (1984), A variable span smoother."""

import numpy as np

from ppr.plugin import Floats, kernel


@kernel
def running_line(z: Floats, y: Floats, w: Floats, span: float, fitted: Floats, misses: Floats) -> None:
    """Fit a line to the window around each point. `misses` gets the absolute leave-one-out residuals."""
    n = len(z)
    half = max(2, int(0.5 * span * n + 0.5))
    size = min(2 * half + 1, n)
    spread = z[3 * n // 4] - z[n // 4]
    flat = (1e-3 * (spread if spread > 0 else z[n - 1] - z[0])) ** 2  # a window narrower than this has no slope
    start, stop = 0, 0
    total, sum_z, sum_y, sum_zz, sum_zy = 0.0, 0.0, 0.0, 0.0, 0.0
    for i in range(n):
        first = max(0, min(i - half, n - size))
        while stop < first + size or start < first:
            if stop < first + size:
                k, weight, stop = stop, w[stop], stop + 1
            else:
                k, weight, start = start, -w[start], start + 1
            total += weight
            sum_z += weight * z[k]
            sum_y += weight * y[k]
            sum_zz += weight * z[k] * z[k]
            sum_zy += weight * z[k] * y[k]
        offset, variance = z[i] - sum_z / total, sum_zz - sum_z * sum_z / total
        per_variance = 1 / variance if variance > flat * total / size else 0.0
        fitted[i] = sum_y / total + offset * (sum_zy - sum_z * sum_y / total) * per_variance
        misses[i] = abs(y[i] - fitted[i]) / max(1 - w[i] * (1 / total + offset * offset * per_variance), 1e-6)

    start = 0
    while start < n:  # tied points share one value
        stop, total, sum_y = start, 0.0, 0.0
        while stop < n and z[stop] == z[start]:
            total += w[stop]
            sum_y += w[stop] * fitted[stop]
            stop += 1
        for i in range(start, stop):
            fitted[i] = sum_y / total
        start = stop


def vary_span(z: Floats, y: Floats, w: Floats, spans: tuple[float, ...], bass: float) -> Floats:
    """Blend three running lines, at each point towards the one that predicts its neighbours best."""
    small, middle, large = spans
    fits, errors = np.empty((2, 3, len(z)))
    misses, unused, wanted, result = np.empty((4, len(z)))
    for span, fit, error in zip(spans, fits, errors, strict=True):
        running_line(z, y, w, span, fit, misses)
        running_line(z, misses, w, middle, error, unused)
    best = np.array(spans)[errors.argmin(axis=0)]
    if bass > 0:
        least = errors.min(axis=0)
        ratio = np.divide(least, errors[2], out=np.ones(len(z)), where=least > 0)
        best += (large - best) * ratio ** (10 - bass) * (least > 0)
    running_line(z, best, w, middle, wanted, unused)
    away = np.interp(wanted, spans, (-1, 0, 1))
    blend = fits[1] + np.abs(away) * (np.where(away < 0, fits[0], fits[2]) - fits[1])
    running_line(z, blend, w, small, result, unused)
    return result
