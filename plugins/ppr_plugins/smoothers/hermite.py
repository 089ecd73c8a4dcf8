"""Hermite functions of a fixed order (Hwang et al., 1994), or of orders chosen by F-test (Park, Choi and Koo)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ppr.plugin import Floats, Smoothed, hookimpl, option

SCALES = (0.29, 0.6, 1.0)  # the first is the papers': the spread of a projection of uniform 0..1 predictors
BASIS_SCALE = 0.6
MAX_ORDER = 15
SCALE_HELP = (
    "The standard deviation given to each projection. Small scales act like polynomials; large ones put the detail "
    "in the middle and level off at the ends. Leave empty to choose for each term."
)


@dataclass(frozen=True)
class Hermite:
    name = "hermite"
    title = "Hermite functions"

    order: int = option(7, "The highest order of Hermite function; higher bends more.", minimum=1, maximum=MAX_ORDER)
    scale: float | None = option(None, SCALE_HELP, minimum=0.1, maximum=3, advanced=True)

    def smooth(self, z: Floats, y: Floats, w: Floats) -> Smoothed:
        return _fit(z, y, w, self.order, self.scale, level=1.0)

    def basis(self, z: Floats) -> Floats:
        return _functions(z, self.order, self.scale or BASIS_SCALE).T

    def penalty(self, size: int) -> Floats:
        """A function of order r has a squared frequency near 2r + 1, so its roughness is near the square of that."""
        return np.diag(np.concatenate([[0], (2.0 * np.arange(size - 1) + 1) ** 2]))


@dataclass(frozen=True)
class HermiteAuto:
    name = "hermite_auto"
    title = "Hermite functions, automatic order"

    max_order: int = option(
        9, "The order from which elimination starts.", label="Highest order", minimum=1, maximum=MAX_ORDER
    )
    level: float = option(
        0.05, "An order stays only if its F-test has a p-value under this level.", minimum=1e-6, maximum=1
    )
    scale: float | None = option(None, SCALE_HELP, minimum=0.1, maximum=3, advanced=True)

    def smooth(self, z: Floats, y: Floats, w: Floats) -> Smoothed:
        return _fit(z, y, w, self.max_order, self.scale, self.level)


def _functions(z: Floats, order: int, scale: float) -> Floats:
    """A constant, which the model's intercept absorbs, and then orders 0 to `order`, one to a row."""
    from ppr_plugins.smoothers.hermite_fit import fill_functions

    functions = np.empty((order + 2, len(z)))
    fill_functions(np.array(z, float), float(scale), functions)
    return functions


def _fit(z: Floats, y: Floats, w: Floats, order: int, scale: float | None, level: float) -> Smoothed:
    """The least-squares fit on the significant orders, at the scale that generalised cross-validation prefers."""
    from ppr_plugins.smoothers.hermite_fit import eliminate

    n, mean, fits = int(np.count_nonzero(w)), w @ y / w.sum(), []
    for tried in SCALES if scale is None else (scale,):
        variables = np.concatenate([_functions(z, order, tried), [y - mean]])
        coefficients = np.zeros(order + 2)
        error = eliminate((variables * w) @ variables.T, n, _critical_values(n, level), coefficients)
        score = error / max(n - int(np.count_nonzero(coefficients[1:])) - 1, 1) ** 2
        fits.append((score, tried, coefficients, variables[:-1]))
    _, scale, coefficients, functions = min(fits, key=lambda fit: fit[:2])
    orders = coefficients[1:].nonzero()[0].tolist()
    note = f"orders {', '.join(map(str, orders)) or 'none'} at scale {scale:g}"
    return Smoothed(mean + coefficients @ functions, df=len(orders) + 1.0, note=note)


@lru_cache(maxsize=64)
def _critical_values(n: int, level: float) -> Floats:
    """The F statistic that an order must reach, by the number of functions in the model."""
    sizes = np.arange(MAX_ORDER + 3)
    if level >= 1:
        return np.zeros(len(sizes))
    from scipy.special import fdtri

    return fdtri(1, np.maximum(n - sizes, 1), 1 - level)


@hookimpl
def ppr_smoothers() -> list[type]:
    return [Hermite, HermiteAuto]
