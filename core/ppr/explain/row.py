"""One row's prediction, split by predictor, as figures."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ppr.arrays import Floats
from ppr.data.wording import count
from ppr.explain.predictors import Predictor
from ppr.explain.reasons import setting_texts, value_texts
from ppr.explain.scales import Scale
from ppr.explain.split import Splitter
from ppr.figures import Bars, Table, show
from ppr.task import Task

MOST_BARS = 12
_AXES = {"amount": "Added to {}", "points": "Points added to {}", "factor": "Multiplies {}"}


@dataclass(frozen=True, eq=False)
class RowSplit:
    """`start` and the `pushes` add up to the prediction, on the `scale`. Under a log link they are logarithms."""

    row: int  # its position in the table
    cells: pl.DataFrame
    name: str  # of what is predicted
    scale: Scale
    start: float  # the prediction for a typical row with this row's exposure
    predictors: tuple[Predictor, ...]  # the largest push first
    pushes: Floats
    exposure: str = ""  # such as "Holders = 197"

    @property
    def prediction(self) -> float:
        return self._own_units(self.start + float(self.pushes.sum()))

    def bars(self) -> Bars:
        """The largest pushes, and the rest as one."""
        moving = int(np.count_nonzero(self.pushes))
        shown = moving if moving <= MOST_BARS else MOST_BARS - 1
        names = [setting_texts(p.name, self.cells[p.name])[0] for p in self.predictors[: max(shown, 1)]]
        pushes = self.pushes[: len(names)]
        if shown < moving:
            names.append(count(moving - shown, "other predictor"))
            pushes = np.append(pushes, self.pushes[shown:].sum())
        start, end = (self.scale.write_prediction(value) for value in (self._own_units(self.start), self.prediction))
        typical = f"a typical row with {self.exposure}" if self.exposure else "a typical row"
        return Bars(
            title=f"Row {self.row + 1}: {end}, against {start} for {typical}",
            label=_AXES[self.scale.kind].format(self.name),
            names=names,
            values=self.scale.shown(pushes),
            kind=self.scale.axis,
            texts=[self.scale.write(push) for push in pushes],
        )

    def table(self) -> Table:
        rows = [
            [
                p.name,
                value_texts(self.cells[p.name])[0] or "(missing)",
                p.label(p.typical),
                self.scale.write(push) * bool(push),
            ]
            for p, push in zip(self.predictors, self.pushes, strict=True)
        ]
        return Table("Every predictor", ["Predictor", "This row", "Typical row", "Push"], rows)

    def _own_units(self, value: float) -> float:
        return float(self.scale.restore(np.array(value)))


def split_row(splitter: Splitter, cells: pl.DataFrame, row: int, output: int, name: str, task: Task) -> RowSplit:
    """`cells` is the table's `row`. One without a usable exposure is split for one unit of it."""
    trained, scale = splitter.trained, splitter.scale
    x = trained.encoder.x(cells)
    pushes = splitter.pushes(x, trained.outputs_at(x, splitter.registry), np.array([output]), task)[0]
    exposure = float(trained.encoder.exposures(cells)[0])
    exposure = exposure if exposure > 0 else 1.0
    start = scale.place(exposure * scale.restore(splitter.start))[output]
    order = np.argsort(-np.abs(pushes), kind="stable")
    return RowSplit(
        row=row,
        cells=cells,
        name=name,
        scale=scale,
        start=float(start),
        predictors=tuple(splitter.predictors[place] for place in order),
        pushes=pushes[order] * (1 if scale.kind == "factor" else exposure),
        exposure="" if trained.encoder.exposure is None else f"{trained.encoder.exposure} = {show(exposure)}",
    )
