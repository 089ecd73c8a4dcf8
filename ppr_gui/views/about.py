"""The About box."""

import platform
from importlib.metadata import PackageNotFoundError, version

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QWidget

import ppr
from ppr.folders import user_folder
from ppr_gui.dialogs import APP_NAME, Message

LIBRARIES = ("numpy", "scipy", "numba", "polars", "scikit-learn", "pyqtgraph")


def _version(library: str) -> str:
    try:
        return f"{library} {version(library)}"
    except PackageNotFoundError:  # a bundle need not carry every library's metadata
        return library


def show_about(parent: QWidget) -> None:
    parts = [f"Python {platform.python_version()}", f"Qt {qVersion()}", *map(_version, LIBRARIES)]
    text = (
        "Projection pursuit regression and classification. It works without a network, and your data stays on this "
        f"computer.\n\nBuilt with {', '.join(parts)}.\n\nPlugins: {user_folder('plugins')}\nLog: {user_folder('logs')}"
    )
    Message(parent, f"{APP_NAME} {ppr.__version__}", text, {"Close": None}).open()
