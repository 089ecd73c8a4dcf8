"""SVG pages to PDF, in this machine's fonts. The core, which has no Qt, finds `typeset` by its entry point."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF
from PySide6.QtGui import QFontDatabase, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

# For a machine with no fonts, and for Qt's offscreen platform on Windows, which does not see the system's.
SPARE_FONT = Path(__file__).with_name("fonts") / "DejaVuSans.ttf"


def typeset(pages: Iterable[str], title: str) -> bytes:
    """One A4 page for each drawing."""
    if QApplication.instance() is None:  # fonts need an application, and on Linux there may be no display
        QApplication(["ppr", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    if not QFontDatabase.families():
        QFontDatabase.addApplicationFont(str(SPARE_FONT))
    installed = set(QFontDatabase.families())

    def first_installed(choices: re.Match[str]) -> str:
        """Qt takes a list of families for one name."""
        names = [name.strip(" '") for name in choices[1].split(",")]
        return f'font-family="{next(filter(installed.__contains__, names), names[-1])}"'

    out = QBuffer()
    out.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(out)
    writer.setTitle(title)
    writer.setCreator("PPR Workbench")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        for number, page in enumerate(pages):
            if number:
                writer.newPage()
            QSvgRenderer(re.sub(r'font-family="([^"]*)"', first_installed, page).encode()).render(painter)
    return bytes(out.data().data())
