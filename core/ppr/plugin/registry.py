"""The plugins that loaded, and a record of each that did not."""

from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from importlib import invalidate_caches
from traceback import format_exception
from typing import Any

from ppr.errors import InputError
from ppr.first_import import import_polars_safely
from ppr.plugin.disabled import disabled_keys
from ppr.plugin.discovery import Source, built_in_sources, dropped_sources, installed_sources
from ppr.plugin.faults import describe_fault
from ppr.plugin.guards import GUARDS
from ppr.plugin.hooks import Kind, admit, collect
from ppr.plugin.options import validate_options
from ppr.plugin.patience import within

LOAD_SECONDS = 15.0
_loading = ContextVar("loading", default=False)


@dataclass(frozen=True)
class Record:
    """What came of loading one source."""

    source: Source
    classes: Mapping[tuple[Kind, str], type] = field(default_factory=dict)  # by kind and name
    enabled: bool = True
    error: str = ""  # why it failed, in one line
    details: str = ""  # the traceback

    @property
    def status(self) -> str:
        return "failed" if self.error else "loaded" if self.enabled else "disabled"

    def clash(self, offered: Iterable[tuple[Kind, str]]) -> str:
        """A message if this source already has one of those kinds and names, or else nothing."""
        owner = "a built-in" if self.source.origin == "built-in" else self.source.location
        taken = sorted(self.classes.keys() & offered)
        return " ".join(f"The {kind} name {name!r} is already used by {owner}." for kind, name in taken)


class Registry:
    """Plugin classes by kind and name. It never changes: to see new files, make another."""

    def __init__(
        self,
        sources: tuple[Source, ...] = (),
        disabled: frozenset[str] = frozenset(),
        extras: tuple[tuple[Kind, type], ...] = (),
    ) -> None:
        self._sources, self._disabled, self._extras = sources, disabled, extras
        self.records: list[Record] = []
        for source in sources:
            off = source.key in disabled
            self.records.append(Record(source, enabled=False) if off else self._unless_repeated(load_source(source)))
        self._classes = {key: cls for record in self.records for key, cls in record.classes.items()}
        self._classes |= {(kind, admit(kind, cls)): cls for kind, cls in extras}

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker in another process loads the same sources for itself.
        return Registry, (self._sources, self._disabled, self._extras)

    @property
    def failures(self) -> list[Record]:
        return [record for record in self.records if record.error]

    def names(self, kind: Kind) -> list[str]:
        """Built-ins first."""
        return [name for own, name in self._classes if own == kind]

    def get(self, kind: Kind, name: str) -> Any:
        """The plugin's class. Raises `InputError` if there is none of that name."""
        if name not in self.names(kind):
            message = f"Unknown {kind} {name!r}. Choose one of {', '.join(self.names(kind))}."
            for record in self.records:
                if record.status != "loaded":
                    state = f"failed to load: {record.error}" if record.error else "is disabled."
                    message += f" The plugin {record.source.name} {state}"
            raise InputError(message)
        return self._classes[kind, name]

    def title(self, kind: Kind, name: str) -> str:
        """The plugin's name for people; it need not be loaded."""
        return str(getattr(self._classes.get((kind, name)), "title", "") or name.replace("_", " ").capitalize())

    def create(self, kind: Kind, name: str, options: Mapping[str, Any] | None = None) -> Any:
        """An instance with validated options, guarded so that its faults become a `PluginError` that names it."""
        cls = self.get(kind, name)
        return GUARDS[kind](cls, validate_options(cls, options))

    def including(self, kind: Kind, cls: type) -> Registry:
        """This registry plus a class that is in no plugin file. It replaces any of the same name."""
        return Registry(self._sources, self._disabled, (*self._extras, (kind, cls)))

    def _unless_repeated(self, record: Record) -> Record:
        for earlier in self.records:
            if clash := earlier.clash(record.classes):
                return replace(record, classes={}, error=clash)
        return record


@lru_cache(maxsize=256)
def load_source(source: Source) -> Record:
    """Run a source once, whatever it does."""
    if source.origin == "built-in":
        return _load(source)
    import_polars_safely()  # a plugin may import it, in a thread that soon ends
    try:
        return within(LOAD_SECONDS, partial(_load, source))
    except TimeoutError:
        return Record(source, error=f"It was still loading after {LOAD_SECONDS:g} seconds.")


def _load(source: Source) -> Record:
    loading = _loading.set(True)
    try:
        return Record(source, collect(source.load()))
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        reason = describe_fault(error, source.module.partition(":")[0]).rstrip(".")
        return Record(source, error=f"{reason}.", details="".join(format_exception(error)))
    finally:
        _loading.reset(loading)


def _built_ins() -> tuple[Source, ...]:
    import ppr_plugins

    return tuple(built_in_sources(ppr_plugins))


def built_in_registry() -> Registry:
    return Registry(_built_ins())


def default_sources() -> tuple[Source, ...]:
    """The built-ins, installed packages and drop-in files as they are now."""
    # A plugin file that fits a model as it is imported would otherwise load itself without end.
    others = [] if _loading.get() else installed_sources() + dropped_sources()
    return (*_built_ins(), *others)


def default_registry() -> Registry:
    """The registry of the default sources. Only files that are new or edited since the last call are run."""
    return Registry(default_sources(), disabled_keys())


def reload_registry() -> Registry:
    """The default registry with every package and drop-in found and run afresh."""
    for source in installed_sources():
        source.forget()
    invalidate_caches()
    installed_sources.cache_clear()
    load_source.cache_clear()
    return default_registry()
