"""Counts and amounts: held-out deviance beside R's glm and gam and LightGBM, relativities, and the cost of a family."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor

from benchmarks.common import options, print_table, run_r, timed
from benchmarks.synthetic import four_ridges
from ppr import PPRRegressor
from ppr.arrays import Floats
from ppr.figures import Cell
from ppr.plugin.registry import built_in_registry

TABLES = {"insurance_claims": "poisson", "doctor_visits": "poisson", "bikeshare": "poisson", "medical_cost": "gamma"}
# A smooth for each column with enough values, and a slope for each other.
R_CODE = """
d <- data.frame(x); d$y <- y[, 1]; d$e <- log(exposure[, 1]); columns <- names(d)[seq_len(ncol(x))]
terms <- ifelse(sapply(d[columns], function(v) length(unique(v))) > 12, sprintf("s(%s)", columns), columns)
out <- list(glm = d$y, gam = d$y)
for (k in unique(folds[, 1])) {
  test <- folds[, 1] == k
  fit <- glm(reformulate(c(columns, "offset(e)"), "y"), FAMILY(link = "log"), d[!test, ])
  out$glm[test] <- suppressWarnings(predict(fit, d[test, ], type = "response"))
  fit <- mgcv::gam(reformulate(c(terms, "offset(e)"), "y"), FAMILY(link = "log"), d[!test, ], method = "REML")
  out$gam[test] <- predict(fit, d[test, ], type = "response")
}
"""
R_FAMILIES = {"poisson": "quasipoisson", "gamma": "Gamma"}


def load(shared: Path, name: str) -> tuple[pd.DataFrame, Floats, Floats | None, Floats]:
    """Predictors, target, exposure and folds."""
    if name == "insurance_claims":
        table = pd.read_csv(shared / "data" / f"{name}.csv", dtype={"District": str})
        folds = np.random.default_rng(0).permutation(len(table)) % 8.0
        return table[["District", "Group", "Age"]], table.Claims.to_numpy(float), table.Holders.to_numpy(float), folds
    table = pd.read_csv(path := shared / "suite" / f"{name}.csv")
    return table.iloc[:, :-1], table.iloc[:, -1].to_numpy(float), None, np.loadtxt(path.with_suffix(".folds"))


def deviance_row(shared: Path, name: str, family: str) -> list[Cell]:
    x, y, given, folds = load(shared, name)
    exposure = np.ones(len(y)) if given is None else given
    columns = pd.get_dummies(x, drop_first=True).to_numpy(float)
    in_r = run_r(R_CODE.replace("FAMILY", R_FAMILIES[family]), x=columns, y=y, exposure=exposure, folds=folds)
    ours, boosted = np.empty((2, len(y)))
    for fold in np.unique(folds):
        test, train = folds == fold, folds != fold
        own = [{} if given is None else {"exposure": given[rows]} for rows in (train, test)]
        ours[test] = PPRRegressor(family=family).fit(x[train], y[train], **own[0]).predict(x[test], **own[1])
        model = LGBMRegressor(objective=family, verbose=-1, n_jobs=1)
        model.fit(columns[train], (y / exposure)[train], sample_weight=exposure[train])
        boosted[test] = model.predict(columns[test]) * exposure[test]
    loss = built_in_registry().create("family", family)
    return [name, family, *(loss.deviance(y, own).mean() for own in (ours, in_r["glm"], in_r["gam"], boosted))]


def relativity_rows(shared: Path) -> Iterator[list[Cell]]:
    """The claims predicted if every cell had a level, over those if it had the first."""
    x, y, exposure, _ = load(shared, "insurance_claims")
    assert exposure is not None
    columns = pd.get_dummies(x, drop_first=True)
    code = "out <- list(slopes = coef(glm(y[, 1] ~ x + offset(log(exposure[, 1])), poisson))[-1])"
    slopes = run_r(code, x=columns.to_numpy(float), y=y, exposure=exposure)["slopes"]
    model = PPRRegressor().fit(x, y, exposure=exposure)
    for name, slope in zip(columns, slopes, strict=True):
        column, level = name.split("_", 1)
        here, first = (
            model.predict(x.assign(**{column: own}), exposure=exposure).sum() for own in (level, min(x[column]))
        )
        yield [f"{column} {level}", here / first, np.exp(slope), here / first / np.exp(slope)]


def cost_row(rows: int) -> list[Cell]:
    rng = np.random.default_rng(0)
    x, sums = four_ridges(rng, rows, 10)
    mean = np.exp(1 + sums / 2)
    targets = {
        "gaussian": sums + 0.7 * rng.normal(size=rows),
        "poisson": rng.poisson(mean),
        "gamma": rng.gamma(8, mean / 8),
    }
    repeats = 7 if rows < 100_000 else 2
    seconds = [timed(lambda: PPRRegressor(family=name).fit(x, y), repeats)[0] for name, y in targets.items()]  # noqa: B023
    return [rows, seconds[0], seconds[1] / seconds[0], seconds[2] / seconds[0]]


def main() -> None:
    shared = options(__doc__).parse_args().shared
    print_table(["Level", "PPR", "glm", "Ratio"], relativity_rows(shared))
    print_table(
        ["Table", "Family", "PPR", "glm", "gam", "LightGBM"], (deviance_row(shared, *own) for own in TABLES.items())
    )
    print_table(
        ["Rows", "Gaussian, s", "Poisson over it", "Gamma over it"], map(cost_row, (1_000, 10_000, 100_000, 1_000_000))
    )


if __name__ == "__main__":
    main()
