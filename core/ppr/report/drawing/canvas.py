"""SVG shapes and text. All text passes through `Canvas.text`, which escapes it."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape

from ppr.figures import PALETTE
from ppr.figures.style import NEUTRAL

FULL = 690
HALF = 335  # the width of a page's contents, and of one of its two columns
INK = "#1c2430"
MUTED = "#5d6877"
FAINT = "#e1e5ea"
TINT = "#eef4f9"
SANS = "'Segoe UI', 'Helvetica Neue', Arial, 'Liberation Sans', 'Noto Sans', 'DejaVu Sans', Ubuntu, sans-serif"
MONO = "Consolas, Menlo, 'Liberation Mono', 'DejaVu Sans Mono', 'Noto Sans Mono', " + SANS

_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def colour(position: int | None) -> str:
    return NEUTRAL if position is None else PALETTE[position % len(PALETTE)]


def text_width(text: str, size: float) -> float:
    """A slightly generous estimate, since the reader's fonts are unknown."""
    return size * sum(map(_em, text))


def _em(character: str) -> float:
    if character in " .,:;!|'ijlftr()[]-":
        return 0.34
    if character in "mwMW%@…" or unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return 0.72 if character.isupper() else 0.59


def shorten(text: str, size: float, width: float) -> str:
    """Cut from the middle, because names that share a beginning differ at the end."""
    keep = min(len(text), int(width / size * 3))
    short = text
    while keep > 1 and text_width(short, size) > width:
        keep -= 1
        short = text[: (keep + 1) // 2] + "…" + text[len(text) - keep // 2 :]
    return short


def wrap(text: str, size: float, width: float) -> list[str]:
    lines = []
    for paragraph in text.splitlines() or [""]:
        line = ""
        used = 0.0
        for word in re.findall(r"\S+\s*", paragraph):
            for piece in [word] if text_width(word.rstrip(), size) <= width else word:
                if line and used + text_width(piece.rstrip(), size) > width:
                    lines.append(line.rstrip())
                    line = ""
                    used = 0.0
                line = line + piece
                used = used + text_width(piece, size)
        lines.append(line.rstrip())
    return lines


@dataclass
class Canvas:
    width: float
    height: float
    parts: list[str] = field(default_factory=list)

    def shape(self, tag: str, inner: str = "", /, **attributes: float | str) -> None:
        pairs = (
            f'{name.replace("_", "-")}="{value if isinstance(value, str) else round(float(value), 2)}"'
            for name, value in attributes.items()
        )
        self.parts.append(f"<{tag} {' '.join(pairs)}" + (f">{inner}</{tag}>" if inner else "/>"))

    def text(
        self, x: float, y: float, text: str, size: float = 9.5, fill: str = MUTED, anchor: str = "start", **more: str
    ) -> None:
        if text:
            safe = escape(_NOT_XML.sub(" ", text))
            self.shape("text", safe, x=x, y=y, font_size=size, fill=fill, text_anchor=anchor, **more)

    def title(self, text: str) -> float:
        """On two lines if need be. Returns how much further down that puts the rest."""
        first, *rest = wrap(text, 12, self.width)
        self.text(0, 13, first, 11.5, INK, font_weight="600")
        self.text(0, 27, shorten(" ".join(rest), 12, self.width), 11.5, INK, font_weight="600")
        return 14 * bool(rest)

    def note(self, text: str) -> None:
        """A sentence under all else, for which the canvas grows."""
        for line in wrap(text, 9, self.width) if text else ():
            self.height += 11
            self.text(0, self.height - 3, line, 9)

    def line(self, xs: Iterable[float], ys: Iterable[float], stroke: str, width: float = 1, **more: str) -> None:
        self.shape("polyline", points=_points(xs, ys), fill="none", stroke=stroke, stroke_width=width, **more)

    def area(self, xs: Iterable[float], ys: Iterable[float], fill: str, **more: float | str) -> None:
        self.shape("polygon", points=_points(xs, ys), fill=fill, **more)

    def place(self, other: Canvas, x: float, y: float, scale: float = 1) -> None:
        self.shape("g", "".join(other.parts), transform=f"translate({x:.1f} {y:.1f}) scale({scale:.3f})")

    def svg(self) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width:g} {self.height:g}" '
            f'width="{self.width:g}" height="{self.height:g}" font-family="{SANS}" '
            f'stroke-linejoin="round" xml:space="preserve">{"".join(self.parts)}</svg>'
        )


def _points(xs: Iterable[float], ys: Iterable[float]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
