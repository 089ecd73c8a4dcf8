from dataclasses import replace

import numpy as np
import pytest

from ppr.errors import InputError
from ppr.explain.cards import term_cards
from ppr.explain.progress import criteria_chart, steps_chart
from ppr.explain.sample import sample_rows
from ppr.workflows.explain import Explainer


@pytest.fixture(scope="module")
def explainer(model, frame, registry):
    return Explainer(model, frame, registry)


def test_points_lie_a_residual_away_from_the_ridge(explainer, model, frame, registry):
    residuals = frame["y"].to_numpy() - model.predict(frame, registry)
    for card in explainer.cards():
        points, band, line, *_ = card.ridge.layers
        along = points.x.round() if card.ridge.x_names else points.x
        assert np.std(points.y - np.interp(along, line.x, line.y) - residuals[points.rows]) < 0.005
        assert (band.low < line.y).all() and (line.y < band.high).all()
        assert np.median(band.high - band.low) < 0.3


def test_a_smoother_without_errors_gets_a_band_that_narrows_with_more_rows(model, frame):
    bare = replace(model.path.model, terms=tuple(replace(term, errors=None) for term in model.path.model.terms))
    sample = sample_rows(frame, model.recipe.roles, model.encoder)
    few, many = (term_cards(bare, model.encoder, sample._replace(n_rows=n))[0].ridge.layers[1] for n in (400, 40_000))
    assert np.median((few.high - few.low) / (many.high - many.low)) == pytest.approx(10, rel=0.1)


def test_loadings_in_both_units(explainer):
    column = 1 + int(np.argmax([card.share for card in explainer.cards()]))
    standard, units = ({row[0]: row[column] for row in explainer.loadings(s).rows} for s in (True, False))
    assert standard["a"] / standard["b"] == pytest.approx(1, abs=0.1)
    assert units["a"] / units["b"] == pytest.approx(100, rel=0.1)


def test_an_average_is_drawn_by_direction(fit, frame, registry):
    explainer = Explainer(fit(options={"n_terms": 2, "n_average": 3}), frame, registry)
    assert explainer.shares().values.sum() == pytest.approx(1)
    card = explainer.cards()[0]
    points, _, line = card.ridge.layers
    assert np.std(points.y - np.interp(points.x, line.x, line.y)) < 0.25
    assert card.number == "Direction 1" and "of 3 fits" in card.note
    assert "most of the fits" in explainer.stability()[0].text


def test_each_response_has_its_own_figures(fit, frame, registry):
    trained = fit(("y", "other"), options={"n_terms": 3})
    explainer = Explainer(trained, frame, registry, output=1)
    assert explainer.importance().names[0] == "a"
    assert {card.ridge.y_label for card in explainer.cards()} == {"Added to other"}
    assert explainer.equation().text.splitlines()[1].startswith("other = ")


def test_progress_charts(model):
    assert steps_chart(model.path.steps, model.encoder, "identity").layers[0].y == pytest.approx(
        [100 * s.error for s in model.path.steps]
    )
    line, chosen = criteria_chart(model.path, "bic").layers
    assert line.y[list(line.x).index(chosen.at)] == model.path.chosen.criteria["bic"]


def test_other_learners_have_no_terms(fit, frame, registry):
    with pytest.raises(InputError, match="Only PPR"):
        Explainer(fit(learner="linear"), frame, registry).equation()
