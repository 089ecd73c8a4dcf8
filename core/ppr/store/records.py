"""The records of the file format: the only things that a file can ask to have built.

Their names and fields are a promise to users, listed in docs/file-format.md and held to it by a test. A class may be
renamed or moved freely. A change to its fields needs a migration.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from functools import cache
from importlib import import_module
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from ppr.errors import InputError
from ppr.model import Model
from ppr.model.path import Deferred, built

# Classes are imported on first use, so that predicting does not load what only validation needs.
RECORDS = {
    "read_options": "ppr.data:ReadOptions",
    "roles": "ppr.data:Roles",
    "encoder": "ppr.data:Encoder",
    "number": "ppr.data:Number",
    "calendar": "ppr.data:Calendar",
    "special_day": "ppr.data:SpecialDay",
    "category": "ppr.data:Category",
    "classes": "ppr.data:Classes",
    "curve": "ppr.model:Curve",
    "term": "ppr.model:Term",
    "shape": "ppr.model:Shape",
    "scaling": "ppr.model:Scaling",
    "model": "ppr.model:Model",
    "size": "ppr.model:Size",
    "step": "ppr.model:Snapshot",
    "path": "ppr.model:FitPath",
    "recipe": "ppr.pipeline:Recipe",
    "decision": "ppr.pipeline:Decision",
    "trained": "ppr.pipeline:Trained",
    "trend": "ppr.pipeline:Trend",
    "unusual": "ppr.pipeline:Unusual",
    "held_out": "ppr.pipeline:HeldOut",
    "plan": "ppr.selection:Plan",
    "predictions": "ppr.selection:Predictions",
    "size_curve": "ppr.selection:SizeCurve",
    "score": "ppr.selection:Score",
    "trial": "ppr.selection:Trial",
    "standing": "ppr.selection:Standing",
    "validation": "ppr.selection:Validation",
    "tuning": "ppr.selection:Tuning",
    "comparison": "ppr.selection:Comparison",
    "contents": "ppr.store.contents:Contents",
}
_BY_CLASS_NAME = {home.partition(":")[2]: name for name, home in RECORDS.items()}

Check = Callable[[Any], bool]


@cache
def class_of(name: str) -> type:
    module, _, attribute = RECORDS[name].partition(":")
    return getattr(import_module(module), attribute)


@cache
def field_types(name: str) -> dict[str, Any]:
    """The record's fields, in order, with their annotations."""
    cls = class_of(name)
    hints = get_type_hints(cls)
    types = {field.name: hints[field.name] for field in fields(cls) if field.init}
    if issubclass(cls, Deferred):  # in memory it holds a function that builds its model; a file holds the model
        return dict(("model", Model) if name == "build" else (name, hint) for name, hint in types.items())
    return types


def take_apart(value: Any) -> tuple[str, dict[str, Any]]:
    name = _name_of(type(value))
    values = {field: getattr(value, field) for field in field_types(name)}
    _check(name, values)  # so that nothing is saved that would then be refused
    return name, values


def build(name: str, values: dict[str, Any]) -> Any:
    _check(name, values)
    if issubclass(class_of(name), Deferred):
        values["build"] = built(values.pop("model"))
    return class_of(name)(**values)


def _name_of(cls: type) -> str:
    name = _BY_CLASS_NAME.get(cls.__name__)
    if name and class_of(name) is cls:
        return name
    raise InputError(f"A {cls.__name__} cannot be saved: a result may hold only JSON values and arrays of numbers.")


def _check(name: str, values: dict[str, Any]) -> None:
    checks = _checks(name)
    for field, value in values.items():
        if not checks[field](value):
            raise TypeError(f"the {field} of a {name} has the wrong type")


@cache
def _checks(name: str) -> dict[str, Check]:
    return {field: _checker(hint) for field, hint in field_types(name).items()}


def _checker(hint: Any) -> Check:
    """A test that a value is of the annotated sort. Exports write fields into code, so a number must be a number."""
    origin, args = get_origin(hint) or hint, get_args(hint)
    if hasattr(origin, "__value__"):  # an alias made by `type`, as NDArray is from numpy 2.5
        return _checker(origin.__value__)
    if origin is Literal:
        return lambda value: value in args
    if origin in (Union, UnionType):
        choices = [_checker(arg) for arg in args]
        return lambda value: any(choice(value) for choice in choices)
    if origin in (tuple, list, Sequence):
        item = _checker(args[0] if len(args) == 1 or ... in args else Any)
        return lambda value: isinstance(value, tuple | list) and all(map(item, value))
    if origin in (dict, Mapping):
        key, item = map(_checker, args or (Any, Any))
        return lambda value: isinstance(value, Mapping) and all(map(key, value)) and all(map(item, value.values()))
    loose: dict[Any, Any] = {
        float: (float, int, np.number),
        int: (int, np.integer),
        bool: (bool, np.bool_),
        None: NoneType,
        Any: object,
    }
    wanted = loose.get(origin, origin)
    return lambda value: isinstance(value, wanted)
