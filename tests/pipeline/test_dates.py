from dataclasses import replace
from datetime import date, time, timedelta

import numpy as np
import polars as pl
import pytest

from ppr.data import Calendar, Encoder, Roles, SpecialDay
from ppr.pipeline import Recipe, encode, train

ROLES = Roles("y", ("when", "x"))


def series(respond, n=1000, seed=0, hours=24):
    rng = np.random.default_rng(seed)
    when = np.datetime64("2018-01-01T00", "us") + np.arange(n) * np.timedelta64(hours, "h")
    frame = pl.DataFrame({"when": when, "x": rng.normal(size=n)})
    return frame.with_columns(y=respond(np.arange(n) * hours / 24, rng) + frame["x"].to_numpy())


def calendar_of(frame):
    return encode(frame, ROLES)[0].predictors[0].calendar


@pytest.mark.parametrize("learner", ["ppr", "linear", "mars"])
def test_a_straight_trend_carries_on_and_a_future_date_is_not_flagged(learner, registry):
    frame = series(lambda t, rng: 10 + t + 3 * rng.normal(size=len(t)), 1250)
    trained, future = train(frame[:1000], Recipe(ROLES, learner), registry), frame[1000:].with_columns(x=0.0)
    assert np.abs(trained.predict(future, registry) - (1010 + np.arange(250))).max() < 10
    assert set(trained.encoder.status(future)) == {""}
    mistyped = pl.DataFrame({"when": [date(2201, 1, 1), date(2001, 1, 1)], "x": 0.0})
    assert set(trained.encoder.status(mistyped)) == {"when outside the training range"}


def test_steady_growth_carries_on_under_a_log_link(registry):
    frame = series(lambda t, rng: rng.poisson(100 * np.exp(t / 500)), 1200)
    trained = train(frame[:1000], Recipe(ROLES, "linear", family="poisson"), registry)
    assert trained.predict(frame[-1], registry)[0] == pytest.approx(100 * np.exp(1199 / 500), rel=0.03)


def test_a_number_that_is_the_time_carries_its_trend_on(registry):
    frame = series(lambda t, rng: 2 * t + rng.normal(size=len(t)), 60).with_columns(when=pl.int_range(1960, 2020))
    trained = train(frame[:50], Recipe(replace(ROLES, time="when")), registry)
    assert trained.predict(frame[-1].with_columns(x=0.0), registry)[0] == pytest.approx(118, abs=3)


@pytest.mark.parametrize(
    "respond",
    [lambda t, rng: rng.normal(size=len(t)).cumsum(), lambda t, rng: np.minimum(t, 600) / 20 + rng.normal(size=len(t))],
    ids=["random walk", "growth that ended"],
)
def test_what_is_no_straight_trend_stays_level(respond, registry):
    future = pl.DataFrame({"when": [date(2021, 1, 4), date(2025, 1, 6)], "x": 0.0})
    for seed in range(8):
        trained = train(series(respond, seed=seed), Recipe(ROLES, "linear"), registry)
        assert np.ptp(trained.predict(future, registry)) < 0.2


def test_a_date_gives_only_the_cycles_that_the_rows_show():
    def noise(t, rng):
        return rng.normal(size=len(t))

    assert calendar_of(series(noise)) is None
    assert calendar_of(series(lambda t, rng: noise(t, rng) + (t % 7 > 4))) == Calendar(weekday=True)
    assert calendar_of(series(lambda t, rng: noise(t, rng) + np.sin(t / 58.13))) == Calendar(yearly=1)
    assert calendar_of(series(lambda t, rng: noise(t, rng) + np.sin(t / 58.13), 365)) is None
    assert calendar_of(series(lambda t, rng: noise(t, rng) + np.cos(4 * np.pi * t), hours=1)) == Calendar(daily=2)


def test_holidays_are_learned_and_one_storm_is_not(registry):
    when = pl.col("when").dt
    christmas = (when.month() == 12) & (when.day() == 25)
    last_monday = (when.month() == 5) & (when.day() > 24) & (when.weekday() == 1)
    frame = series(lambda t, rng: 0.5 * rng.normal(size=len(t)) - 12 * (t == 400), 6 * 365)
    frame = frame.with_columns(pl.col("y") - 8 * (christmas | last_monday))
    trained = train(frame[:-365], Recipe(ROLES, "linear"), registry)
    assert {day.name for day in trained.encoder.predictors[0].calendar.special} == {"25 December", "last Monday of May"}
    assert np.abs(trained.predict(frame[-365:], registry) - frame["y"][-365:].to_numpy()).max() < 2.5


def test_calendar_features_agree_with_the_real_calendar():
    days = [date(1968, 1, 1) + timedelta(k) for k in range(1500)]
    calendar = Calendar(weekday=True, special=(SpecialDay(11, 22, 3), SpecialDay(2, -7, 3), SpecialDay(2, 29)))
    x = np.column_stack([*calendar.encode(np.array([(day - date(1970, 1, 1)).days + 0.5 for day in days]))])
    assert x[:, :7].argmax(axis=1).tolist() == [day.weekday() for day in days]
    marked = [[str(days[k]) for k in np.flatnonzero(marks)][:2] for marks in x[:, 7:].T]
    assert marked == [["1968-11-28", "1969-11-27"], ["1968-02-29", "1969-02-27"], ["1968-02-29"]]


def test_times_of_day_and_durations_count_seconds_also_from_text():
    frame = pl.DataFrame({"at": [time(8), time(9, 30), time(23)], "y": [1.0, 2.0, 4.0]})
    frame = frame.with_columns(took=pl.Series([timedelta(hours=hours) for hours in (1, 53, 2)]))
    encoder = Encoder.fit(frame, Roles("y", ("at", "took")))
    typed = pl.DataFrame({"at": ["9:30"], "took": ["53:00:00"]})
    assert encoder.x(typed).tolist() == encoder.x(frame[1]).tolist() == [[34_200, 190_800]]
