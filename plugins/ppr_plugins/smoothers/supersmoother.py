"""Friedman's supersmoother: running lines whose span varies with the data."""

from dataclasses import dataclass

import numpy as np

from ppr.plugin import Floats, InputError, hookimpl, option


@dataclass(frozen=True)
class Supersmoother:
    name = "supersmoother"
    title = "Supersmoother"

    bass: float = option(0.0, "Favours the widest span: 0 not at all, 10 entirely.", minimum=0, maximum=10)
    span: float | None = option(
        None,
        "Use one fixed span: the share of the points in each window. Leave empty to let the span vary.",
        label="Fixed span",
        minimum=0.001,
        maximum=1,
    )
    spans: tuple[float, ...] = option(
        (0.05, 0.2, 0.5),
        "The narrow, middle and wide spans to choose between. These are R's; Park, Choi and Koo start from 0.02.",
        advanced=True,
    )

    def __post_init__(self) -> None:
        if len(self.spans) != 3 or not 0 < self.spans[0] < self.spans[1] < self.spans[2] <= 1:
            raise InputError("spans must be three increasing numbers, above 0 and at most 1.")

    def smooth(self, z: Floats, y: Floats, w: Floats) -> Floats:
        from ppr_plugins.smoothers.running_lines import running_line, vary_span

        # Running sums lose digits to an offset, and a window of no weight has no line.
        w = np.maximum(w, 1e-9 * w.max(), dtype=float)
        mean = w @ y / w.sum()
        z, y = np.subtract(z, z[len(z) // 2], dtype=float), y - mean
        if self.span is None:
            return mean + vary_span(z, y, w, tuple(map(float, self.spans)), self.bass)
        fitted, misses = np.empty((2, len(z)))
        running_line(z, y, w, float(self.span), fitted, misses)
        return mean + fitted


@hookimpl
def ppr_smoothers() -> list[type]:
    return [Supersmoother]
