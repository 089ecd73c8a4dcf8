"""The manual, read from the Markdown pages that ship with the program."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QKeySequence, QShortcut, QTextCursor, QTextDocument
from PySide6.QtWidgets import QLineEdit, QListWidget, QTextBrowser, QWidget

import ppr_gui
from ppr_gui import theme
from ppr_gui.dialogs import SideWindow
from ppr_gui.jobs import Jobs
from ppr_gui.layout import column, holder, row
from ppr_gui.state import Session

FIRST = (
    "tutorial",
    "window",
    "import",
    "columns",
    "plots",
    "validation",
    "explain",
    "export",
    "learners",
    "smoothers",
    "methods",
)
STYLE = """
p, li {{ line-height: 135%; }} h1, h2, h3 {{ font-weight: 600; }} h2, h3 {{ margin-top: 20px; }}
a {{ color: {0.accent}; }} pre {{ background: {0.window}; white-space: pre-wrap; }} code {{ font-family: monospace; }}
table {{ border-collapse: collapse; margin: 8px 0; }} th {{ background: {0.window}; text-align: left; }}
td, th {{ border: 1px solid {0.border}; padding: 5px 8px; }}
"""


def manual_folder() -> Path:
    package = Path(ppr_gui.__file__).parent
    return package / "manual" if (package / "manual").is_dir() else package.parent / "docs"


class Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Pictures come from the manual's folder, no wider than the page."""
        image = QImage(str(manual_folder() / QUrl(name).path()))
        room = round((self.viewport().width() - 4 * theme.MARGIN) * self.devicePixelRatioF())
        if image.width() > room:
            image = image.scaledToWidth(room, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(self.devicePixelRatioF())
        return image


class ManualWindow(SideWindow):
    def __init__(self, parent: QWidget, session: Session, jobs: Jobs) -> None:
        super().__init__(parent, "Manual", 1040, 660)
        paths = sorted(manual_folder().glob("*.md"), key=lambda path: ((*FIRST, path.stem).index(path.stem), path.stem))
        self.texts = {path.name: path.read_text(encoding="utf-8") for path in paths}
        self.search = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the manual")
        self.contents, self.page = QListWidget(), Page(openLinks=False)
        self.contents.setWordWrap(True)
        self.contents.setAccessibleName("Pages")
        self.contents.setProperty("role", "bare")
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.addItems([text.partition("\n")[0].lstrip("# ").replace("`", "") for text in self.texts.values()])
        self.page.setAccessibleName("Page")
        self.page.setProperty("role", "page")
        side = holder(column(self.search, self.contents, margin=12))
        side.setFixedWidth(250)
        self.setLayout(row(side, self.page, gap=0))
        self.contents.currentRowChanged.connect(self._show)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        self.page.anchorClicked.connect(self._follow)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.search.setFocus)
        theme.events.changed.connect(self._show)
        self.show()  # pictures are scaled to the page's width
        self.contents.setCurrentRow(0)

    def _show(self) -> None:
        from markdown_it import MarkdownIt

        if self.contents.currentRow() >= 0:
            text, document = list(self.texts.values())[self.contents.currentRow()], self.page.document()
            document.setDefaultStyleSheet(STYLE.format(theme.colours()))
            document.setDocumentMargin(1.5 * theme.MARGIN)
            page = MarkdownIt(options_update={"html": False}).enable("table").render(text)
            # Qt would stretch a picture's line as it does the text's, and leave a gap below it.
            self.page.setHtml(page.replace("<p><img", '<p style="line-height: 100%"><img'))
            self._find_next()

    def _filter(self, words: str) -> None:
        hits = [words.casefold() in text.casefold() for text in self.texts.values()]
        for position, hit in enumerate(hits):
            self.contents.setRowHidden(position, not hit)
        if any(hits) and not hits[self.contents.currentRow()]:
            self.contents.setCurrentRow(hits.index(True))
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
        self._find_next()

    def _find_next(self) -> None:
        if (words := self.search.text()) and not self.page.find(words, QTextDocument.FindFlag(0)):
            self.page.moveCursor(QTextCursor.MoveOperation.Start)
            self.page.find(words)

    def _follow(self, link: QUrl) -> None:
        """Only links within the manual lead anywhere: the program never reaches for the network."""
        if link.isRelative() and link.fileName() in self.texts:
            self.search.clear()
            self.contents.setCurrentRow(list(self.texts).index(link.fileName()))
        block = self.page.document().begin()
        while link.fragment() and block.isValid():
            if block.blockFormat().headingLevel() and block.text().lower().replace(" ", "-") == link.fragment():
                top = self.page.document().documentLayout().blockBoundingRect(block).top()
                self.page.verticalScrollBar().setValue(round(top))
            block = block.next()
