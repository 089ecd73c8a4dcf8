"""What goes into the bundle, and what stays out."""

import re
import sys
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports

Entry = tuple[str, str, str]  # as PyInstaller has them: the name in the bundle, the source and the kind

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = {"ppr": ROOT / "core", "ppr_plugins": ROOT / "plugins", "ppr_gui": ROOT}

# Optional partners of our libraries, and tools that share their environment.
UNUSED_LIBRARIES = """
    _pytest dask distributed duckdb fsspec hypothesis IPython matplotlib mypy pandas pg8000 pip pkg_resources psutil
    pyarrow PyInstaller pytest setuptools tornado yaml
    numba.cuda.tests numba.tests numpy.distutils numpy.f2py.tests pyqtgraph.examples pyqtgraph.opengl
    PySide6.QtDBus PySide6.QtNetwork PySide6.QtQml PySide6.QtQuick PySide6.QtSql PySide6.QtTest PySide6.QtUiTools
"""
UNUSED_STANDARD = """
    _curses _curses_panel _dbm _gdbm _hashlib _ssl _tkinter antigravity curses distutils ensurepip idlelib lib2to3
    msilib nis pydoc_data readline ssl test this tkinter turtle turtledemo venv winsound
"""
EXCLUDED = (UNUSED_LIBRARIES + UNUSED_STANDARD).split()

_UNUSED_FILES = re.compile(
    r"""
    PySide6/(Qt/)?translations/
    | PySide6/(Qt/)?plugins/(egldeviceintegrations|generic|networkinformation|tls)/
    | PySide6/(Qt/)?plugins/.*q(eglfs|gif|gtk3|linuxfb|minimal|pdf|tga|tiff|vkkhrdisplay|vnc|wbmp|webp|tvirtual)
    | PySide6/opengl32sw
    | pyqtgraph/icons/peegee/
    | lib(stdc\+\+|gcc_s)\.so  # every Linux has these, and its graphics driver may need the newer ones
    | lib(X11|dbus-1)\.so  # every desktop has these
    | lib(systemd|gcrypt|gpg-error|lz4|cap)\.so  # only libdbus needs these, and the system's has its own
    | sklearn/datasets/(data|descr|images|tests)/.*\.(csv|gz|jpg|rst|txt)$
    | .*\.(pyi|pyx|pxd|pxi|tp|h|hpp|c|cpp|lib|a)$
    """,
    re.VERBOSE,
)
# Pygments comes with rich, and only ever colours Python here. Its other languages take 2 MB.
UNUSED_MODULES = re.compile(r"pygments\.lexers\.(?!(_mapping|python|special)$)")


def hidden_imports() -> list[str]:
    """Our own modules, many of which load by name, and what plugins are promised."""
    own = [
        ".".join(path.relative_to(base).with_suffix("").parts).removesuffix(".__init__")
        for package, base in PACKAGES.items()
        for path in (base / package).rglob("*.py")
    ]
    standard = [name for name in sys.stdlib_module_names if not name.startswith("_") and name not in EXCLUDED]
    present = list(filter(find_spec, standard))  # the list names the modules of every system
    return sorted(own + present + (ROOT / "packaging" / "plugin-imports.txt").read_text().split())


def data_files() -> list[tuple[str, str]]:
    files = [
        (str(path), str(path.parent.relative_to(base)))
        for package, base in PACKAGES.items()
        for path in (base / package).rglob("*")
        if path.is_file() and path.suffix != ".py" and "__pycache__" not in path.parts
    ]
    return [*files, (str(ROOT / "docs"), "ppr_gui/manual")]


def trim(binaries: list[Entry], data: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """Drop unused files, then the shared libraries that only they needed."""
    binaries, data = (
        [entry for entry in entries if not _UNUSED_FILES.match(Path(entry[0]).as_posix())]
        for entries in (binaries, data)
    )
    if sys.platform == "linux":
        binaries = _needed(binaries)
        data = [entry for entry in data if entry[2] != "SYMLINK"]  # wheels find their libraries without these
    return binaries, data


def _needed(binaries: list[Entry]) -> list[Entry]:
    def is_dependency(name: str) -> bool:
        return name.startswith("PySide6/Qt/lib/") or ("/" not in name and not name.startswith("libpython"))

    optional = {Path(entry[0]).name: entry for entry in binaries if entry[2] == "BINARY" and is_dependency(entry[0])}
    needed = [entry for entry in binaries if entry not in optional.values()]
    for _, source, _ in needed:  # the list grows as it is read
        needed += [optional.pop(name) for name, _ in get_imports(source) if name in optional]
    return needed
