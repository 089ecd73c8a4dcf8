"""The scale on which a model's effects add up, and how an effect on that scale is written."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ppr.arrays import Floats
from ppr.data import Number
from ppr.family import LINKS
from ppr.figures import Kind, show
from ppr.pipeline import Trained
from ppr.plugin.registry import Registry

TIMES = "\N{MULTIPLICATION SIGN}"
UNITS = {"date": "days", "time": "seconds", "duration": "seconds"}
DOUBLE = np.log(2)  # past a doubling, a percentage says less than the factor


@dataclass(frozen=True)
class Scale:
    """Effects are amounts in the target's units, points of probability, or factors, whose logarithms add up."""

    kind: Literal["amount", "points", "factor"]
    unit: str = ""  # of a target that is a date, a time or a duration

    @classmethod
    def of(cls, trained: Trained, registry: Registry, output: int) -> Scale:
        target = trained.encoder.targets[0 if trained.classes else output]
        if not isinstance(target, Number):
            return cls("points")
        # A learner that was not told the family may predict zero, which has no logarithm.
        told = trained.path is not None or getattr(
            registry.get("learner", trained.recipe.learner), "takes_family", False
        )
        multiplies = target.transform == "log" or (told and trained.link == "log")
        return cls("factor" if multiplies else "amount", UNITS.get(target.type, ""))

    @property
    def axis(self) -> Kind:
        """What an axis of `shown` effects measures."""
        return "factor" if self.kind == "factor" else "number"

    def place(self, predictions: Floats) -> Floats:
        """Predictions in the target's own units, put on this scale."""
        return LINKS["log"].apply(predictions) if self.kind == "factor" else predictions

    def restore(self, values: Floats) -> Floats:
        return LINKS["log"].mean(values) if self.kind == "factor" else values

    def shown(self, effects: Floats) -> Floats:
        """The numbers that a reader sees."""
        return 100 * effects if self.kind == "points" else self.restore(effects)

    def write(self, effect: float, digits: int = 3) -> str:
        return self.write_shown(float(self.shown(np.array(effect))), digits)

    def write_shown(self, number: float, digits: int = 3) -> str:
        if self.kind == "factor":
            close = abs(number - 1) < 0.005 and number != 1  # two decimals would show no effect at all
            return TIMES + (f"{number:.3f}" if close else f"{number:.2f}" if 0.1 <= number < 10 else rough(number, 3))
        signed = _signed(number, digits)
        return f"{signed} points" if self.kind == "points" else self.with_unit(signed)

    def in_words(self, effect: float) -> str:
        """Roughly, for a sentence."""
        if self.kind != "factor":
            return self.write(effect, 2)
        if effect > DOUBLE:
            return TIMES + rough(float(self.restore(np.array(effect))))
        return f"{_signed(100 * np.expm1(effect), 2)}% ({self.write(effect)})"

    def write_prediction(self, value: float) -> str:
        """A prediction in the target's own units."""
        return f"{rough(100 * value, 3)}%" if self.kind == "points" else self.with_unit(amount(value))

    def with_unit(self, number: str) -> str:
        return f"{number} {self.unit}".rstrip()


def _signed(value: float, digits: int) -> str:
    return f"+{rough(value, digits)}" if value >= 0 else rough(value, digits)


def rough(value: float, digits: int = 2) -> str:
    """With only so many significant digits: 23,000 or 0.041."""
    return amount(float(f"{value:.{digits}g}"))


def amount(value: float) -> str:
    """As `show` writes it, but never taken for a year."""
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e4 else show(value)
