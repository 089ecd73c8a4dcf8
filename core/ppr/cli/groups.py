"""Sets of options that several commands share."""

from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of each dataclass parameter as options, and hand the command the dataclass."""

    @wraps(command)
    def run(**values: Any) -> None:
        _call(command, values)

    shown = list(_options(command))
    run.__dict__["__signature__"] = Signature(shown)
    run.__annotations__ = {option.name: option.annotation for option in shown}
    return run


def _options(function: Any) -> Iterator[Parameter]:
    for parameter in signature(function).parameters.values():
        if is_dataclass(parameter.annotation):
            yield from _options(parameter.annotation)
        else:
            yield parameter.replace(kind=Parameter.KEYWORD_ONLY)


def _call(function: Any, values: dict[str, Any]) -> Any:
    kinds = {name: parameter.annotation for name, parameter in signature(function).parameters.items()}
    return function(
        **{name: _call(kind, values) if is_dataclass(kind) else values[name] for name, kind in kinds.items()}
    )
