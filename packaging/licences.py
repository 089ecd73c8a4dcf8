"""Gathering the licence of everything that the bundle holds."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path

_LICENCE = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)
_QT_TEXTS = Path(__file__).with_name("licence-texts")  # Qt's wheels lack them. The LGPL builds on the GPL
_FONT_LICENCE = Path(__file__).parents[1] / "ppr_gui" / "fonts" / "LICENSE.txt"
_COMMON = Path("/usr/share/common-licenses")  # Debian's copyright files refer to these texts

HEADER = """\
PPR Workbench includes the software below. Each one's licence is in the folder of its name.
Qt and PySide6 are used unmodified under the LGPL, version 3, whose text is in the folder Qt. They are
separate shared libraries, which you may replace. Their source, with the notices of the libraries inside Qt, is at
https://code.qt.io. PyInstaller's licence has an exception for the programs that it builds.

"""


def write_licences(sources: Iterable[str], folder: Path) -> None:
    """`sources` are the files that went into the bundle."""
    bundled = {Path(source) for source in sources}
    shutil.rmtree(folder, ignore_errors=True)
    lines = [f"Python {sys.version.split()[0]}: PSF-2.0"]
    homes = [Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)]  # each maker of Python has its own place
    _copy([path for home in homes for path in home.glob("LICENSE*.txt")], folder / "Python")
    _copy(_QT_TEXTS.iterdir(), folder / "Qt")
    lines.append("DejaVu Sans: Bitstream-Vera")
    _copy([_FONT_LICENCE], folder / "DejaVu Sans")
    for package in distributions():
        files = [Path(str(file.locate())) for file in package.files or []]
        if package.name != "ppr-workbench" and not bundled.isdisjoint(files):
            lines.append(f"{package.name} {package.version}: {_declared(package)}")
            texts = [path for path in files if _is_licence(path)]
            (folder / package.name).mkdir(exist_ok=True)
            _copy(texts, folder / package.name)
            (folder / package.name / "METADATA.txt").write_text(package.read_text("METADATA") or "", "utf-8")
    system_packages = _system_packages(bundled)
    for name in system_packages:
        lines.append(f"{name}: a system library; see its copyright file")
        _copy(Path("/usr/share/doc", name).glob("copyright"), folder / name)
    if system_packages:
        _copy([path for path in _COMMON.glob("*") if not path.is_symlink()], folder / "common-licenses")
    (folder / "README.txt").write_text(HEADER + "\n".join(sorted(lines, key=str.lower)) + "\n", "utf-8")


def _is_licence(path: Path) -> bool:
    return path.suffix not in (".py", ".pyc") and bool(_LICENCE.search(path.name) or path.parent.name == "licenses")


def _declared(package: Distribution) -> str:
    metadata = package.metadata
    classifiers = [text.split(" :: ")[-1] for text in metadata.get_all("Classifier", []) if text.startswith("License")]
    named = [*metadata.get_all("License-Expression", []), *classifiers, *metadata.get_all("License", [])]
    return named[0].splitlines()[0] if named else "see its folder"


def _system_packages(files: set[Path]) -> set[str]:
    if not shutil.which("dpkg-query"):
        return set()
    patterns = [f"*/{path.name}" for path in files if path.is_relative_to("/usr/lib") or path.is_relative_to("/lib")]
    found = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
    return {line.partition(":")[0] for line in found.splitlines() if not line.startswith("diversion")}


def _copy(files: Iterable[Path], folder: Path) -> None:
    for path in files:
        folder.mkdir(parents=True, exist_ok=True)
        target = folder / path.name
        shutil.copyfile(path, target.with_name(f"{path.parent.name}-{path.name}") if target.exists() else target)
