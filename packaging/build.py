"""Make dist/ppr-workbench/, which holds ppr-gui and ppr and needs no Python, and an archive of it."""

import argparse
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from contents import ROOT
from shrink import shrink

from ppr import __version__

NAME = "ppr-workbench"
LIMIT_MB = 600
BUILD, DIST, DESKTOP = ROOT / "build", ROOT / "dist", ROOT / "packaging" / "desktop"
ICON = ROOT / "ppr_gui" / "assets" / "icon.svg"


def draw_icons() -> None:
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    BUILD.mkdir(exist_ok=True)
    for suffix, size in (("png", 256), ("ico", 256), ("icns", 512)):
        image = QImage(size, size, QImage.Format.Format_ARGB32)
        image.fill(0)
        with QPainter(image) as painter:
            QSvgRenderer(str(ICON)).render(painter)
        if not image.save(str(BUILD / f"{NAME}.{suffix}")):
            sys.exit(f"Qt could not write the {suffix} icon.")


def add_desktop_files(folder: Path) -> None:
    shutil.copytree(BUILD / "licences", folder / "licences")
    shutil.copytree(ROOT / "plugins" / "examples", folder / "examples", ignore=shutil.ignore_patterns("__pycache__"))
    own = {"linux": ["install.sh", f"{NAME}.desktop", f"{NAME}.xml"], "win32": ["install.cmd"]}.get(sys.platform, [])
    for path in [BUILD / f"{NAME}.png", *(DESKTOP / name for name in own)]:
        shutil.copy(path, folder)


def archive() -> str:
    base = str(DIST / f"{NAME}-{__version__}-{platform.system()}-{platform.machine()}".lower())
    if sys.platform == "darwin":
        image = DIST / "image"
        shutil.rmtree(image, ignore_errors=True)
        shutil.copytree(DIST / "PPR Workbench.app", image / "PPR Workbench.app", symlinks=True)
        for extra in ("licences", "examples"):
            shutil.copytree(DIST / NAME / extra, image / extra)
        return shutil.make_archive(base, "gztar", image)
    return shutil.make_archive(base, "zip" if sys.platform == "win32" else "gztar", DIST, NAME)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-archive", action="store_true", help="make only the folder")
    options = parser.parse_args()
    draw_icons()
    spec = ROOT / "packaging" / f"{NAME}.spec"
    subprocess.run([sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", spec], cwd=ROOT, check=True)
    folder = DIST / NAME
    if sys.platform == "linux":
        shrink(folder)
        (folder / "ppr").symlink_to("ppr-gui")
    add_desktop_files(folder)
    megabytes = sum(path.lstat().st_size for path in folder.rglob("*")) / 1e6
    print(f"{folder}: {megabytes:.0f} MB")
    if megabytes > LIMIT_MB:
        sys.exit(f"The bundle is over its limit of {LIMIT_MB} MB.")
    if not options.no_archive:
        print(archive())


if __name__ == "__main__":
    main()
