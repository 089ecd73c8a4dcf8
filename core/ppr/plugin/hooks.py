"""The four hooks. They only register classes, and are never called inside a fit."""

import re
from typing import Any, Literal

import pluggy

from ppr.errors import PluginError
from ppr.family import LINKS, Family
from ppr.plugin.options import describe_options

Kind = Literal["smoother", "classifier", "learner", "family"]
METHODS: dict[Kind, tuple[str, ...]] = {
    "smoother": ("smooth",),
    "classifier": ("fit", "probabilities"),
    "learner": ("fit", "predict"),
    "family": ("deviance",),
}
KINDS = tuple(METHODS)
# A kind's hook is ppr_<plural>, and its built-ins are in the package ppr_plugins.<plural>.
PLURALS: dict[Kind, str] = {
    "smoother": "smoothers",
    "classifier": "classifiers",
    "learner": "learners",
    "family": "families",
}
FAMILY_METRICS = ("deviance", "rmse", "mae", "pinball", "log_loss")
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
NAME_RULE = "a letter followed by letters, digits, _ or -"

hookspec = pluggy.HookspecMarker("ppr")
hookimpl = pluggy.HookimplMarker("ppr")


class Hooks:
    @hookspec
    def ppr_smoothers(self) -> None:
        """Return a list of one-dimensional smoother classes."""

    @hookspec
    def ppr_classifiers(self) -> None:
        """Return a list of classes that turn class scores into probabilities."""

    @hookspec
    def ppr_learners(self) -> None:
        """Return a list of whole-model classes."""

    @hookspec
    def ppr_families(self) -> None:
        """Return a list of classes that say what kind of number a response is, and how a miss is counted."""


def collect(module: object) -> dict[tuple[Kind, str], type]:
    """The classes that a module's hooks offer, by kind and name. Each module gets its own manager, to fail alone."""
    manager = pluggy.PluginManager("ppr")
    manager.add_hookspecs(Hooks)
    manager.register(module)
    hooks = ", ".join(f"ppr_{plural}" for plural in PLURALS.values())
    try:
        manager.check_pending()
    except pluggy.PluginValidationError as error:
        raise PluginError(f"{str(error).partition(' in plugin')[0].capitalize()}. The hooks are {hooks}.") from error
    offered: dict[tuple[Kind, str], type] = {}
    for kind, plural in PLURALS.items():
        for classes in getattr(manager.hook, f"ppr_{plural}")():
            if not isinstance(classes, list | tuple):
                raise PluginError(f"ppr_{plural} must return a list of classes.")
            for cls in classes:
                name = admit(kind, cls)
                if (kind, name) in offered:
                    raise PluginError(f"It offers two {plural} named {name!r}.")
                offered[kind, name] = cls
    if not offered:
        raise PluginError(f"It offers nothing. Put @hookimpl on one of {hooks}, and return a list of classes.")
    return offered


def admit(kind: Kind, cls: object) -> str:
    """The name of a class that has what its kind needs. Raises `PluginError` if it lacks something."""
    if not isinstance(cls, type):
        raise PluginError(f"A {kind} must be a class, not an instance of {type(cls).__name__}.")
    name = getattr(cls, "name", None)
    if not (isinstance(name, str) and NAME.fullmatch(name)):
        raise PluginError(f"The class {cls.__name__} needs a `name`: {NAME_RULE}.")
    for method in METHODS[kind]:
        if not callable(getattr(cls, method, None)):
            raise PluginError(f"The {kind} {name!r} has no method `{method}`.")
    if kind == "family":
        _admit_family(cls)
    describe_options(cls)
    return name


def _admit_family(cls: Any) -> None:
    if not issubclass(cls, Family):
        raise PluginError(f"The family {cls.name!r} must extend ppr.plugin.Family.")
    if cls.deviance is Family.deviance:
        raise PluginError(f"The family {cls.name!r} has no method `deviance`.")
    for attribute, allowed in (("link", tuple(LINKS)), ("metric", FAMILY_METRICS)):
        if getattr(cls, attribute) not in allowed:
            raise PluginError(f"The family {cls.name!r} needs one of these as its `{attribute}`: {', '.join(allowed)}.")
