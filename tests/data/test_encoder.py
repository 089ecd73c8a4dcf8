from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest

from ppr.data import Encoder, Roles, as_frame, load_sample, refuse_numbers_as_text, row_notes, settle_task, usable_rows
from ppr.errors import InputError

FRAME = pl.DataFrame(
    {
        "size": [1.0, 2.0, None, 4.0, 8.0],
        "town": ["b", "a", "c", "b", None],
        "sold": [True, False, True, True, False],
        "price": [1.0, 10.0, 100.0, 5.0, 7.0],
    }
)
ROLES = Roles("price", ("size", "town", "sold"))


def test_features():
    encoder = Encoder.fit(FRAME, ROLES)
    towns = ("town = a", "town = b", "town = c", "town is missing")
    assert encoder.feature_names == ("size", "size is missing", *towns, "sold = true")
    assert encoder.x(FRAME)[[0, 2, 4]].tolist() == [[1, 0, 0, 1, 0, 0, 1], [2, 1, 0, 0, 1, 0, 1], [8, 0, 0, 0, 0, 1, 0]]


def test_new_rows_are_matched_by_name_and_flagged():
    encoder = Encoder.fit(FRAME, ROLES)
    new = pl.DataFrame({"sold": [1, 0, None], "extra": "e", "town": ["b", "z", "a"], "size": ["3", "9", "inf"]})
    assert encoder.x(new).tolist() == [[3, 0, 0, 1, 0, 0, 1], [9, 0, 0.2, 0.4, 0.2, 0.2, 0], [2, 1, 1, 0, 0, 0, 1]]
    flags = ["", "size outside the training range; unseen level of town", "imputed size; imputed sold"]
    assert encoder.status(new).to_list() == flags
    assert encoder.x(new.clear()).shape == (0, 7)
    assert encoder.read_options().expected == {"size": "number", "town": "text", "sold": "boolean", "price": "number"}
    with pytest.raises(InputError, match=r"no column 'town'. Did you mean 'Town'"):
        encoder.x(new.rename({"town": "Town"}))


def test_row_order_and_rows_of_weight_zero_change_nothing():
    frame = load_sample("penguins").frame.with_columns(w=1.0)
    roles = Roles("species", frame.columns[:6], "w", transforms={"body_mass_g": "log"})
    junk = frame.head(200).with_columns(island=pl.lit("x"), species=pl.lit("y"), body_mass_g=-1, w=0.0)
    mixed = pl.concat([junk, frame], how="vertical_relaxed").sample(fraction=1, shuffle=True, seed=1)
    assert Encoder.fit(mixed, roles) == Encoder.fit(frame, roles)


def test_rare_levels_are_pooled():
    encoder = Encoder.fit(pl.DataFrame({"g": ["a", "b"] * 19 + ["c", "d"]}).with_row_index("y"), Roles("y", ["g"]))
    assert encoder.feature_names == ("g = a", "g = b", "g = (other)") and "2 rare levels" in encoder.notes()[0]
    new = pl.DataFrame({"g": ["d", "new"]})
    assert encoder.x(new).tolist() == [[0, 0, 1], [0.475, 0.475, 0.05]]
    assert encoder.status(new).to_list() == ["", "unseen level of g"]


@pytest.mark.parametrize("classes", [(0, 1), (-1.5, 2.0), (False, True), ("no", "yes"), (2, 10)])
def test_class_labels_never_invert(classes):
    frame = pl.DataFrame({"x": range(4), "y": [classes[1], classes[0], classes[1], classes[1]]})
    encoder = Encoder.fit(frame, Roles("y", ["x"]))
    assert encoder.classes == classes and type(encoder.classes[0]) is type(classes[0])
    assert encoder.y(frame).tolist() == [[0, 1], [1, 0], [0, 1], [0, 1]]
    assert encoder.labels(frame.cast({"y": pl.String})).tolist() == [1, 0, 1, 1]
    assert encoder.labels(pl.DataFrame({"y": ["other", None]})).tolist() == [-1, -1]


def test_the_task_follows_the_target_unless_it_is_given():
    frame = pl.DataFrame({"x": range(4), "two": [0, 1, 0, None], "three": [1, 2, 3, 1], "text": list("abab")})

    def task(target, **more):
        return settle_task(frame, Roles(target, ["x"], **more)).task

    assert task("two") == task("text") == task("three", kinds={"three": "category"}) == "classification"
    assert task("three") == task("two", task="regression") == task(["two", "three"]) == "regression"


def test_a_stray_word_neither_makes_classes_of_a_quantity_nor_blanks_its_numbers():
    frame = pl.DataFrame({"x": range(20), "y": [*map(str, range(19)), "<5"]})
    with pytest.raises(InputError, match="text in row 20, such as '<5'"):
        Encoder.fit(frame, Roles("y", ["x"]))
    roles = Roles("y", ["x"], kinds={"y": "number"})
    assert Encoder.fit(frame, roles).targets[0].high == 18
    with pytest.raises(InputError, match="the text '1,5'"):
        Encoder.fit(frame.with_columns(pl.col("y").replace("1", "1,5")), roles)


