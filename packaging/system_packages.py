"""What the app and its tests need from Linux and pip cannot supply.

Run with the argument `postgresql`, it installs the server on which the exported queries are tested.
"""

import ctypes
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple


class Need(NamedTuple):
    present: Callable[[], object]
    apt: str
    rpm: str


def _loads(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True


def _has_font() -> bool:
    return any(Path("/usr/share/fonts").rglob("*.[ot]tf"))


def _has_postgresql() -> bool:
    return bool(shutil.which("initdb")) or any(Path("/usr/lib/postgresql").glob("*/bin/initdb"))


def _libraries(packages: dict[str, str]) -> list[Need]:
    return [Need(partial(_loads, name), package, f"{name}()(64bit)") for name, package in packages.items()]


def tools(**packages: str) -> list[Need]:
    return [Need(partial(shutil.which, name), package, f"/usr/bin/{name}") for name, package in packages.items()]


LIBRARIES = [
    Need(_has_font, "fonts-dejavu-core", "dejavu-sans-fonts"),
    *_libraries(
        {
            "libEGL.so.1": "libegl1",
            "libGL.so.1": "libgl1",
            "libdbus-1.so.3": "libdbus-1-3",
            "libfontconfig.so.1": "libfontconfig1",
            "libglib-2.0.so.0": "libglib2.0-0",
            "libgomp.so.1": "libgomp1",  # for LightGBM; the rest are for Qt
            "libxkbcommon.so.0": "libxkbcommon0",
        }
    ),
]
DISPLAY = _libraries(
    {
        "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
        "libxcb-cursor.so.0": "libxcb-cursor0",
        "libxcb-icccm.so.4": "libxcb-icccm4",
        "libxcb-image.so.0": "libxcb-image0",
        "libxcb-keysyms.so.1": "libxcb-keysyms1",
        "libxcb-randr.so.0": "libxcb-randr0",
        "libxcb-render-util.so.0": "libxcb-render-util0",
        "libxcb-shape.so.0": "libxcb-shape0",
        "libxcb-xkb.so.1": "libxcb-xkb1",
    }
)
OPTIONAL = {"postgresql": Need(_has_postgresql, "postgresql", "postgresql-server")}


def provide(needs: list[Need]) -> None:
    """Install what is missing where that takes no password. Otherwise exit with the line that does it."""
    if sys.platform != "linux":
        return
    missing = [need for need in needs if not need.present()]
    if not missing:
        return
    if shutil.which("apt-get"):
        install = ["apt-get", "install", "-y", "--no-install-recommends", *(need.apt for need in missing)]
        steps = [["apt-get", "update"], install]
    elif manager := next(filter(shutil.which, ("dnf", "zypper")), None):
        steps = [[manager, "install", "-y", *(need.rpm for need in missing)]]
    else:
        sys.exit(f"Install your system's equivalents of these Debian packages: {' '.join(n.apt for n in missing)}")
    line = " && ".join(f"sudo {shlex.join(step)}" for step in steps)
    root = os.geteuid() == 0
    if root or shutil.which("sudo"):
        print(f"Installing system packages: {line}", flush=True)
        for step in steps:
            subprocess.call([*([] if root else ["sudo", "-n"]), "env", "DEBIAN_FRONTEND=noninteractive", *step])
    if not all(need.present() for need in missing):
        sys.exit(f"Some system packages are missing. Run this, then try again:\n\n    {line}\n")


if __name__ == "__main__":
    provide([OPTIONAL[name] for name in sys.argv[1:]])
