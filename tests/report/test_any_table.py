"""Whatever model a table gives can be explained, reported and used."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ppr.data import Roles, Table
from ppr.errors import InputError
from ppr.pipeline import Recipe, train
from ppr.report.html import render_html
from ppr.selection import Plan
from ppr.store import Entry, Project
from ppr.task import Task
from ppr.workflows.explain import Explainer
from ppr.workflows.predict import predict
from ppr.workflows.report import build_report

COLUMNS = {
    "normal": lambda rng, n: pl.Series(rng.normal(size=n)),
    "huge": lambda rng, n: pl.Series(rng.normal(size=n) * 1e12 + 1e15),
    "ties": lambda rng, n: pl.Series(rng.integers(0, 3, n)),
    "constant": lambda rng, n: pl.Series(np.ones(n)),
    "level": lambda rng, n: pl.Series(rng.choice(["a", "(missing)", "<b>", ""], n)),
    "one level": lambda rng, n: pl.Series(["same"] * n),
    "flag": lambda rng, n: pl.Series(rng.random(n) < 0.3),
    "date": lambda rng, n: pl.Series(rng.integers(0, 20_000, n)).cast(pl.Date),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=20)
@given(
    kinds=st.lists(st.tuples(st.sampled_from(list(COLUMNS)), st.sampled_from([0, 0.3, 1])), min_size=1, max_size=4),
    target=st.sampled_from(["normal", "ties", "level", "flag"]),
    learner=st.sampled_from(["ppr", "linear", "logistic", "baseline"]),
    n=st.sampled_from([3, 8, 40]),
)
def test_any_table(registry, kinds, target, learner, n):
    rng = np.random.default_rng(n)
    columns = {
        f"<{j}>": COLUMNS[kind](rng, n).scatter(np.flatnonzero(rng.random(n) < gaps), None)
        for j, (kind, gaps) in enumerate(kinds)
    }
    frame, recipe = pl.DataFrame(columns | {"y": COLUMNS[target](rng, n)}), Recipe(Roles("y", list(columns)), learner)
    try:
        trained = train(frame, recipe, registry)
    except InputError:
        return
    project = Project(Table(frame, "t"), recipe, Plan(), (Entry("m", trained),), selected=0)
    assert "<0>" not in render_html(build_report(project, registry, Task(), validating=False))
    explainer = Explainer(trained, frame, registry)
    assert np.isfinite(explainer.profile(explainer.row_values(0)).value)
    scored = predict(trained, frame, registry)[:, frame.width :]
    assert scored.height == n and not any(column.has_nulls() for column in scored)
