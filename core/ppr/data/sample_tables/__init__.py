"""The tables that ship with the product, each with its credit."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files

import numpy as np
import polars as pl

from ppr.data.read import parse_text
from ppr.data.roles import Roles
from ppr.data.surfaces import SURFACES
from ppr.data.table import Table
from ppr.data.wording import quote
from ppr.errors import InputError

SURFACE_ROWS, SURFACE_NOISE = 225, 0.25


@dataclass(frozen=True)
class Sample:
    key: str
    title: str
    description: str
    credit: str
    target: str
    note: str = ""  # to be shown wherever the sample is offered
    exposure: str | None = None
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def roles(self) -> Roles:
        columns = load_sample(self.key).frame.columns
        predictors = tuple(name for name in columns if name not in (self.target, self.exposure))
        return Roles((self.target,), predictors, exposure=self.exposure, orders=self.orders)


_SAMPLES = (
    Sample(
        "boston",
        "Boston housing",
        "Median home value in 506 census tracts, from 13 predictors.",
        "Harrison and Rubinfeld (1978), by way of the R package MASS.",
        "medv",
        "The column 'black' encodes race. It is kept so that published results can be reproduced.",
    ),
    Sample(
        "german_credit",
        "German credit",
        "Good or bad credit risk of 1,000 applicants, from 20 predictors.",
        "Hans Hofmann, StatLog project, by way of the R package caret; indicator columns folded back into categories.",
        "Class",
    ),
    Sample(
        "concrete",
        "Concrete strength",
        "Compressive strength of 1,030 mixes, from their ingredients and age.",
        "Yeh (2006), by way of the R package modeldata.",
        "compressive_strength",
    ),
    Sample(
        "penguins",
        "Palmer penguins",
        "The species of 344 penguins, from their measurements, with gaps.",
        "Gorman, Williams and Fraser (2014), by way of the R package modeldata.",
        "species",
    ),
    Sample(
        "insurance_claims",
        "Car insurance claims",
        "Claims in 64 groups of drivers, with the number of policy holders as the exposure.",
        "Baxter, Coutts and Ross (1980), by way of the R package MASS; districts renamed from 1-4 to A-D.",
        "Claims",
        exposure="Holders",
        orders={"Group": ("<1l", "1-1.5l", "1.5-2l", ">2l"), "Age": ("<25", "25-29", "30-35", ">35")},
    ),
    *(
        Sample(
            key,
            f"{key.capitalize()} surface",
            f"{SURFACE_ROWS} noisy points on a known function of two predictors.",
            "Simulated from a test function of Hwang, Lay, Maechler, Martin and Schimert (1994).",
            "y",
        )
        for key in SURFACES
    ),
)


def samples() -> tuple[Sample, ...]:
    return _SAMPLES


def load_sample(key: str) -> Table:
    """The sample's table. Its notes hold the credit."""
    sample = next((sample for sample in _SAMPLES if sample.key == key), None)
    if sample is None:
        raise InputError(f"There is no sample {quote(key)}. Choose from: {', '.join(s.key for s in _SAMPLES)}.")
    if key in SURFACES:
        rng = np.random.default_rng(0)
        x1, x2 = rng.uniform(size=(2, SURFACE_ROWS))
        y = SURFACES[key](x1, x2) + rng.normal(0, SURFACE_NOISE, SURFACE_ROWS)
        table = Table(pl.DataFrame({"x1": x1, "x2": x2, "y": y}), key)
    else:
        table = parse_text((files(__name__) / f"{key}.csv").read_text(encoding="utf-8"))
    return replace(table, name=sample.title, notes=tuple(filter(None, [f"Source: {sample.credit}", sample.note])))
