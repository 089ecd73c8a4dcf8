"""Stand-ins for plugin instances: inputs go in read-only, outputs are checked, and a fault names the plugin."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, get_args

import numpy as np

from ppr.arrays import Floats, Ints, State
from ppr.engine import Smoothed
from ppr.errors import PluginError, PPRError
from ppr.figures import Block
from ppr.model import Curve, FitPath
from ppr.plugin.contracts import Context, Problem
from ppr.plugin.faults import describe_fault
from ppr.plugin.hooks import Kind

_PROBE_ROWS = 3


class Guard:
    """Has exactly the public methods and attributes of the plugin, so that optional ones can be asked for.

    A subclass checks the result of the plugin's method `name` by defining `_checked_name`.
    """

    _kind: ClassVar[Kind]

    def __init__(self, cls: Any, options: Mapping[str, Any]) -> None:
        self._cls = cls
        self.plugin = self._run(partial(cls, **options))
        self._names = frozenset(dir(self.plugin))
        # Real attributes, because isinstance() on a protocol does not consult __getattr__.
        for name in dir(cls):
            if not name.startswith("_") and callable(getattr(cls, name, None)):
                checked = getattr(self, f"_checked_{name}", None)
                setattr(self, name, checked or partial(self._run, getattr(self.plugin, name)))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._names:
            raise AttributeError(name)
        return self._run(getattr, self.plugin, name)

    def __repr__(self) -> str:
        return repr(self.plugin)

    def _run(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        try:
            return function(*[_read_only(a) if isinstance(a, np.ndarray) else a for a in args], **kwargs)
        except PPRError, KeyboardInterrupt:
            raise
        except BaseException as error:
            raise self._fault(f"failed: {describe_fault(error, self._cls.__module__).rstrip('.')}") from error

    def _fault(self, what: str) -> PluginError:
        return PluginError(f"The {self._kind} {self._cls.name!r} {what}.")

    def _numbers(self, value: Any, shape: tuple[int | None, ...], what: str, allow_infinity: bool = False) -> Floats:
        """`value` as finite floats of that shape, None being any length."""
        try:
            array = np.asarray(value)
        except ValueError:
            array = np.asarray(None)
        if array.dtype.kind not in "fiub":
            raise self._fault(f"returned {type(value).__name__} as {what}, not an array of real numbers")
        if array.shape != shape and not (
            array.ndim == len(shape) and all(want in (None, got) for want, got in zip(shape, array.shape, strict=True))
        ):
            wanted = str(shape).replace("None", "any")
            raise self._fault(f"returned {what} of the wrong shape: {array.shape} in place of {wanted}")
        if np.isnan(array).any() if allow_infinity else not np.isfinite(array).all():
            raise self._fault(f"returned NaN or infinity in {what}")
        return array.astype(float, order="C", copy=not array.flags.writeable)

    def _require_probabilities(self, rows: Floats) -> None:
        if (rows < 0).any() or (np.abs(rows.sum(axis=1) - 1) > 1e-6).any():
            raise self._fault("returned probabilities that are negative or do not sum to one")

    def _state(self, state: Any) -> State:
        if not isinstance(state, dict):
            raise self._fault(f"returned {type(state).__name__} from fit, not a dict")
        if isinstance(state.get("path"), FitPath):
            return self._plain(state | {"path": None}) | {"path": state["path"]}
        return self._plain(state)

    def _plain(self, value: Any) -> Any:
        """Refuse now what could not be saved later."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, dict) and all(isinstance(key, str) for key in value):
            return {key: self._plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._plain(item) for item in value]
        if isinstance(value, str | int | float | None) or (
            isinstance(value, np.ndarray) and value.dtype.kind in "fiub"
        ):
            return value
        raise self._fault(
            f"kept a {type(value).__name__} that cannot be saved. "
            "Its state may hold only numbers, text, lists, dicts with text keys and numeric arrays"
        )


class SmootherGuard(Guard):
    _kind = "smoother"

    def _checked_smooth(self, z: Floats, y: Floats, w: Floats) -> Floats | Smoothed:
        result = self._run(self.plugin.smooth, z, y, w)
        if not isinstance(result, Smoothed):
            return self._numbers(result, z.shape, "the fitted values")
        values = self._numbers(result.values, z.shape, "the fitted values")
        df = None if result.df is None else float(self._numbers(result.df, (), "the degrees of freedom"))
        return Smoothed(values, None if result.curve is None else self._curve(result.curve), df, str(result.note))

    def _checked_basis(self, z: Floats) -> Floats:
        return self._numbers(self._run(self.plugin.basis, z), (len(z), None), "the basis")

    def _checked_penalty(self, size: int) -> Floats:
        result = self._run(self.plugin.penalty, size)
        shape = self._run(np.shape, result)
        return self._numbers(result, (None, size, size) if len(shape) == 3 else (size, size), "the penalty")

    def _checked_knot_penalty(self, knots: Floats) -> Floats:
        size = len(knots) - 4  # the number of cubic B-splines on those knots
        return self._numbers(self._run(self.plugin.knot_penalty, knots), (None, size, size), "the knot penalty")

    def _curve(self, curve: Any) -> Curve:
        if not isinstance(curve, Curve):
            raise self._fault(f"returned {type(curve).__name__} as its curve, not a Curve")
        knots = self._numbers(curve.knots, (None,), "the curve's knots")
        if len(knots) < 2 or not (knots[1:] > knots[:-1]).all():
            raise self._fault("returned a curve without two or more increasing knots")
        values = self._numbers(curve.values, knots.shape, "the curve's values")
        return Curve(knots, values, self._numbers(curve.slopes, knots.shape, "the curve's slopes"))


