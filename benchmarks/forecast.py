"""Chicago's last 364 days of ridership, forecast from the years before, beside LightGBM given calendar columns."""

import time

import lightgbm
import numpy as np
import polars as pl

from benchmarks.common import options, print_table
from ppr import PPRRegressor, read_table

DAYS = 364


def with_calendar(x: pl.DataFrame) -> np.ndarray:
    """What an analyst would give a tree in place of the date."""
    date = pl.col("date").dt
    calendar = {"weekday": date.weekday(), "day": date.day(), "month": date.month(), "of_year": date.ordinal_day()}
    return x.with_columns(**calendar, year=date.year()).drop("date").to_numpy()


def main() -> None:
    shared = options(__doc__).parse_args().shared
    table = read_table(shared / "data" / "chicago_ridership.csv")
    x, y = table.drop("ridership"), table["ridership"].to_numpy()
    PPRRegressor().fit(x[:200], y[:200])  # so that loading the kernels is not timed
    rivals = {
        "LightGBM, given calendar columns": (lightgbm.LGBMRegressor(verbose=-1, n_jobs=1), with_calendar(x)),
        "PPR, given the date": (PPRRegressor(), x),
        "PPR, without the date": (PPRRegressor(), x.drop("date")),
    }
    results = []
    for name, (model, inputs) in rivals.items():
        start = time.process_time()
        model.fit(inputs[:-DAYS], y[:-DAYS])
        seconds = time.process_time() - start
        results.append((name, float(np.sqrt(np.mean((model.predict(inputs[-DAYS:]) - y[-DAYS:]) ** 2))), seconds))
    rows = [[name, error, error / results[0][1], seconds] for name, error, seconds in results]
    print_table(["Model", "RMSE", "Over LightGBM", "CPU seconds"], rows)


if __name__ == "__main__":
    main()
