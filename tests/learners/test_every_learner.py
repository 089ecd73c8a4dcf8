import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ppr.data import Roles, Table
from ppr.errors import Cancelled, InputError
from ppr.pipeline import Recipe, encode
from ppr.plugin import Context
from ppr.selection import Plan
from ppr.store import Entry, Project, load_entry, save_project
from ppr.task import Task
from ppr.workflows.fit import fit
from ppr.workflows.tune import default_grid

QUICK = {"ppr": {"max_terms": 2}, "neural_net": {"iterations": 30, "starts": 1}}
LEARNERS = ["ppr", "mars", "tree", "neural_net", "linear", "lda", "logistic", "boosting", "lasso", "pls", "baseline"]
NAMES = ["x", "a b", "<b>é", "^.*$", "*", "x = 1", "0", "'\""]
COLUMNS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "huge": lambda rng, n: 1e15 + 1e12 * rng.normal(size=n),
    "tiny": lambda rng, n: 1e-12 * rng.normal(size=n),
    "skewed": lambda rng, n: rng.standard_cauchy(n) ** 3,
    "ties": lambda rng, n: rng.integers(3, size=n),
    "constant": lambda rng, n: np.full(n, 0.1),
    "flag": lambda rng, n: rng.random(n) < 0.3,
    "text": lambda rng, n: rng.choice(["a", "B", "", "é", "1"], n),
    "identifier": lambda rng, n: np.arange(n).astype(str),
    "date": lambda rng, n: rng.integers(20_000, size=n).astype("datetime64[D]"),
}


@st.composite
def tables(draw, classes):
    rng, n = np.random.default_rng(draw(st.integers(0, 999))), draw(st.sampled_from([30, 8, 5, 3, 2, 1]))
    kinds = draw(st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=5))
    kinds.append(draw(st.sampled_from(["text", "flag"] if classes else ["normal", "flag", "huge", "ties", "constant"])))
    gaps = [*(draw(st.sampled_from([0, 0.2, 1])) for _ in kinds[1:]), 0.1]
    names = [*draw(st.permutations(NAMES))[: len(kinds) - 1], "target"]
    columns = [
        pl.Series(name, COLUMNS[kind](rng, n)).scatter(np.flatnonzero(rng.random(n) < share), None)
        for name, kind, share in zip(names, kinds, gaps, strict=True)
    ]
    weight = draw(st.sampled_from([None, "weight"]))
    return pl.DataFrame([*columns, pl.Series("weight", rng.choice([0, 0.01, 1, 50], n))]), Roles(
        "target", names[:-1], weight
    )


@pytest.mark.long
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("learner", LEARNERS)
@given(data=st.data())
@settings(max_examples=15)
def test_any_table_gives_finite_predictions_that_survive_saving_or_a_clear_message(learner, registry, tmp_path, data):
    frame, roles = data.draw(tables(learner in ("lda", "logistic") or data.draw(st.booleans())))
    recipe = Recipe(roles, learner, QUICK.get(learner, {}))
    try:
        trained = fit(frame, recipe, registry)
    except InputError as error:
        reasons = ("No row is left", "only one class", "hold no values", "at least", "cannot do")
        assert any(reason in str(error) for reason in reasons)
        return
    outputs = trained.outputs(frame, registry)
    assert np.isfinite(outputs).all()
    assert len(trained.blocks(registry)) > 1
    save_project(Project(Table(frame, "t"), recipe, Plan(), (Entry("model", trained),)), tmp_path / "model.ppr")
    np.testing.assert_array_equal(load_entry(tmp_path / "model.ppr").trained.outputs(frame, registry), outputs)


@pytest.mark.parametrize("learner", LEARNERS[:-1])
@pytest.mark.parametrize(
    "labels", [(1, 0), (False, True), ("yes", "no"), ("pear", "apple", "Fig"), (10, 2, 33)], ids=str
)
def test_each_class_keeps_its_name(learner, labels, registry):
    rng = np.random.default_rng(0)
    which = rng.permutation(60) % len(labels)
    x = np.array([[0, 0], [5, 0], [0, 5]])[which] + rng.normal(size=(60, 2))
    frame = pl.DataFrame(x, schema=["a", "b"]).with_columns(y=pl.Series([labels[k] for k in which]))
    recipe = Recipe(Roles("y", ("a", "b"), task="classification"), learner, QUICK.get(learner, {}))
    trained, centres = fit(frame, recipe, registry), pl.DataFrame({"a": [0, 5, 0], "b": [0, 0, 5]})[: len(labels)]
    predicted = trained.predict(centres, registry).tolist()
    assert [(label, type(label)) for label in predicted] == [(label, type(label)) for label in labels]
    for label, probabilities in zip(labels, trained.outputs(centres, registry), strict=True):
        assert dict(zip(trained.encoder.classes, probabilities, strict=True))[label] > 0.6
    assert default_grid(frame, recipe, registry)


@pytest.mark.parametrize("learner", ["tree", "neural_net", "logistic", "boosting", "lasso"])
def test_slow_learners_stop_working_when_asked(learner, registry):
    class Impatient(Task):
        looks = 0

        def check(self):
            self.looks += 1
            if self.looks == 4:
                raise Cancelled

    x = np.random.default_rng(0).normal(size=100)
    task, (_, problem) = Impatient(), encode(pl.DataFrame({"x": x, "y": x > 0}), Roles("y", ("x",)))
    with pytest.raises(Cancelled):
        registry.create("learner", learner).fit(problem, Context(0, task, registry))
