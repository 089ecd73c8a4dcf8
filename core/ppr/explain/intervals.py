"""Prediction intervals from the errors a model made on rows it had not seen."""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from ppr.arrays import Bools, Floats, Ints
from ppr.data import as_numbers
from ppr.errors import InputError
from ppr.explain.horizon import few_periods_allowance, with_trend
from ppr.explain.reach import Reach, Rules
from ppr.pipeline import HeldOut, Trained
from ppr.plugin.registry import Registry

SEARCH_POWER = 0.65  # the median of what real and simulated tables need
LEAST_SPARE = 0.3  # of the rows; the allowance stops growing here, at 2.2 times
OWN_ROWS = 100  # so many held-out rows of one kind can set their own interval
WORSE = 1.3  # rows with a gap are kept out of the others' interval if their errors are this many times as large
SLIGHT = 0.005  # not knowing a predictor is ignored if it adds less than this share to the squared error


@dataclass(frozen=True, eq=False)
class _Blind:
    """What happens to the held-out sample when one predictor is not known."""

    reaches: tuple[Reach, ...]  # by response
    shifts: Floats  # of the predictions: rows by responses
    matters: bool


@dataclass(frozen=True, eq=False)
class Intervals:
    level: float
    trained: Trained
    registry: Registry
    reaches: tuple[Reach, ...]  # by response, for a row whose predictors are all known
    sample: HeldOut | None  # of the held-out rows, with their predictors
    _blinds: dict[tuple[int, bytes], _Blind] = field(default_factory=dict)

    def around(self, outputs: Floats, frame: pl.DataFrame, x: Floats) -> tuple[Floats, Floats]:
        """The lower and upper ends on the model's scale, for the rows of `frame`, which are encoded as `x`.

        `outputs` and the ends are rows by responses, for each row's own exposure.
        """
        exposure = self.trained.encoder.exposures(frame)
        unit = np.where(exposure > 0, exposure, 1.0)
        blinds = self._blinds_for(self.trained.encoder.unknown(frame), x)
        lead = self._lead(frame)
        low, high = outputs.copy(), outputs.copy()
        for k, reach in enumerate(self.reaches):
            below, above = reach(outputs[:, k], unit, lead)
            if blinds:
                for rows, blind, factor in self._widened(blinds, k):
                    ends = blind.reaches[k](outputs[rows, k], unit[rows], lead[rows])
                    below[rows], above[rows] = factor * np.array(ends)
            low[:, k] += below
            high[:, k] += above
        low, high = (self.trained.possible(end / unit[:, None]) * exposure[:, None] for end in (low, high))
        return low, high

    def _lead(self, frame: pl.DataFrame) -> Floats:
        """How long after the training rows each row comes; NaN if that is not known."""
        held_out, name = self.trained.held_out, self.trained.recipe.roles.time
        frame = self.trained.encoder.with_derived(frame)
        if held_out is None or held_out.last_time is None or name is None or name not in frame.columns:
            return np.full(frame.height, np.nan)
        return as_numbers(frame[name]) - held_out.last_time

    def _blinds_for(self, unknown: Bools, x: Floats) -> list[tuple[Bools, _Blind]]:
        """For each way in which a predictor that matters is filled in: the rows concerned, and the effect."""
        sample, encoder = self.sample, self.trained.encoder
        if sample is None or sample.x is None:
            return []
        found = []
        for j in np.flatnonzero(unknown.any(axis=0)).tolist():
            columns = np.flatnonzero([feature.column == encoder.predictors[j].name for feature in encoder.features])
            left = unknown[:, j].copy()
            while left.any():  # a gap and an unseen level are filled in differently
                filling = x[left.argmax(), columns]
                rows = left & (x[:, columns] == filling).all(axis=1)
                left &= ~rows
                key = j, filling.tobytes()
                if key not in self._blinds:
                    self._blinds[key] = self._blind(sample, columns, filling)
                found.append((rows, self._blinds[key]))
        return [(rows, blind) for rows, blind in found if blind.matters]

    def _blind(self, sample: HeldOut, columns: Ints, filling: Floats) -> _Blind:
        """Hide the predictor from held-out rows, and measure their errors again."""
        trained = self.trained
        assert sample.x is not None
        hidden = sample.x.copy()
        hidden[:, columns] = filling
        shifts = trained.outputs_at(hidden, self.registry) - trained.outputs_at(sample.x, self.registry)
        moved = replace(sample, outputs=trained.bounded(sample.outputs + shifts))
        # A gap may mean something, such as "has no garage". Rows that really had one know that best.
        real = np.flatnonzero((sample.x[:, columns] == filling).all(axis=1))
        marked = any(trained.encoder.features[j].kind == "missing" for j in columns[filling != 0])
        if marked and len(real) >= OWN_ROWS:
            moved = sample.take(real)
        matters = (shifts**2).mean(axis=0) > SLIGHT * ((sample.y - sample.outputs) ** 2).mean(axis=0)
        return _Blind(_reaches(moved, _rules(trained, self.level)), shifts, bool(matters.any()))

    def _widened(self, blinds: list[tuple[Bools, _Blind]], k: int) -> list[tuple[Ints, _Blind, Floats]]:
        """A row takes the interval of its most harmful unknown, widened by what its others add to the squared error."""
        sample = self.sample
        assert sample is not None
        errors = sample.y[:, k] - sample.outputs[:, k]
        shifts = np.column_stack([blind.shifts[:, k] for _, blind in blinds])
        together, with_errors = shifts.T @ shifts, errors @ shifts
        alone = errors @ errors - 2 * with_errors + together.diagonal()
        unknown = np.column_stack([rows for rows, _ in blinds])
        rows = np.flatnonzero(unknown.any(axis=1))
        unknown = unknown[rows].astype(float)
        total = errors @ errors - 2 * unknown @ with_errors + ((unknown @ together) * unknown).sum(axis=1)
        worst = np.where(unknown > 0, alone, -np.inf).argmax(axis=1)
        factor = np.sqrt(np.maximum(total / np.maximum(alone[worst], 1e-300), 1.0))
        return [(rows[worst == j], blinds[j][1], factor[worst == j]) for j in np.unique(worst)]


