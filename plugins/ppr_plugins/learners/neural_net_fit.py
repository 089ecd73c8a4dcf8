"""The loss of a network with one hidden layer, for scipy's L-BFGS.

scikit-learn's networks cannot be stopped through a public interface, and take twice as long in double precision.
"""

from typing import Any

import numpy as np

from ppr.plugin import Floats

FLAT = 1e-4  # refining ends when no slope of the mean loss is steeper
BLOCK_CELLS = 100_000  # so many inputs stay in the cache from the forward pass to the backward one


class Network:
    """Its parameters are one vector: the hidden layer and then the output layer, each a matrix with the bias last."""

    def __init__(self, x: Floats, y: Floats, w: Floats, *, classes: bool, size: int, decay: float, task: Any) -> None:
        if classes and y.shape[1] == 2:
            y = y[:, 1:]  # one output: the log odds of the second class
        self.classes = classes
        self.decay = decay
        self.task = task
        self.shapes = (size, x.shape[1] + 1), (y.shape[1], size + 1)
        self.total = float(w.sum())
        # Rows run along the last axis, where numpy is quickest.
        step = max(BLOCK_CELLS // x.shape[1], 256)
        self.blocks = [
            [np.ascontiguousarray(array[start : start + step].T, dtype=np.float32) for array in (x, y, w)]
            for start in range(0, len(w), step)
        ]

    def layers(self, parameters: Floats) -> tuple[Floats, Floats]:
        cut = self.shapes[0][0] * self.shapes[0][1]
        return parameters[:cut].reshape(self.shapes[0]), parameters[cut:].reshape(self.shapes[1])

    def start(self, rng: np.random.Generator) -> Floats:
        """Random weights, small enough that no unit starts out flat."""
        return np.concatenate([rng.uniform(-1, 1, m * n) * np.sqrt(2 / (m + n - 1)) for m, n in self.shapes])

    def refine(self, parameters: Floats, steps: int) -> Floats:
        from scipy.optimize import minimize

        options = {"maxiter": steps, "maxfun": 10**6, "gtol": FLAT}
        return minimize(self.loss, parameters, jac=True, method="L-BFGS-B", options=options).x

    def loss(self, parameters: Floats) -> tuple[float, Floats]:
        """Half the mean squared error, or the mean log loss, plus the decay; and its gradient."""
        self.task.check()
        gradient = self.decay * parameters
        by_hidden, by_output = self.layers(gradient)
        by_hidden[:, -1] = by_output[:, -1] = 0  # a bias does not decay
        loss = float(gradient @ parameters) / 2
        hidden, output = self.layers(parameters.astype(np.float32))
        for x, y, w in self.blocks:
            units = _sigmoid(hidden[:, :-1] @ x + hidden[:, -1:])
            losses, errors = self._errors(output[:, :-1] @ units + output[:, -1:], y)
            loss += float((losses * w).sum(dtype=float))
            errors *= w
            by_output[:, :-1] += errors @ units.T
            by_output[:, -1] += errors.sum(axis=1)
            errors = np.dot(output[:, :-1].T, errors) * units * (1 - units)
            by_hidden[:, :-1] += errors @ x.T
            by_hidden[:, -1] += errors.sum(axis=1)
        return loss / self.total, gradient / self.total

    def _errors(self, sums: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The rows' losses, and their slopes in the sums."""
        if not self.classes:
            errors = sums - y
            return errors**2 / 2, errors
        if len(sums) == 1:
            return np.log1p(np.exp(-np.abs(sums))) + np.maximum(sums, 0) - y * sums, _sigmoid(sums) - y
        sums -= sums.max(axis=0)
        odds = np.exp(sums)
        total = odds.sum(axis=0)
        return np.log(total) - (y * sums).sum(axis=0), odds / total - y


def _sigmoid(sums: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * sums)
