"""Light and dark: the colours, and the style sheet made from them."""

from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

ASSETS = Path(__file__).parent / "assets"
MARGIN = 16  # around a page
GAP = 8  # between neighbours
MODES = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}


@dataclass(frozen=True)
class Colours:
    dark: bool
    window: str  # panels and bars
    surface: str  # pages, plots, tables and fields
    raised: str  # under the pointer
    text: str
    muted: str
    faint: str  # disabled text
    border: str
    grid: str
    accent: str
    on_accent: str
    selection: str
    warning: str
    warning_fill: str
    danger: str
    danger_fill: str


LIGHT = Colours(
    dark=False,
    window="#f4f5f7",
    surface="#ffffff",
    raised="#e9ecf0",
    text="#1c2430",
    muted="#5c6675",
    faint="#a0a7b2",
    border="#d3d8df",
    grid="#eceef2",
    accent="#0067a5",
    on_accent="#ffffff",
    selection="#dcecf8",
    warning="#8a5300",
    warning_fill="#fff4dc",
    danger="#b3261e",
    danger_fill="#fdeceb",
)
DARK = Colours(
    dark=True,
    window="#24282e",
    surface="#1a1d22",
    raised="#31363e",
    text="#e4e7ec",
    muted="#9da6b3",
    faint="#646c78",
    border="#3c424b",
    grid="#2a2e35",
    accent="#56b4e9",
    on_accent="#0c1a24",
    selection="#20415a",
    warning="#f0b849",
    warning_fill="#3a301a",
    danger="#f2948c",
    danger_fill="#41231f",
)


class _Events(QObject):
    changed = Signal()


events = _Events()


def colours() -> Colours:
    """The colours in force. `events.changed` says when they change."""
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def apply(mode: str = "system") -> None:
    """Dress the application in one of `MODES`, or else as the system is."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    hints = app.styleHints()
    wanted = MODES.get(mode, Qt.ColorScheme.Unknown)
    hints.setColorScheme(wanted)  # the title bar follows this
    scheme = hints.colorScheme() if wanted == Qt.ColorScheme.Unknown else wanted
    chosen = DARK if scheme == Qt.ColorScheme.Dark else LIGHT
    if app.styleSheet() and chosen is colours():
        return
    app.setPalette(_palette(chosen))
    points = app.font().pointSizeF()
    sizes = {"heading": f"{points * 1.25:.1f}pt", "title": f"{points * 2.2:.1f}pt"}
    sheet = Template((ASSETS / "style.qss").read_text(encoding="utf-8"))
    tick = "tick-dark.svg" if chosen.dark else "tick-light.svg"
    app.setStyleSheet(sheet.substitute(asdict(chosen), assets=ASSETS.as_posix(), tick=tick, **sizes))
    events.changed.emit()


def _palette(c: Colours) -> QPalette:
    palette = QPalette(QColor(c.window), QColor(c.window))
    role = QPalette.ColorRole
    texts = [role.Text, role.WindowText, role.ButtonText, role.HighlightedText, role.ToolTipText]
    for colour, roles in [
        (c.surface, [role.Base, role.ToolTipBase]),
        (c.window, [role.AlternateBase]),
        (c.text, texts),
        (c.muted, [role.PlaceholderText]),
        (c.selection, [role.Highlight]),
        (c.accent, [role.Link, role.LinkVisited, role.Accent]),
        (c.border, [role.Mid]),
    ]:
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(c.faint))
    return palette
