"""Probabilities from a small multinomial logistic model of out-of-sample scores."""

from dataclasses import dataclass

import numpy as np

from ppr.plugin import Floats, Ints, State, hookimpl, one_blas_thread, softmax

SOFTNESS = 0.3  # in standard deviations of the class's score
FLOOR = 0.003  # the softness for scores that are probabilities, as a fraction of the class's mean
POOLING = 4.0  # pulls each class's two slopes towards those the classes share
RIDGE = 0.1  # keeps slopes finite when the classes separate


@dataclass(frozen=True)
class Calibrated:
    """Probabilities that sum to one and match how often each class turned up on rows the fit had not seen.

    A class's log odds are `bias + linear * score + curved * asinh(score / softness)`. The last is a logarithm that
    passes through zero, which suits scores that are nearly probabilities already. Neither slope may be negative.
    Where the scores are probabilities, the fit starts from leaving them alone, and is pulled towards that.
    """

    name = "calibrated"
    title = "Calibrated probabilities"

    @one_blas_thread(with_scipy=True)
    def fit(self, scores: Floats, labels: Ints, w: Floats) -> State:
        from scipy.optimize import minimize

        n, k = scores.shape
        w = w / w.mean()
        spread = np.maximum(scores.std(axis=0), 1e-6)
        ready = bool((scores >= 0).all() and np.allclose(scores.sum(axis=1), 1))
        softness = FLOOR * np.maximum(scores.mean(axis=0), 1e-6) if ready else SOFTNESS * spread
        raw = np.array([scores.T, np.arcsinh(scores / softness).T], order="C")  # kind, class, row
        centre, scale = raw.mean(axis=2), np.stack([spread, np.ones(k)])
        features = (raw - centre[..., None]) / scale[..., None]
        target = np.zeros((k, n))
        target[labels, np.arange(n)] = w
        base = centre[1] + np.log(softness) if ready else np.log(np.maximum(target.sum(axis=1), 0.5))
        prior = np.array([[0.0], [float(ready)]])

        def loss(theta: Floats) -> tuple[float, Floats]:
            bias, slopes = theta[:k], theta[k:].reshape(2, k)
            logits = (base + bias)[:, None] + np.einsum("fk,fkn->kn", slopes, features)
            logits -= logits.max(axis=0)
            odds = np.exp(logits)
            total = odds.sum(axis=0)
            excess = odds * (w / total) - target
            away = slopes - prior
            pull = POOLING * (away - away.mean(axis=1, keepdims=True)) + RIDGE * away
            value = w @ np.log(total) - np.vdot(target, logits) + (np.vdot(pull, away) + RIDGE * bias @ bias) / 2
            by_slope = np.einsum("kn,fkn->fk", excess, features) + pull
            return value * k / n, np.append(excess.sum(axis=1) + RIDGE * bias, by_slope) * k / n

        bounds = [(None, None)] * k + [(0, None)] * (2 * k)
        start = np.append(np.zeros(k), np.full(2 * k, 0.5))
        options = {"maxiter": 60, "maxcor": 30, "ftol": 1e-9}
        theta = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
        slopes = theta[k:].reshape(2, k) / scale
        bias = base + theta[:k] - (slopes * centre).sum(axis=0)
        return {"bias": bias, "linear": slopes[0], "curved": slopes[1], "softness": softness}

    def probabilities(self, state: State, scores: Floats) -> Floats:
        logits = state["bias"] + state["linear"] * scores + state["curved"] * np.arcsinh(scores / state["softness"])
        return softmax(logits)


@hookimpl
def ppr_classifiers() -> list[type]:
    return [Calibrated]