class ClassifierGuard(Guard):
    _kind = "classifier"

    def _checked_fit(self, scores: Floats, labels: Ints, w: Floats) -> State:
        return self._state(self._run(self.plugin.fit, scores, labels, w))

    def _checked_probabilities(self, state: State, scores: Floats) -> Floats:
        result = self._numbers(self._run(self.plugin.probabilities, state, scores), scores.shape, "the probabilities")
        self._require_probabilities(result)
        return result


class LearnerGuard(Guard):
    _kind = "learner"

    def _checked_fit(self, problem: Problem, context: Context) -> State:
        arrays: dict[str, Any] = {
            name: _read_only(value) for name, value in vars(problem).items() if isinstance(value, np.ndarray)
        }
        problem = replace(problem, **arrays)
        state = self._state(self._run(self.plugin.fit, problem, context))
        # Only here is it known how many outputs there must be, and whether they are probabilities.
        x = problem.x[:_PROBE_ROWS]
        probe = self._numbers(self._checked_predict(state, x), (len(x), len(problem.outputs)), "the predictions")
        if problem.classes and not getattr(self, "gives_scores", False):
            self._require_probabilities(probe)
        return state

    def _checked_predict(self, state: State, x: Floats) -> Floats:
        result = self._run(self.plugin.predict, state, x)
        if isinstance(result, np.ndarray) and result.ndim == 1:
            result = result[:, None]
        return self._numbers(result, (len(x), None), "the predictions")

    def _checked_held_out(self, state: State) -> tuple[Ints, Floats]:
        result = self._run(self.plugin.held_out, state)
        if not (isinstance(result, tuple) and len(result) == 2):
            raise self._fault("returned something other than (rows, outputs) from held_out")
        rows = self._numbers(result[0], (None,), "the held-out rows").astype(np.intp)
        return rows, self._numbers(result[1], (len(rows), None), "the held-out outputs")

    def _checked_grid(self, problem: Problem) -> dict[str, Any]:
        grid = self._run(self.plugin.grid, problem)
        if not (isinstance(grid, dict) and all(isinstance(v, list | tuple) for v in grid.values())):
            raise self._fault("returned a grid that is not a dict of lists")
        return grid

    def _checked_describe(self, state: State, features: tuple[str, ...], outputs: tuple[str, ...]) -> list[Block]:
        blocks = self._run(self.plugin.describe, state, features, outputs)
        if not (isinstance(blocks, list | tuple) and all(isinstance(block, get_args(Block)) for block in blocks)):
            raise self._fault("returned a description that is not a list of blocks from ppr.plugin.figures")
        return list(blocks)


class FamilyGuard(Guard):
    _kind = "family"

    def _checked_deviance(self, y: Floats, mean: Floats) -> Floats:
        return self._cells("deviance", y, mean)

    def _checked_gradient(self, y: Floats, mean: Floats) -> Floats:
        return self._cells("gradient", y, mean)

    def _checked_curvature(self, y: Floats, mean: Floats) -> Floats:
        return self._cells("curvature", y, mean)

    def _checked_intercept(self, y: Floats, w: Floats, offset: Floats | None = None) -> Floats:
        return self._numbers(self._run(self.plugin.intercept, y, w, offset), y.shape[1:], "the intercept")

    def _cells(self, method: str, y: Floats, mean: Floats) -> Floats:
        """One number for each response. Infinity passes: it tells the solver that a trial step went too far."""
        if np.shape(y) != np.shape(mean):
            y, mean = np.broadcast_arrays(y, mean)
        result = self._run(getattr(self.plugin, method), y, mean)
        return self._numbers(result, np.shape(y), f"the {method}", allow_infinity=True)


GUARDS: dict[Kind, type[Guard]] = {
    "smoother": SmootherGuard,
    "classifier": ClassifierGuard,
    "learner": LearnerGuard,
    "family": FamilyGuard,
}


def _read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.setflags(write=False)
    return view
