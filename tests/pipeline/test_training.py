import subprocess
import sys
import threading
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import pytest

from ppr.data import Encoder, Roles
from ppr.errors import Cancelled, InputError
from ppr.model import Snapshot
from ppr.pipeline import Decision, Recipe, learners_for, train
from ppr.plugin.registry import default_registry
from ppr.task import Task
from ppr.workflows.fit import fit, resize

rng = np.random.default_rng(0)
A, B, C = rng.normal(size=(3, 200))
FRAME = pl.DataFrame({"a": A, "b": B, "c": C, "y": np.exp(np.sin(A + B) + 0.3 * C**2 + 0.1 * rng.normal(size=200))})
ROLES = Roles("y", ("a", "b", "c"), transforms={"y": "log"})


@pytest.fixture(scope="module")
def trained(registry):
    return fit(FRAME, Recipe(ROLES, options={"n_terms": 2, "max_terms": 3}), registry)


def test_predictions_come_back_in_original_units(trained, registry):
    predicted = trained.predict(FRAME, registry)
    np.testing.assert_allclose(np.log(predicted), trained.outputs(FRAME, registry)[:, 0])
    assert np.std(np.log(predicted / FRAME["y"].to_numpy())) < 0.15
    assert trained.predict(FRAME.clear(), registry).shape == (0,)


def test_the_summary_has_sizes_coefficients_and_directions(trained, registry):
    lead, terms, directions, sizes = trained.blocks(registry)
    assert lead.text.startswith("PPR, 2 terms, for log(y), on 200 rows")
    assert sizes.rows[sizes.highlight][0] == 2
    assert terms.columns[2:4] == ["Coefficient", "Degrees of freedom"]
    loadings = np.array([[value or 0 for value in row[1:]] for row in directions.rows])
    assert np.abs(loadings[2]).max() > 0.95


def test_another_size_comes_from_the_path_or_from_a_new_fit(trained, registry):
    smaller = resize(trained, 1, FRAME, registry)
    assert smaller.path.sizes is trained.path.sizes
    assert smaller.recipe.options["n_terms"] == len(smaller.path.model.terms) == 1
    np.testing.assert_array_equal(smaller.held_out.outputs, trained.path.at(1).held_out)
    assert resize(trained, 4, FRAME, registry).title == "PPR, 4 terms"


def test_the_task_sees_the_encoder_then_snapshots_and_stop_keeps_the_best_so_far(registry):
    seen, task = [], Task()
    task.on_partial = lambda value: (seen.append(value), len(seen) == 3 and task.cancel())
    stopped = fit(FRAME, Recipe(ROLES, options={"n_terms": 5}), registry, task)
    assert [type(value) for value in seen[:3]] == [Encoder, Snapshot, Snapshot]
    assert stopped.title == "PPR, 1 term (stopped)"


def test_stop_does_not_wait_for_a_learner_that_never_looks(registry):
    task, release = Task(), threading.Event()

    @dataclass(frozen=True)
    class Stuck:
        name = "stuck"

        def fit(self, problem, context):
            task.cancel()
            release.wait()

        def predict(self, state, x): ...

    with pytest.raises(Cancelled):
        fit(FRAME, Recipe(ROLES, "stuck"), registry.including("learner", Stuck), task)
    release.set()


def test_a_model_predicts_and_describes_itself_without_its_smoother(trained, registry):
    orphan = replace(trained, recipe=trained.recipe.with_options({"smoother": "gone"}))
    np.testing.assert_array_equal(orphan.predict(FRAME, registry), trained.predict(FRAME, registry))
    assert len(orphan.blocks(registry)) == 4


def test_predicting_needs_only_numpy(registry, tmp_path):
    from ppr.data import Table
    from ppr.selection import Plan
    from ppr.store import Entry, Project, save_project

    frame = FRAME[:60].with_columns(y=pl.col("y") > 1.5)
    names = [name for name in learners_for("classification", registry) if name != "boosting"]  # that has a kernel
    recipes = [Recipe(Roles("y", ("a", "b")), name) for name in names]
    entries = tuple(Entry(recipe.learner, fit(frame, recipe, registry)) for recipe in recipes)
    save_project(Project(Table(frame, "t"), recipes[0], Plan(), entries), tmp_path / "all.ppr")
    code = f"""
import sys
from ppr.plugin.registry import default_registry
from ppr.store import load_project
project = load_project({str(tmp_path / "all.ppr")!r})
for entry in project.entries:
    print(entry.trained.outputs(project.table.frame, default_registry()).tolist())
print(sorted({{"sklearn", "scipy", "numba"}} & set(sys.modules)))
"""
    lines = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.splitlines()
    assert lines == [*(str(e.trained.outputs(frame, default_registry()).tolist()) for e in entries), "[]"]


