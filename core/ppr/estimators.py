"""PPR as scikit-learn estimators, on the same workflow as the window and the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ppr.arrays import Floats
from ppr.data import Number, Roles, as_frame, refuse_numbers_as_text, unique_names
from ppr.data.columns import numbered_names
from ppr.data.wording import require_columns
from ppr.engine import Settings
from ppr.errors import InputError
from ppr.model import FitPath, Model
from ppr.pipeline import Decision, Recipe, Trained, encode_array, train_encoded
from ppr.pipeline.counts import MAX_REPEATS
from ppr.plugin.options import describe_options
from ppr.plugin.registry import Registry, default_registry
from ppr.selection.vote import by_name
from ppr.task import Task
from ppr.workflows.fit import fit


@dataclass(eq=False, repr=False)
class _PPR(BaseEstimator):
    """What both estimators share. `X` is an array, or a pandas or polars frame that may hold text and gaps."""

    n_terms: int | str = "auto"
    max_terms: int | None = None
    smoother: str = "spline"
    smoother_options: Mapping[str, Any] | None = None
    solver: str = "auto"
    n_average: int = 1
    random_state: Any = 0
    _: KW_ONLY
    monotone: Mapping[str | int, int] | Sequence[int] | None = None
    max_predictors: int | None = None
    sparse: bool = True
    transform_predictors: bool = True  # scikit-learn takes any estimator with a `transform` for a transformer
    automatic: bool = True
    criterion: str = Settings.criterion
    starts: int = Settings.starts
    relative_tolerance: float = Settings.relative_tolerance
    absolute_tolerance: float = Settings.absolute_tolerance

    @property
    def path_(self) -> FitPath:
        """The model at every size that was fitted, and the steps that led there."""
        check_is_fitted(self)
        return self.trained_.state["path"]

    @property
    def model_(self) -> Model:
        """The chosen model: its directions, curves and coefficients."""
        return self.path_.model

    @property
    def n_terms_(self) -> int:
        return self.path_.chosen.n_terms

    def __sklearn_is_fitted__(self) -> bool:
        return "trained_" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "trained_" in state:  # steps build their models on demand, from the solver's own state
            kept = self.trained_.state | {"path": replace(self.path_, steps=())}
            state["trained_"] = replace(self.trained_, state=kept)
        return state

    def _recipe(self, registry: Registry) -> Recipe:
        fields = describe_options(registry.get("learner", "ppr"))
        options = {field.name: getattr(self, field.name) for field in fields if hasattr(self, field.name)}
        options["transform"] = self.transform_predictors
        options["smoother_options"] = dict(self.smoother_options or {})
        seed = self.random_state
        if isinstance(seed, Integral) and seed < 0:
            raise InputError(f"random_state must be zero or more, not {seed}.")
        seed = int(seed) if isinstance(seed, Integral) else check_random_state(seed).randint(2**31)
        return Recipe(Roles(), options=options, seed=seed)

    def _forget(self) -> None:
        """So that a fit that fails leaves no half of an earlier one."""
        if self.__sklearn_is_fitted__():
            del self.trained_

    def _fit(
        self,
        X: Any,
        y: np.ndarray,
        sample_weight: Any,
        classes: Sequence[str] = (),
        exposure: Any = None,
        **settings: Any,
    ) -> None:
        """`y` holds responses by column, or positions in `classes`. `settings` are fields of the recipe."""
        table, registry = _as_table(X, self), default_registry()
        validate_data(self, X if _is_frame(X) else table, skip_check_array=True)
        self._by_name = _is_frame(X)
        if isinstance(table, pl.DataFrame):
            refuse_numbers_as_text(table)
        w = _as_weights(sample_weight, len(y))
        check_consistent_length(table, y)
        names = table.columns if isinstance(table, pl.DataFrame) else numbered_names(table.shape[1])
        wanted = ["y"] if classes or y.shape[1] == 1 else [f"y{j + 1}" for j in range(y.shape[1])]
        *targets, weight, exposed = unique_names([*names, *wanted, "weight", "exposure"])[len(names) :]
        roles = Roles(
            tuple(targets),
            tuple(names),
            weight,
            task="classification" if classes else "regression",
            exposure=None if exposure is None else exposed,
            monotone=_by_column(self.monotone, names),
            automatic=self.automatic,
            keep_strays=getattr(self, "keep_strays", False),
        )
        recipe = replace(self._recipe(registry), roles=roles, **settings)
        may_count = len(w) < MAX_REPEATS and w.max() > 1 and (w == w.round()).all()
        if _is_complete(table) and exposure is None and not may_count:
            rows = np.flatnonzero(w)
            if len(rows) < len(w):
                table, y, w = table[rows], y[rows], w[rows]
            encoder, problem = encode_array(table, y, w, roles, classes)
            self.trained_: Trained = train_encoded(encoder, problem, recipe, registry, Task(), rows=rows)
            return
        columns = dict(zip(targets, [pl.Series(classes).gather(y)] if classes else y.T, strict=True))
        columns[weight] = w
        if exposure is not None:
            columns[exposed] = _as_exposure(exposure, len(y))
        extra = [pl.Series(name, values) for name, values in columns.items()]
        self.trained_ = fit(as_frame(table).with_columns(extra), recipe, registry)

    def _outputs(self, X: Any) -> Floats:
        """For one unit of exposure. Columns are matched by name where both tables are frames, else by position."""
        check_is_fitted(self)
        trained, table = self.trained_, _as_table(X, self)
        encoder = trained.encoder
        if not (_is_frame(X) and self._by_name):
            if table.shape[1] != len(encoder.predictors):
                expected = f"{type(self).__name__} is expecting {len(encoder.predictors)} features as input"
                raise InputError(f"X has {table.shape[1]} features, but {expected}.")
            if all(isinstance(p, Number) and len(p.features) == 1 for p in encoder.predictors) and _is_complete(table):
                return trained.outputs_at(table, default_registry())
            table = as_frame(table, trained.recipe.roles.predictors)
        return trained.outputs_at(encoder.x(table), default_registry())


@dataclass(eq=False, repr=False, kw_only=True)
class PPRRegressor(RegressorMixin, _PPR):
    """Projection pursuit regression of one response, or of several that share their terms.

    The options are those of the `ppr` learner. `trained_` is the fitted pipeline, `path_` its model at every size,
    and `model_` the chosen one, of `n_terms_` terms.
    """

    family: str = "auto"
    quantile: float | None = None
    family_options: Mapping[str, Any] | None = None
    keep_strays: bool = False
    response_weights: Sequence[float] | None = None

    @property
    def family_(self) -> str:
        """The family that was used. `trained_.family_reason` says why "auto" chose it."""
        check_is_fitted(self)
        return self.trained_.family

    def fit(self, X: Any, y: Any, sample_weight: Any = None, exposure: Any = None) -> Self:
        """With an `exposure` for each row, such as years insured, the response is taken to be in proportion to it."""
        self._forget()
        family, options = self.family, dict(self.family_options or {})
        if self.quantile is not None and family in ("auto", "quantile"):
            family = "quantile"
            options["quantile"] = self.quantile
        y = check_array(_required(y, self), dtype=np.float64, ensure_2d=False, input_name="y", estimator=self)
        self._fit(X, y.reshape(len(y), -1), sample_weight, exposure=exposure, family=family, family_options=options)
        self._one_response = y.ndim == 1
        return self

    def predict(self, X: Any, exposure: Any = None) -> Floats:
        """Without an `exposure`, a model that was fitted with one predicts for one unit of it."""
        outputs = self._outputs(X)
        if exposure is not None:
            if self.trained_.encoder.exposure is None:
                raise InputError("This model was fitted without an exposure, so it cannot predict for one.")
            outputs = outputs * _as_exposure(exposure, len(outputs))[:, None]
        return outputs[:, 0] if self._one_response else outputs

    def score(self, X: Any, y: Any, sample_weight: Any = None, exposure: Any = None) -> float:
        """R squared."""
        return float(r2_score(y, self.predict(X, exposure), sample_weight=sample_weight))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


@dataclass(eq=False, repr=False, kw_only=True)
class PPRClassifier(ClassifierMixin, _PPR):
    """Projection pursuit on class indicators, whose scores a classifier plugin turns into probabilities.

    `priors` maps a class to its share where the model will be used; `costs[actual][predicted]` prices each mistake;
    with a `threshold`, the class `positive` is chosen when its probability reaches it. The rest is as in
    `PPRRegressor`.
    """

    classifier: str = "calibrated"
    classifier_options: Mapping[str, Any] | None = None
    positive: Any = None
    priors: Mapping[Any, float] | None = None
    costs: Mapping[Any, Mapping[Any, float]] | None = None
    threshold: float | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._forget()
        y = column_or_1d(check_array(_required(y, self), dtype=None, ensure_2d=False, input_name="y"), warn=True)
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        names = {label: str(label) for label in classes.tolist()}
        rule = {"classifier": self.classifier, "classifier_options": dict(self.classifier_options or {})}
        self._fit(X, labels, sample_weight, list(names.values()), decision=self._decision(names), **rule)
        self.classes_ = classes
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Rows by `classes_`."""
        return by_name(self._outputs(X), self.trained_.classes, self._names())

    def predict(self, X: Any) -> np.ndarray:
        outputs, names = self._outputs(X), self._names()
        return self.classes_[[names.index(name) for name in self.trained_.classes]][self.trained_.choose(outputs)]

    def _names(self) -> tuple[str, ...]:
        return tuple(map(str, self.classes_.tolist()))

    def _decision(self, names: Mapping[Any, str]) -> Decision:
        def named(by_label: Mapping[Any, Any] | None) -> dict[str, Any]:
            return {names.get(label, str(label)): value for label, value in (by_label or {}).items()}

        positive = None if self.positive is None else names.get(self.positive, str(self.positive))
        costs = {actual: named(row) for actual, row in named(self.costs).items()}
        decision = Decision(positive, named(self.priors) or None, costs or None, self.threshold)
        decision.check(list(names.values()))
        return decision


