from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pytest

from ppr.errors import InputError, PluginError
from ppr.plugin import option
from ppr.plugin.options import describe_options, validate_options


@dataclass(frozen=True)
class Many:
    name: str = "many"
    span: float | Literal["auto"] = option("auto", "How wide.", minimum=0, maximum=1)
    max_terms: int | None = None
    degree: Literal[1, 2] = 1
    robust: bool = False
    spans: tuple[float, ...] = option((0.1,), minimum=0)
    inner: dict[str, Any] = option({})


def test_fields_are_described():
    assert [(o.label, o.kind, o.choices, o.optional) for o in describe_options(Many)] == [
        ("Span", "float", ("auto",), False),
        ("Max terms", "int", (), True),
        ("Degree", "choice", (1, 2), False),
        ("Robust", "bool", (), False),
        ("Spans", "list", (), False),
        ("Inner", "mapping", (), False),
    ]


@pytest.mark.parametrize(
    ("name", "given", "parsed"),
    [
        ("span", " 0.5", 0.5),
        ("span", "Auto", "auto"),
        ("max_terms", "none", None),
        ("max_terms", np.int64(3), 3),
        ("degree", "2", 2),
        ("robust", "true", True),
        ("spans", "0.1, 0.5", (0.1, 0.5)),
        ("spans", [0.2], (0.2,)),
        ("inner", '{"a": 1}', {"a": 1}),
    ],
)
def test_values_take_their_fields_type(name, given, parsed):
    assert validate_options(Many, {name: given}) == {name: parsed}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"span": 2}, r"span must be a number \(at least 0, at most 1\) or auto, not 2"),
        ({"span": "nan"}, "span must be"),
        ({"max_terms": 2.5}, "a whole number or none"),
        ({"degree": 3}, "1 or 2"),
        ({"spans": "0.1,-1"}, "at least 0"),
        ({"spam": 1}, "many has no option 'spam'. Its options are span, max_terms"),
    ],
)
def test_a_bad_value_says_what_is_wanted(options, message):
    with pytest.raises(InputError, match=message):
        validate_options(Many, options)


def test_an_option_needs_a_default():
    with pytest.raises(PluginError, match="'width' needs a default"):
        describe_options(dataclass(type("Bare", (), {"__annotations__": {"width": float}})))