def test_rows_left_out_are_named(registry):
    frame = FRAME.with_columns(pl.when(pl.int_range(200) != 4).then("y"))
    trained = train(frame, Recipe(replace(ROLES, excluded_rows=(0, 1)), "linear"), registry)
    assert trained.n_rows == 197
    assert len(trained.notes) == 2


def test_a_doubled_table_gives_the_same_model(registry):
    once, twice = (train(pl.concat([FRAME] * k), Recipe(ROLES, options={"max_terms": 3}), registry) for k in (1, 2))
    np.testing.assert_allclose(twice.predict(FRAME, registry), once.predict(FRAME, registry), rtol=1e-6)
    assert any("exact copies" in note for note in twice.notes)


def test_equal_rows_of_a_few_levels_stay_separate_observations(registry):
    x = rng.integers(4, size=(300, 2))
    trained = train(
        pl.DataFrame(x).with_columns(y=x.sum(axis=1)), Recipe(Roles("y", ("column_0", "column_1")), "linear"), registry
    )
    assert len(trained.held_out.rows) == 300


def test_a_large_table_is_refitted_only_until_there_are_enough_errors(registry):
    frame = pl.DataFrame(rng.normal(size=(6000, 2)), schema=["a", "y"])
    held = train(frame, Recipe(Roles("y", ("a",)), "linear"), registry).held_out
    assert len(set(held.rows)) == 2400


def test_with_groups_the_held_out_error_is_that_of_new_groups(registry):
    group = np.repeat(np.arange(20), 8)
    x = rng.normal(size=(20, 3))[group] + 0.01 * rng.normal(size=(160, 3))
    frame = pl.DataFrame(x, schema=["a", "b", "c"]).with_columns(y=rng.normal(size=20)[group], g=group)
    held = train(frame, Recipe(Roles("y", ("a", "b", "c"), group="g"), options={"max_terms": 2}), registry).held_out
    assert np.mean((held.outputs - held.y) ** 2) > 0.6 * held.y.var()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"learner": "lda"}, "LDA cannot do regression"),
        ({"learner": "forest"}, "Unknown learner"),
        ({"options": {"n_terms": 0}}, "n_terms must be"),
        ({"decision": Decision(threshold=0.3)}, "only to a target of classes"),
    ],
)
def test_a_bad_recipe_is_refused_in_plain_words(registry, changes, message):
    with pytest.raises(InputError, match=message):
        train(FRAME, Recipe(ROLES, **changes), registry)


def test_one_class_is_refused(registry):
    with pytest.raises(InputError, match="only one class"):
        train(FRAME.with_columns(y=pl.lit("same")), Recipe(Roles("y", ("a",))), registry)


def test_changing_the_smoother_drops_the_old_ones_options():
    recipe = Recipe(ROLES, options={"smoother": "hermite"}).with_options({"smoother_options.order": 3})
    assert recipe.options["smoother_options"] == {"order": 3}
    assert recipe.with_options({"smoother": "spline"}).options == {"smoother": "spline"}


@pytest.mark.parametrize("learner", ["ppr", "additive"])
def test_other_sizes_and_numbers_of_loadings_need_no_new_fit(learner, registry):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 8))
    frame = pl.DataFrame(x).with_columns(y=np.sin(x[:, 0] + x[:, 1]) + x[:, 2] ** 2 + 0.2 * rng.normal(size=300))
    trained = train(frame, Recipe(Roles("y", frame.columns[:-1]), learner), registry)
    one = trained.with_terms(1, registry)
    assert one.path.chosen.n_terms == 1 and np.isfinite(one.predict(frame, registry)).all()
    if learner == "ppr":
        richer = one.with_loadings(100, registry)
        assert richer.path.chosen.n_loadings > trained.path.chosen.n_loadings
        again = train(frame, richer.recipe, registry)
        assert np.allclose(again.predict(frame, registry), richer.predict(frame, registry), atol=0.02)