def _required(y: Any, estimator: BaseEstimator) -> Any:
    if y is None:
        raise InputError(f"{type(estimator).__name__} requires y to be passed, but the target y is None.")
    if isinstance(y, pl.Series | pl.DataFrame) and any(column.has_nulls() for column in pl.DataFrame(y)):
        raise InputError("The target y has gaps. Leave those rows out.")
    return y


def _is_frame(X: Any) -> bool:
    return isinstance(X, pl.DataFrame) or (hasattr(X, "iloc") and X.ndim == 2)


def _as_table(X: Any, estimator: BaseEstimator) -> Any:
    """A float array, which is not copied if it is one already; or a polars frame, where `X` is a frame or has text."""
    if _is_frame(X):
        return as_frame(X)
    array = check_array(X, dtype=None, ensure_all_finite=False, estimator=estimator)
    try:
        return array.astype(float, copy=False)
    except ValueError:
        return as_frame(X)


def _is_complete(table: Any) -> bool:
    return isinstance(table, np.ndarray) and bool(np.isfinite(table.sum()))


def _as_weights(sample_weight: Any, n_rows: int) -> Floats:
    w = np.asarray(1.0 if sample_weight is None else sample_weight, dtype=float)
    if w.shape not in ((), (n_rows,)):
        raise InputError(f"sample_weight must hold one weight for each of the {n_rows} rows, not shape {w.shape}.")
    if not (np.isfinite(w).all() and (w >= 0).all() and w.any()):
        raise InputError("Each weight must be finite and zero or more, and not all may be zero.")
    return np.full(n_rows, w)


def _as_exposure(exposure: Any, n_rows: int) -> Floats:
    values = np.asarray(exposure, dtype=float)
    if values.shape not in ((), (n_rows,)):
        raise InputError(f"exposure must hold one value for each of the {n_rows} rows, not shape {values.shape}.")
    if not (np.isfinite(values).all() and (values >= 0).all()):
        raise InputError("Each exposure must be finite and zero or more.")
    return np.full(n_rows, values)


def _by_column(monotone: Any, names: Sequence[str]) -> dict[str, int]:
    """From signs by name, by position, or one for each column. Zero leaves a column free."""
    if monotone is None:
        return {}
    if not isinstance(monotone, Mapping):
        if np.shape(monotone) != (len(names),):
            raise InputError(f"monotone must map columns to signs, or list one for each of the {len(names)} columns.")
        monotone = dict(zip(names, monotone, strict=True))
    positions = dict(enumerate(names))
    signs = {str(key) if str(key) in names else positions.get(key, str(key)): sign for key, sign in monotone.items()}
    require_columns(signs, names)
    return {name: sign for name, sign in signs.items() if sign != 0}
