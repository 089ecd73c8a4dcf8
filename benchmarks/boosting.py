"""The default fit and the average of ten against untuned CatBoost, on a folder of tables with five folds each.

The error is RMSE over the target's standard deviation, or log loss, over all held-out rows. Every learner gets one
thread. With CatBoost installed it is run and timed here too; otherwise its stored errors are used.
"""

import csv
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.common import options, print_table
from ppr import PPRClassifier, PPRRegressor
from ppr.arrays import Floats

Make = Callable[[bool], Any]  # given whether the target is a number


class Result(NamedTuple):
    error: float
    seconds: float  # of CPU time
    predicted: Floats
    models: list[Any]


def ppr(**settings: Any) -> Make:
    return lambda numeric: (PPRRegressor if numeric else PPRClassifier)(**settings)


def catboost(numeric: bool) -> Any:
    import catboost

    kind = catboost.CatBoostRegressor if numeric else catboost.CatBoostClassifier
    return kind(thread_count=1, verbose=0, allow_writing_files=False)


def linear(numeric: bool) -> Any:
    last = RidgeCV(np.logspace(-2, 3, 11)) if numeric else LogisticRegression(alpha=1 / 0.3, max_iter=500)
    return make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), last)


def cross_validate(path: Path, make: Make, indicators: bool = False) -> Result:
    """With `indicators`, the learner is given factors as 0/1 columns."""
    table = pd.read_csv(path, keep_default_na=False, na_values=[""])
    x, y, folds = table.iloc[:, :-1], table.iloc[:, -1].to_numpy(), np.loadtxt(path.with_suffix(".folds"))
    x = pd.get_dummies(x).to_numpy(float) if indicators else x
    numeric, predicted, models = y.dtype.kind in "if", np.empty(len(y)), []
    start = time.process_time()
    with threadpool_limits(1):
        for fold in np.unique(folds):
            test = folds == fold
            models.append(model := make(numeric).fit(x[~test], y[~test]))
            if numeric:
                predicted[test] = model.predict(x[test])
            else:  # the probability of the right class
                right = y[test][:, None] == np.asarray(model.classes_)
                predicted[test] = (model.predict_proba(x[test]) * right).sum(axis=1)
    error = np.sqrt(np.mean((predicted - y) ** 2) / y.var()) if numeric else -np.log(predicted.clip(1e-6)).mean()
    return Result(float(error), time.process_time() - start, predicted, models)


def geometric_mean(values: Any) -> float:
    return float(np.exp(np.nanmean(np.log(values))))


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--tables", type=Path, help="another folder of tables; it needs CatBoost")
    parser.add_argument("--average", action="store_true", help="also run the average of ten")
    arguments = parser.parse_args()
    with (arguments.shared / "reference" / "suite.csv").open() as file:
        stored = {(row["table"], row["learner"]): row for row in csv.DictReader(file)}
    PPRRegressor().fit(*np.split(np.random.default_rng(0).random((3000, 3)), [2], axis=1))  # load the kernels

    names, rows = [], []
    for path in sorted((arguments.tables or arguments.shared / "suite").glob("*.csv")):

        def reference(learner: str, field: str = "error", table: str = path.stem) -> float:
            return float(stored.get((table, learner), {}).get(field) or np.nan)

        ours = cross_validate(path, ppr())
        theirs = cross_validate(path, catboost, indicators=True) if find_spec("catboost") else None
        boosted = theirs.error if theirs else reference("catboost")
        averaged = cross_validate(path, ppr(n_average=10)).error if arguments.average else np.nan
        loadings = np.mean([model.model_.n_loadings for model in ours.models])
        row = {
            "Default": ours.error,
            "Over CatBoost": ours.error / boosted,
            "Average of 10 over CatBoost": averaged / boosted,
            "Over EBM": ours.error / reference("ebm"),
            "Over linear": ours.error / cross_validate(path, linear, indicators=True).error,
            "Loadings": loadings,
            "Over those at 30056bd": loadings / reference("ppr_30056bd", "loadings"),
            "CPU s": ours.seconds,
            "CatBoost's time over ours": theirs.seconds / ours.seconds if theirs else np.nan,
        }
        names.append(path.stem)
        rows.append(list(row.values()))
    means = [geometric_mean(column) if np.isfinite(column).any() else None for column in np.transpose(rows)]
    print_table(
        ["Table", *row], [*([name, *own] for name, own in zip(names, rows, strict=True)), ["geometric mean", *means]]
    )
    figures = np.array(rows)
    print(f"Tables won: {np.sum(figures[:, 1] < 1)} by the default, {np.sum(figures[:, 2] < 1)} by the average.")
    print(f"CatBoost's total time over ours: {figures[:, 7] @ figures[:, 8] / figures[:, 7].sum():.2f}")


if __name__ == "__main__":
    main()
