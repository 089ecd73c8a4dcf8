from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from ppr.data import Roles
from ppr.errors import InputError
from ppr.pipeline import Recipe, train

A, B, C = np.random.default_rng(0).uniform(1, 5, size=(3, 200))
FRAME = pl.DataFrame({"a": A, "b": B, "holders": C, "claims": C * 2 * A / B})
ROLES = Roles("rate", ("ratio",), derived={"rate": "claims / holders", "ratio": "a / b"})


def test_formulas_are_applied_in_fitting_and_in_predicting(registry):
    trained = train(FRAME, Recipe(ROLES, "linear", family="gaussian"), registry)
    new = pl.DataFrame({"a": [3.0, 1.0], "b": [2.0, 0.0]})
    assert trained.predict(new, registry)[0] == pytest.approx(3, abs=0.01)
    assert trained.predict(pl.DataFrame({"ratio": [1.5]}), registry)[0] == pytest.approx(3, abs=0.01)
    assert trained.encoder.status(new).to_list() == ["", "imputed ratio"]
    assert trained.encoder.inputs == ("a", "b") and trained.encoder.read_options().expected["b"] == "number"
    with pytest.raises(InputError, match="no column 'b'"):
        trained.predict(new.drop("b"), registry)


def test_a_predictor_made_from_the_target_is_refused(registry):
    with pytest.raises(InputError, match="'rate' is made from the target 'claims'"):
        train(FRAME, Recipe(replace(ROLES, targets="claims", predictors=("rate",))), registry)
