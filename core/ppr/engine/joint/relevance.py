"""How large a loading each group of inputs is expected to have: a prior variance, shared by all terms.

Relevances are drawn about a common level that is estimated too, so loadings follow a t distribution. Where few
predictors matter the level falls, the idle ones are shrunk hard, and the others escape.
"""

import numpy as np

from ppr.arrays import Floats
from ppr.engine.joint.inputs import Inputs
from ppr.engine.joint.loadings import Loadings

TAILS = 2.0  # the t distribution's degrees of freedom
ROUNDS = 4  # of the EM algorithm; each refit carries it on
WIDEST = 1e4  # between a relevance and their mean, which keeps the axes well conditioned


def new_relevance(inputs: Inputs, loadings: Loadings) -> Floats:
    groups, count = inputs.groups[loadings.inputs], inputs.groups.max() + 1
    factors = np.ones(count)  # on each group's first relevance
    factors[inputs.groups] = inputs.relevance / inputs.first_relevance
    held = np.bincount(groups, minlength=count) > 0

    # What the rows say of each loading by itself, with its own prior taken out.
    prior = loadings.precision * factors[groups]
    variance = np.maximum(loadings.covariance.diagonal(), 1e-300)
    information = loadings.determined / variance
    pull = loadings.values / variance

    for _ in range(ROUNDS):
        level = 1 / np.mean(1 / factors[held])
        posterior = 1 / (information + prior / factors[groups])
        size = np.bincount(groups, (pull * posterior) ** 2 * prior, count)
        determined = np.bincount(groups, information * posterior, count)
        factors = (size + TAILS * level) / (determined + TAILS)  # Fellner and Schall's rule, leaning on the level
    factors = np.clip(factors / factors[held].mean(), 1 / WIDEST, WIDEST)
    return inputs.first_relevance * factors[inputs.groups]
