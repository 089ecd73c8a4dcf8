from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from ppr.data import suggest_roles

ROWS = 480
LEVEL = np.arange(ROWS) // 8  # 60 values of 8 rows
ZIPS = np.random.default_rng(1).choice(np.arange(10_001, 99_999), 30, replace=False)[LEVEL % 30]


def table(name, values, effect=0.0):
    rng = np.random.default_rng(0)
    return pl.DataFrame({name: values, "x": rng.normal(size=ROWS), "y": effect + rng.normal(size=ROWS)})


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("patient_id", LEVEL),
        ("PatientID", LEVEL % 6),
        ("userid", LEVEL * 37.0),
        ("Subject", LEVEL % 18 + 300),
        ("customer no.", LEVEL),
        ("ID", LEVEL % 12),
        ("school_id", LEVEL),
        ("firm", LEVEL),
        ("who", [f"subj-{k:03}" for k in LEVEL]),
        ("patient", [f"{chr(65 + k % 26)}{chr(97 + k // 26)}son" for k in LEVEL]),
    ],
)
def test_a_repeating_identifier_becomes_the_group_and_the_user_is_told(name, values):
    found = suggest_roles(table(name, values))
    assert (found.roles.group, found.roles.predictors) == (name, ("x",))
    assert len(found.notes) == 1 and f"'{name}' is the group" in found.notes[0]
    assert "is the group" not in "".join(found.notes_for(replace(found.roles, group=None)))


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("Neighborhood", [f"{chr(65 + k % 26)}{chr(97 + k // 26)}ville" for k in LEVEL], None),
        ("zone", [f"Z{k:02}" for k in LEVEL], None),
        ("subject", [f"{chr(65 + k % 12)}ology" for k in LEVEL], None),
        ("age", LEVEL + 20, None),
        ("paid", LEVEL, None),
        ("patient_age", LEVEL + 20, None),
        ("household", np.maximum(LEVEL - 45, 1), None),
        ("year", LEVEL + 1960, None),
        ("month_id", LEVEL % 12, None),
        ("lines_of_code", LEVEL * 3, None),
        ("zip_income", ZIPS, None),
        ("category_id", LEVEL, "category"),
        ("store_id", LEVEL, "category"),
        ("school_id", LEVEL % 6, "category"),
        ("f", [f"L{k:03}" for k in LEVEL], None),
        ("District", LEVEL % 4 + 1, "category"),
        ("district_size", LEVEL, None),
        ("postcode", ZIPS, "category"),
        ("ZIP5", ZIPS, "category"),
        ("Postal Code", ZIPS.astype(float), "category"),
        ("industry_code", LEVEL, "category"),
    ],
)
def test_factors_and_quantities_stay_predictors_and_codes_become_categories(name, values, kind):
    found = suggest_roles(table(name, values))
    assert (found.roles.group, found.roles.predictors) == (None, (name, "x"))
    assert found.roles.kinds.get(name) == kind and len(found.notes) == bool(kind)


def test_codes_under_any_name_are_known_by_their_order_meaning_nothing():
    scattered = np.random.default_rng(2).normal(size=30)[LEVEL % 30]
    assert suggest_roles(table("area", ZIPS, scattered)).roles.kinds == {"area": "category"}
    assert suggest_roles(table("area", ZIPS, ZIPS / 20_000)).roles.kinds == {}


def test_a_date_or_postcode_in_the_last_column_is_not_the_target():
    days = [date(2020, 1, 1) + timedelta(days=k) for k in range(ROWS)]
    roles = suggest_roles(table("a", LEVEL).with_columns(day=pl.Series(days), zip_code=ZIPS)).roles
    assert roles.targets == ("y",) and {"day", "zip_code"} < set(roles.predictors)
