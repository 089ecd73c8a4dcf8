"""Dataclass fields as options: one description serves the form, the command line and the tuning grid."""

import json
import math
from collections.abc import Mapping
from dataclasses import MISSING, Field, dataclass, field, fields, is_dataclass
from functools import lru_cache
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from ppr.errors import InputError, PluginError

if TYPE_CHECKING:
    from pydantic import TypeAdapter

ValueKind = Literal["bool", "int", "float", "text", "choice", "list", "mapping"]

_KINDS: dict[Any, ValueKind] = {
    float: "float",
    int: "int",
    bool: "bool",
    str: "text",
    tuple: "list",
    list: "list",
    dict: "mapping",
    Mapping: "mapping",
}
_WANTED = {
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "text": "text",
    "list": "values separated by commas",
    "mapping": "a JSON object",
}


def option(
    default: Any,
    help: str = "",
    *,
    label: str = "",
    minimum: float | None = None,
    maximum: float | None = None,
    advanced: bool = False,
    plugin: str = "",
) -> Any:
    """A dataclass field with a tooltip in plain words and limits. A bare default works too.

    With `plugin="smoother"`, the field names a smoother, whose own options are in the field `<name>_options`.
    """
    metadata = {"help": help, "label": label, "minimum": minimum, "maximum": maximum}
    metadata |= {"advanced": advanced, "plugin": plugin}
    if isinstance(default, dict | list):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Option:
    """One field of a plugin. `int | Literal["auto"] | None` has kind "int", choices ("auto",) and is optional."""

    name: str
    annotation: Any
    default: Any
    kind: ValueKind
    choices: tuple[Any, ...]  # all that a "choice" may be; for other kinds, words allowed in place of a value
    optional: bool  # None is allowed
    label: str
    help: str = ""
    minimum: float | None = None
    maximum: float | None = None
    advanced: bool = False
    plugin: str = ""

    @property
    def wanted(self) -> str:
        """What the option accepts, in words."""
        parts = [str(choice) for choice in self.choices] + ["none"] * self.optional
        if self.kind != "choice":
            limits = [f"at least {self.minimum:g}"] if self.minimum is not None else []
            limits += [f"at most {self.maximum:g}"] if self.maximum is not None else []
            parts.insert(0, _WANTED[self.kind] + (f" ({', '.join(limits)})" if limits else ""))
        return " or ".join(parts)

    def parse(self, value: Any) -> Any:
        """`value`, which may be text as typed, as the field's type. Raises `InputError` if it does not fit."""
        if isinstance(value, np.generic | np.ndarray):
            value = value.tolist()
        try:
            plain = self._from_text(value.strip()) if isinstance(value, str) else value
            parsed = None if plain is None and self.optional else _adapter(self.annotation).validate_python(plain)
            if all(map(self._within_limits, parsed if isinstance(parsed, tuple | list) else [parsed])):
                return parsed
        except ValueError:
            pass
        raise InputError(f"{self.name} must be {self.wanted}, not {value!r}.")

    def _from_text(self, text: str) -> Any:
        words = {"none": None, "": None} if self.optional else {}
        words |= {str(choice).lower(): choice for choice in self.choices}
        if text.lower() in words:
            return words[text.lower()]
        if self.kind == "list":
            return text.strip("()[]").replace(",", " ").split()
        return json.loads(text) if self.kind == "mapping" else text

    def _within_limits(self, value: Any) -> bool:
        if not isinstance(value, int | float):
            return True
        low = -math.inf if self.minimum is None else self.minimum
        high = math.inf if self.maximum is None else self.maximum
        return -math.inf < value < math.inf and low <= value <= high


def describe_options(cls: type) -> list[Option]:
    """The options of a plugin class, in the order of its fields."""
    return list(_options(cls))


def validate_options(cls: type, options: Mapping[str, Any] | None) -> dict[str, Any]:
    """The given options as their fields' types. Raises `InputError` for an unknown name or a bad value."""
    known = {item.name: item for item in _options(cls)}
    for name in options or {}:
        if name not in known:
            rest = f"Its options are {', '.join(known)}." if known else "It has no options."
            raise InputError(f"{getattr(cls, 'name', cls.__name__)} has no option {name!r}. {rest}")
    return {name: known[name].parse(value) for name, value in (options or {}).items()}


@lru_cache(maxsize=256)
def _options(cls: type) -> tuple[Option, ...]:
    if not is_dataclass(cls):
        return ()
    hints = get_type_hints(cls)
    return tuple(_describe(f, hints[f.name]) for f in fields(cls) if f.init and f.name not in ("name", "title"))


def _describe(item: Field[Any], annotation: Any) -> Option:
    default = item.default if item.default_factory is MISSING else item.default_factory()
    if default is MISSING:
        raise PluginError(f"The option {item.name!r} needs a default value.")
    members = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    choices = tuple(word for member in members if get_origin(member) is Literal for word in get_args(member))
    types = {get_origin(member) or member for member in members} - {Literal, NoneType}
    if not types <= _KINDS.keys():
        raise PluginError(f"The option {item.name!r} must be a bool, int, float, str, Literal, tuple or dict.")
    kinds = [kind for base, kind in _KINDS.items() if base in types]
    kind: ValueKind = kinds[0] if kinds else "choice"
    extras = {key: value for key, value in item.metadata.items() if key in Option.__annotations__}
    extras["label"] = extras.get("label") or item.name.replace("_", " ").capitalize()
    return Option(item.name, annotation, default, kind, choices, NoneType in members or default is None, **extras)


@lru_cache(maxsize=256)
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    from pydantic import TypeAdapter

    return TypeAdapter(annotation)