def test_transforms_are_undone():
    encoder = Encoder.fit(FRAME, replace(ROLES, transforms={"price": "log", "size": "sqrt"}))
    assert (encoder.outputs, encoder.feature_names[0]) == (("log(price)",), "sqrt(size)")
    assert encoder.x(FRAME)[3, 0] == 2
    assert np.allclose(encoder.restore(encoder.y(FRAME))[:, 0], FRAME["price"])
    assert encoder.status(FRAME.with_columns(size=-1))[0] == "imputed size"


def test_dates_count_days_and_numbers_can_be_categories():
    frame = pl.DataFrame({"day": [date(1970, 1, d) for d in (2, 3, 11)], "code": [10.0, 2.0, 2.5], "y": [1, 2, 3]})
    encoder = Encoder.fit(frame, Roles("y", ["day", "code"], kinds={"code": "category"}))
    assert encoder.feature_names == ("day", "code = 2", "code = 2.5", "code = 10")
    assert encoder.x(pl.DataFrame({"day": ["1970-01-05", "soon"], "code": 10})).tolist() == [[4, 0, 0, 1], [2, 0, 0, 1]]
    assert encoder.x(pl.DataFrame({"day": ["?"], "code": "2.0"})).tolist() == [[2, 1, 0, 0]]


def test_rows_left_out_are_named():
    frame = FRAME.with_columns(price=pl.Series([1, None, 0, 5, 7]), w=pl.Series([1, 1, -1, 0, 2]))
    roles = replace(ROLES, weight="w", excluded_rows=[2], transforms={"price": "log"})
    assert usable_rows(frame, roles).tolist() == [0, 4]
    assert [note.split(": ")[1] for note in row_notes(frame, roles)] == ["row 3.", "row 2.", "row 4."]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"transforms": {"zero": "log"}, "predictors": ["zero"]}, "log of 'zero'.* rows 1 and 4"),
        ({"transforms": {"town": "log"}}, "category"),
        ({"targets": ()}, "Choose a target"),
        ({"predictors": ()}, "at least one predictor"),
        ({"predictors": ["price"]}, "'price' has two"),
        ({"weight": "minus"}, "'minus' is not in row 2"),
        ({"weight": "town", "predictors": ["size"]}, "'town' is not in rows 1, 2, 3 and 4"),
        ({"targets": "town", "predictors": ["size"], "task": "regression"}, "holds text"),
        ({"targets": ["town", "price"], "predictors": ["size"]}, "Several targets"),
        ({"kinds": {"town": "number"}}, "must hold numbers"),
        ({"task": "sorting"}, "not a task"),
    ],
)
def test_mistakes_in_roles_are_named(changes, cause):
    frame = FRAME.with_columns(zero=pl.Series([0, 1, 2, 0, 3]), minus=pl.Series([1, -1, 1, 1, 1]))
    with pytest.raises(InputError, match=cause):
        Encoder.fit(frame, replace(ROLES, **changes))


def test_a_pandas_category_stays_levels_even_of_numbers():
    table = pd.DataFrame({"code": pd.Categorical([10, 2, None]), "band": pd.cut([1, 5, 9], [0, 4, 10])})
    frame = as_frame(table)
    assert frame.rows() == [("10", "(0, 4]"), ("2", "(4, 10]"), (None, "(4, 10]")]
    assert [Roles().kind(column) for column in frame] == ["category", "category"]


@pytest.mark.parametrize("cell", ["1,5", "12%", "13/02/2024"])
def test_a_spelled_number_in_a_new_frame_is_never_taken_for_a_gap(cell):
    encoder = Encoder.fit(pl.DataFrame({"x": [1, 2, 3], "y": [1, 2, 4]}), Roles("y", "x"))
    assert encoder.x(pl.DataFrame({"x": ["3", "?"]})).tolist() == [[3], [2]]
    with pytest.raises(InputError, match=f"'x' has the text '{cell}'"):
        encoder.x(pl.DataFrame({"x": ["3", cell]}))


def test_numbers_as_text_are_refused_but_codes_are_not():
    numbers = [f"{n}.5" for n in range(20)]
    refuse_numbers_as_text(
        pl.DataFrame({"zip": [f"{n:05}" for n in range(20)], "x": pl.Series(numbers, dtype=pl.Categorical)})
    )
    for cells, named in ((numbers, "0.5"), ([*numbers, "?"], "[?]")):
        with pytest.raises(InputError, match=f"numbers as text, and has '{named}'"):
            refuse_numbers_as_text(pl.DataFrame({"x": cells}))


def test_arrays_and_pandas_become_frames():
    array = np.arange(6.0).reshape(3, 2)
    frame = as_frame(array)
    array[:] = -1
    assert frame.to_dict(as_series=False) == {"x1": [0, 2, 4], "x2": [1, 3, 5]}
    assert as_frame([[1, "a"], [np.nan, None]], ["p", "q"]).rows() == [(1, "a"), (None, None)]
    mixed = pd.DataFrame(
        {"s": ["a", None], "i": pd.array([1, None]), "c": pd.Categorical(["u", None]), 7: [True, False]}
    )
    assert as_frame(mixed).rows(named=True) == [
        {"s": "a", "i": 1, "c": "u", "7": True},
        {"s": None, "i": None, "c": None, "7": False},
    ]
    with pytest.raises(InputError, match="3 dimensions"):
        as_frame(np.zeros((2, 2, 2)))
