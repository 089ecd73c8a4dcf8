"""Two classes are explained in whole log odds."""

import numpy as np

from ppr.data import load_sample, samples
from ppr.pipeline import Recipe, train
from ppr.workflows.explain import Explainer


def test_the_equation_and_the_curves_are_in_log_odds(registry):
    frame = load_sample("german_credit").frame
    roles = next(sample.roles for sample in samples() if sample.key == "german_credit")
    trained = train(frame, Recipe(roles, options={"n_terms": 1, "max_terms": 1}), registry)
    explainer = Explainer(trained, frame, registry)
    p = trained.path.model.predict(trained.encoder.x(frame))[:, explainer.output]
    log_odds = np.log(p / (1 - p))

    terms = next(block for block in trained.blocks(registry) if block.title == "Terms")
    assert f"{abs(terms.rows[0][2]):.4g} f1(z1)" in explainer.equation().text

    (card,) = explainer.cards()
    groups, _, curve, *_ = card.ridge.layers
    assert np.isclose(np.ptp(curve.y), np.ptp(log_odds), rtol=0.05)
    assert np.abs(groups.y - np.interp(groups.x, curve.x, curve.y)).mean() < 0.6
