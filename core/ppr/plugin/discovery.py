"""Finding plugins without running them. Nothing is taken from the working folder."""

import os
import sys
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.metadata import distributions
from importlib.util import module_from_spec
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Literal
from zlib import crc32

from ppr.errors import PluginError
from ppr.folders import user_folder
from ppr.plugin.hooks import PLURALS
from ppr.plugin.wheels import put_on_path, wheel_entry_points


@dataclass(frozen=True)
class Source:
    """One module that may offer plugins."""

    origin: Literal["built-in", "package", "file"]
    name: str  # for people: "spline", "ppr-knn", "loess.py"
    location: str  # for people: the file or folder
    module: str  # what to import, as "module" or "module:object"
    # A drop-in file or wheel carries its bytes, so an edit makes a new source and a remote worker needs no file.
    code: bytes | None = field(default=None, repr=False)

    @property
    def key(self) -> str:
        """What identifies the source from one launch to the next."""
        return self.module if self.module and self.origin != "file" else self.location

    def load(self) -> object:
        if self.origin != "file":
            if self.location.endswith(".whl"):
                self._reach_wheel()
            return resolve_name(self.module) if ":" in self.module else import_module(self.module)
        if self.code is None:
            raise PluginError("The file could not be read.")
        loader = SourceFileLoader(self.module, self.location)  # for tracebacks; the code that runs was read earlier
        module = module_from_spec(ModuleSpec(self.module, loader, origin=self.location))
        module.__file__ = self.location
        sys.modules[self.module] = module  # dataclasses and numba look a class's module up by name
        exec(compile(self.code, self.location, "exec"), module.__dict__)
        return module

    def _reach_wheel(self) -> None:
        """Make this wheel the one that its package is imported from."""
        if not (self.module and self.code):
            raise PluginError("The wheel is damaged, or has no entry point in the group ppr.")
        put_on_path(Path(self.location).name, self.code)
        self.forget()

    def forget(self) -> None:
        """Drop the source's package from Python's modules, so that the next load reads it again."""
        package = self.module.replace(":", ".").partition(".")[0]
        for name in [name for name in sys.modules if name.partition(".")[0] == package]:
            del sys.modules[name]


def plugin_folders() -> list[Path]:
    """The user's plugin folder, then those in `PPR_PLUGIN_PATH`."""
    extra = [Path(entry) for entry in os.environ.get("PPR_PLUGIN_PATH", "").split(os.pathsep) if entry.strip()]
    return list(dict.fromkeys(folder.expanduser().resolve() for folder in [user_folder("plugins"), *extra]))


@cache
def built_in_sources(package: ModuleType) -> list[Source]:
    """Modules of the package that use a hook. Their text is searched, because importing a kernel module is slow."""
    sources = []
    for plural in PLURALS.values():
        folder = Path(package.__path__[0], plural)
        for path in sorted([*folder.glob("*.py"), *folder.glob("*/__init__.py")]):
            if b"@hookimpl" in path.read_bytes():
                name = path.relative_to(folder).with_suffix("").parts[0]
                sources.append(Source("built-in", name, str(path), f"{package.__name__}.{plural}.{name}"))
    return sources


@cache
def installed_sources() -> list[Source]:
    """The entry points of the group `ppr`."""
    places = [place for place in dict.fromkeys(sys.path) if not place.endswith(".whl")]
    return [source for place in places if Path(place).resolve() != Path.cwd() for source in _entry_points(place)]


def dropped_sources() -> list[Source]:
    """The Python files and wheels in the plugin folders."""
    paths = [path for folder in plugin_folders() for path in sorted(folder.glob("[!_.]*"))]
    return [source for path in paths for source in file_sources(path)]


def file_sources(path: Path) -> list[Source]:
    """A Python file as a source, or the entry points of a wheel. Any other file gives none."""
    if path.suffix not in (".py", ".whl"):
        return []
    try:
        code = path.read_bytes()
    except OSError:
        code = None
    if path.suffix == ".py":
        return [Source("file", path.name, str(path), f"ppr_drop_in_{crc32(bytes(path)):08x}", code)]
    points = wheel_entry_points(code or b"") or [(path.name, "")]
    return [Source("package", name, str(path), module, code) for name, module in points]


def _entry_points(place: str) -> list[Source]:
    return [
        Source("package", distribution.name, place, point.value)
        for distribution in distributions(path=[place])
        for point in distribution.entry_points.select(group="ppr")
    ]
