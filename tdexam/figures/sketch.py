"""An SVG in the making. It refuses labels that would collide, and its frame fits what is drawn."""

from collections.abc import Iterable
from math import ceil, floor, hypot

from tdexam.figures.ink import GREY, INK, WHITE
from tdexam.figures.lettering import FONTS, escaped, typeset
from tdexam.notation.text import Text
from tdexam.paper import Figure

SIZE, SMALL = 17, 15
WIDEST, TALLEST = 520, 560
_MARGIN = 8
_BOLDER = 1.06
_ANCHORS = {0.0: ' text-anchor="start"', 0.5: "", 1.0: ' text-anchor="end"'}
# The share of a label's width that lies left of its point.
START, MIDDLE, END = _ANCHORS

Box = tuple[float, float, float, float]
# A label's x, the y of its middle, and its anchor.
Spot = tuple[float, float, float]


class Crowded(Exception):
    """These numbers or names leave no room for a legible figure."""


def width_of(label: Text, size: int = SIZE, bold: bool = False) -> float:
    return typeset(label)[1] * size * (_BOLDER if bold else 1)


class Sketch:
    """Positions are in CSS pixels, and y runs down. Text is drawn over everything else."""

    def __init__(self) -> None:
        self._shapes: list[str] = []
        self._texts: list[str] = []
        self._taken: list[Box] = []
        self._covered: list[Box] = []

    def reserve(self, left: float, top: float, right: float, bottom: float) -> None:
        """Keep labels out of a box."""
        self._taken.append((left, top, right, bottom))

    def place(
        self,
        label: Text,
        spots: Iterable[Spot],
        size: int = SIZE,
        colour: str = INK,
        bold: bool = False,
    ) -> bool:
        """Write a label at the first spot that is free, if any is."""
        markup, ems = typeset(label)
        width, half = ems * size * (_BOLDER if bold else 1), size * 0.56
        for x, y, anchor in spots:
            left, top, bottom = x - anchor * width, y - half, y + half
            right = left + width
            for box in self._taken:
                if top < box[3] and box[1] < bottom and left < box[2] and box[0] < right:
                    break
            else:
                self._taken.append((left - 2, top, right + 2, bottom))
                style = _ANCHORS[anchor]
                if size != SIZE:
                    style += f' font-size="{size}"'
                if colour != INK:
                    style += f' fill="{colour}"'
                if bold:
                    style += ' font-weight="bold"'
                at = f'x="{round(x)}" y="{round(y + size * 0.3)}"'
                self._texts.append(f"<text {at}{style}>{markup}</text>")
                return True
        return False

    def write(
        self, label: Text, *spots: Spot, size: int = SIZE, colour: str = INK, bold: bool = False
    ) -> None:
        """Place a label that the figure cannot do without."""
        if label and not self.place(label, spots, size, colour, bold):
            raise Crowded

    def caption(self, *lines: Text) -> None:
        """Small print, centred under everything so far."""
        left, _, right, bottom = self.bounds()
        for number, line in enumerate(lines):
            spot = ((left + right) / 2, bottom + 17 + 19 * number, MIDDLE)
            self.write(line, spot, size=SMALL, colour=GREY)

    def path(
        self,
        route: str,
        box: Box | None = None,
        colour: str = INK,
        weight: float = 1.3,
        dash: str = "",
        fill: str = "none",
    ) -> None:
        """Draw a line. `box` is what it covers, where that may reach past everything else."""
        if box:
            self._covered.append(box)
        self._shapes.append(
            f'<path d="{route}" fill="{fill}" stroke="{colour}" stroke-width="{weight}"{dash}/>'
        )

    def line(
        self,
        x1: float,
        y1: float,
        x2: float,
        y2: float,
        colour: str = INK,
        weight: float = 1.3,
        dash: str = "",
    ) -> None:
        box = (x1, y1, x2, y2)
        self.path(f"M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}", box, colour, weight, dash)

    def head(
        self, x: float, y: float, dx: float, dy: float, colour: str = INK, size: float = 9
    ) -> None:
        """An arrowhead with its tip at a point, heading along (dx, dy)."""
        self._covered.append((x, y, x, y))
        scale = size / hypot(dx, dy)
        dx, dy = dx * scale, dy * scale
        back = f"{-dx - dy * 0.4:.1f} {dx * 0.4 - dy:.1f} {dy * 0.8:.1f} {-dx * 0.8:.1f}"
        self._shapes.append(f'<path d="M{x:.1f} {y:.1f}l{back}z" fill="{colour}"/>')

    def arrow(self, x1: float, x2: float, y: float, colour: str = INK, weight: float = 1.3) -> None:
        """A level arrow. A very short one is all head."""
        size, way = min(7 + 1.6 * weight, max(abs(x2 - x1), 5)), 1 if x2 > x1 else -1
        if abs(x2 - x1) > size:
            self.line(x1, y, x2 - way * (size - 1), y, colour, weight)
        self.head(x2, y, way, 0, colour, size)

    def arc(
        self, x1: float, x2: float, y: float, rise: float, colour: str = INK, dash: str = ""
    ) -> None:
        """An arrow that bows `rise` above its level ends, or below them if that is negative."""
        lean, pull = (x2 - x1) * 0.18, rise / 0.75
        back = 7 / hypot(lean, pull)
        route = (
            f"M{x1:.1f} {y:.1f}C{x1 + lean:.1f} {y - pull:.1f} {x2 - lean:.1f} {y - pull:.1f} "
            f"{x2 - lean * back:.1f} {y - pull * back:.1f}"
        )
        self.path(route, (x1, y, x2, y - rise), colour, 1.6 if dash else 1.3, dash)
        self.head(x2, y, lean * 1.25, pull, colour)
        # Its two flanks and its crown.
        for one, other in ((x1, x1 + lean * 0.7), (x2, x2 - lean * 0.7)):
            near, far = sorted((y, y - rise * 0.6))
            self.reserve(min(one, other), near, max(one, other), far)
        low, high = sorted((y - rise * 0.6, y - rise))
        self.reserve(min(x1, x2) + abs(lean) * 0.7, low, max(x1, x2) - abs(lean) * 0.7, high)

    def box(
        self,
        left: float,
        top: float,
        width: float,
        height: float,
        fill: str = WHITE,
        colour: str = INK,
        corner: float = 0,
        dash: str = "",
    ) -> None:
        self._covered.append((left, top, left + width, top + height))
        rounded = f' rx="{corner:g}"' if corner else ""
        self._shapes.append(
            f'<rect x="{left:.1f}" y="{top:.1f}" width="{width:.1f}" height="{height:.1f}"{rounded}'
            f' fill="{fill}" stroke="{colour}" stroke-width="1.2"{dash}/>'
        )

    def dot(self, x: float, y: float, radius: float, colour: str = INK, fill: str = "") -> None:
        self._taken.append((x - radius, y - radius, x + radius, y + radius))
        self._shapes.append(
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}" fill="{fill or colour}"'
            f' stroke="{colour}" stroke-width="1.6"/>'
        )

    def diamond(self, x: float, y: float, radius: int, colour: str, fill: str = WHITE) -> None:
        self._taken.append((x - radius, y - radius, x + radius, y + radius))
        r = radius
        self.path(f"M{x - r:.1f} {y:.1f}l{r} -{r} {r} {r} -{r} {r}z", None, colour, 1.6, "", fill)

    def bounds(self) -> tuple[int, int, int, int]:
        x1, y1, x2, y2 = zip(*self._taken, *self._covered, strict=True)
        xs, ys = x1 + x2, y1 + y2
        return floor(min(xs)), floor(min(ys)), ceil(max(xs)), ceil(max(ys))

    def finish(self, alt: str) -> Figure:
        left, top, right, bottom = self.bounds()
        left, top = left - _MARGIN, top - _MARGIN
        width, height = right + _MARGIN - left, bottom + _MARGIN - top
        if width > WIDEST or height > TALLEST:
            raise Crowded
        size = f'width="{width}" height="{height}"'
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" {size}'
            f' role="img" aria-label="{escaped(alt)}"><rect {size} fill="{WHITE}"/>'
            f'<g transform="translate({-left} {-top})" font-family="{FONTS}" font-size="{SIZE}"'
            f' text-anchor="middle" fill="{INK}" stroke-linejoin="round">'
            f"{''.join(self._shapes)}{''.join(self._texts)}</g></svg>"
        )
        return Figure(svg, alt, width, height)