def find_intervals(
    trained: Trained, level: float, registry: Registry, held_out: HeldOut | None = None
) -> Intervals | None:
    """From the model's own held-out errors, or from these. None for classes, or if errors are too few for the level."""
    if not 0 < level < 1:
        raise InputError(f"The interval's level must lie between 0 and 1, such as 0.9, not {level:g}.")
    own, rules = trained.held_out, _rules(trained, level)
    if own is not None and any(trend.slopes for trend in trained.trends):
        own = with_trend(own)
    if held_out is not None:
        rules = [replace(each, allowance=1.0) for each in rules]
    elif own is not None:
        held_out = _without_costly_gaps(own, trained)
    if trained.classes or held_out is None or (len(held_out.w) + 1) * (1 - level) < 1 - 1e-9:
        return None
    return Intervals(level, trained, registry, _reaches(held_out, rules), own and own.sample())


def search_allowance(trained: Trained) -> float:
    """How much larger errors on new rows are than the model's own held-out errors.

    The joint solver leaves each row out by a local approximation, which cannot undo that row's part in the search
    for directions. The shortfall grows with the degrees of freedom for each row.
    """
    path, roles = trained.path, trained.recipe.roles
    if path is None or path.solver != "joint" or roles.group is not None or roles.time is not None:
        return 1.0  # these errors come from real refits
    return max(1 - path.chosen.df / trained.n_rows, LEAST_SPARE) ** -SEARCH_POWER


def _rules(trained: Trained, level: float) -> list[Rules]:
    """For each response."""
    common = Rules(
        level=level,
        link=trained.link,
        allowance=search_allowance(trained) * (few_periods_allowance(trained.held_out) if trained.held_out else 1.0),
        symmetric=trained.recipe.roles.time is not None and trained.family != "quantile",
        holds_prediction=trained.family != "quantile",
    )
    lower, upper = trained.possible(np.outer([-np.inf, np.inf], np.ones(len(trained.encoder.outputs))))
    return [replace(common, lower=low, upper=high) for low, high in zip(lower, upper, strict=True)]


def _reaches(held_out: HeldOut, rules: list[Rules]) -> tuple[Reach, ...]:
    exposure = np.ones(len(held_out.w)) if held_out.exposure is None else held_out.exposure
    lead = np.zeros(len(held_out.w)) if held_out.lead is None else held_out.lead
    columns = zip(held_out.outputs.T * exposure, held_out.y.T * exposure, rules, strict=True)
    return tuple(Reach.fit(predicted, observed, exposure, lead, own) for predicted, observed, own in columns)


def _without_costly_gaps(held_out: HeldOut, trained: Trained) -> HeldOut:
    """Rows that lack a key predictor get an interval of their own, and must not widen that of the rest."""
    marks = [j for j, feature in enumerate(trained.encoder.features) if feature.kind == "missing"]
    if held_out.x is None or not marks:
        return held_out
    sample = held_out.sample()
    gaps = held_out.x[:, marks] == 1
    errors = np.abs(sample.y - sample.outputs)
    errors = (errors / np.maximum(errors.mean(axis=0), 1e-300)).mean(axis=1)
    with_gap, without = (errors @ rows / np.maximum(rows.sum(axis=0), 1) for rows in (gaps, ~gaps))
    # Three standard errors of a mean size of error, which varies about as much as it is large.
    costly = with_gap > without * np.maximum(WORSE, 1 + 3 / np.sqrt(np.maximum(gaps.sum(axis=0), 1)))
    complete = np.flatnonzero(~gaps[:, costly].any(axis=1))
    return sample.take(complete) if costly.any() and len(complete) >= OWN_ROWS else held_out
