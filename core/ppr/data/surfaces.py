"""The five test surfaces on the unit square of Hwang, Lay, Maechler, Martin and Schimert (1994)."""

from collections.abc import Callable

import numpy as np

from ppr.arrays import Floats


def simple(x1: Floats, x2: Floats) -> Floats:
    return 10.391 * ((x1 - 0.4) * (x2 - 0.6) + 0.36)


def radial(x1: Floats, x2: Floats) -> Floats:
    r2 = (x1 - 0.5) ** 2 + (x2 - 0.5) ** 2
    return 24.234 * r2 * (0.75 - r2)


def harmonic(x1: Floats, x2: Floats) -> Floats:
    u, v = x1 - 0.5, x2 - 0.5
    return 42.659 * (0.1 + u * (0.05 + u**4 - 10 * u**2 * v**2 + 5 * v**4))


def additive(x1: Floats, x2: Floats) -> Floats:
    first = 1.5 * (1 - x1) + np.exp(2 * x1 - 1) * np.sin(3 * np.pi * (x1 - 0.6) ** 2)
    return 1.3356 * (first + np.exp(3 * (x2 - 0.5)) * np.sin(4 * np.pi * (x2 - 0.9) ** 2))


def complicated(x1: Floats, x2: Floats) -> Floats:
    return 1.9 * (1.35 + np.exp(x1 - x2) * np.sin(13 * (x1 - 0.6) ** 2) * np.sin(7 * x2))


SURFACES: dict[str, Callable[[Floats, Floats], Floats]] = {
    surface.__name__: surface for surface in (simple, radial, harmonic, additive, complicated)
}
