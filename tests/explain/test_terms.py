import re
from dataclasses import replace

import numpy as np
import pytest

from ppr.errors import InputError
from ppr.explain.cards import term_cards
from ppr.explain.progress import criteria_chart, steps_chart
from ppr.workflows.explain import Explainer


@pytest.fixture(scope="module")
def explainer(model, frame, registry):
    return Explainer(model, frame, registry)


def test_points_lie_a_residual_away_from_the_ridge(explainer, model, frame, registry):
    residuals = frame["y"].to_numpy() - model.predict(frame, registry)
    for card in explainer.cards():
        points, band, line = card.ridge.layers
        assert np.std(points.y - np.interp(points.x, line.x, line.y) - residuals[points.rows]) < 0.005
        assert (band.low < line.y).all() and (line.y < band.high).all()
        assert np.median(band.high - band.low) < 0.3


def test_a_smoother_without_errors_gets_a_band_that_narrows_with_more_rows(model, frame):
    bare = replace(model.path.model, terms=tuple(replace(term, errors=None) for term in model.path.model.terms))
    x, y = model.encoder.x(frame), model.encoder.y(frame)
    few, many = (term_cards(bare, model.encoder, x, y, n_rows=n)[0].ridge.layers[1] for n in (400, 40_000))
    assert np.median((few.high - few.low) / (many.high - many.low)) == pytest.approx(10, rel=0.1)


def test_loadings_in_both_units(explainer):
    column = 1 + int(np.argmax(explainer.shares().values))
    standard, units = ({row[0]: row[column] for row in explainer.loadings(s).rows} for s in (True, False))
    assert standard["a"] / standard["b"] == pytest.approx(1, abs=0.1)
    assert units["a"] / units["b"] == pytest.approx(100, rel=0.1)
    levels = [value for name, value in standard.items() if name.startswith("colour = ")]
    assert standard["colour, all levels"] == pytest.approx(np.linalg.norm(levels), abs=0.002)


def test_a_factors_levels_stay_together(explainer):
    for card in explainer.cards():
        assert np.ptp([j for j, name in enumerate(card.loadings.names) if name.startswith("colour")]) == 2


def test_the_equation_gives_the_projections(explainer, model, frame):
    x, term = model.encoder.x(frame), model.path.model.terms[0]
    written = re.search(rf"z{term.id + 1} = (.*?)\n\n", explainer.equation().text, re.DOTALL)[1]
    values = dict(zip(model.encoder.feature_names, x.T, strict=True))
    parts = re.findall(r"([+-]) (\S+) (\[.*?\]|\w+)", written)
    z = float(written.split()[0]) + sum(float(sign + size) * values[name.strip("[]")] for sign, size, name in parts)
    assert z == pytest.approx(model.path.model.projections(x)[:, 0], abs=0.005)


@pytest.mark.parametrize("options", [{"n_terms": 2}, {"n_terms": 2, "n_average": 3}])
def test_contributions_add_up_to_the_prediction(fit, frame, registry, options):
    trained = fit(options=options)
    explainer = Explainer(trained, frame, registry)
    total = trained.path.model.intercept[0] + explainer.contributions(7).values.sum()
    assert total == pytest.approx(trained.predict(frame, registry)[7])
    assert explainer.shares().values.sum() == pytest.approx(100)
    points, _, line = explainer.cards()[0].ridge.layers
    assert np.std(points.y - np.interp(points.x, line.x, line.y)) < 0.25
    with pytest.raises(InputError, match="no row 401"):
        explainer.contributions(400)


def test_each_response_has_its_own_figures(fit, frame, registry):
    trained = fit(("y", "other"), options={"n_terms": 3})
    explainer = Explainer(trained, frame, registry, output=1)
    assert explainer.importance().names[0] == "a"
    assert {card.ridge.y_label for card in explainer.cards()} == {"Added to other"}
    assert explainer.equation().text.splitlines()[1].startswith("other = ")


def test_progress_charts(model):
    assert steps_chart(model.path.steps).layers[0].y == pytest.approx([100 * s.error for s in model.path.steps])
    line, chosen = criteria_chart(model.path, "bic").layers
    assert line.y[list(line.x).index(chosen.at)] == model.path.chosen.criteria["bic"]


def test_other_learners_have_no_terms(fit, frame, registry):
    with pytest.raises(InputError, match="Only PPR"):
        Explainer(fit(learner="linear"), frame, registry).equation()
