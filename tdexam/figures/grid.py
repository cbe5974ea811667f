"""A grid world, with a path through it and its values."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tdexam.figures.ink import BLUE, GREY, INK, PALE_BLUE, PALE_GREY, RULE, RUST, WHITE
from tdexam.figures.sketch import END, MIDDLE, SMALL, TALLEST, WIDEST, Crowded, Sketch, width_of
from tdexam.notation.text import Text, prose
from tdexam.paper import Figure

# A column and a row; or a change of them.
Point = tuple[int, int]
_MOST_STEPS = 30
_TAG_SIZE = 13
_WALL = "#4a4a4a"


class Value(NamedTuple):
    label: Text
    changed: bool = False


class Square(NamedTuple):
    """`lines` go in the middle. `sides` hold action values, and `best` the ways to point."""

    lines: Sequence[Value] = ()
    sides: Mapping[Point, Value] = {}
    best: Sequence[Point] = ()
    wall: bool = False
    terminal: bool = False


class Stride(NamedTuple):
    """A step out of a square, or, with `blocked`, into its wall."""

    start: Point
    way: Point
    blocked: bool = False


class Board(NamedTuple):
    """The names of the columns and rows to draw, by number. A square not listed is empty."""

    columns: Mapping[int, str]
    rows: Mapping[int, str]
    squares: Mapping[Point, Square]
    path: Sequence[Stride] = ()


def _square_size(board: Board) -> tuple[int, int]:
    squares = board.squares.values()
    margin = 28 if board.path or any(square.best for square in squares) else 10
    widths = [width_of(v.label, SMALL, v.changed) + margin for s in squares for v in s.lines]
    for square in squares:
        across = [width_of(v.label, SMALL, v.changed) for w, v in square.sides.items() if w[0]]
        widths += [sum(across) + 40] if square.sides else []
    lines = max([len(square.lines) for square in squares], default=0)
    height = 92 if any(square.sides for square in squares) else max(lines, 1) * 18 + margin
    # Small grids have room to spare.
    ample = min(64, 300 // max(len(board.columns), len(board.rows)))
    return round(max([height, ample, *widths])) + 1, max(height, ample)


def grid(board: Board, captions: Sequence[Text], alt: str) -> Figure:
    width, height = _square_size(board)
    across, down = width * len(board.columns), height * len(board.rows)
    if across > WIDEST - 40 or down > TALLEST - 60 or len(board.path) > _MOST_STEPS:
        raise Crowded
    sketch, (first_column, first_row) = Sketch(), (min(board.columns), min(board.rows))

    def centre(at: Point) -> tuple[float, float]:
        return (at[0] - first_column + 0.5) * width, (at[1] - first_row + 0.5) * height

    for at, square in board.squares.items():
        if square.wall or square.terminal:
            x, y = centre(at)
            fill = _WALL if square.wall else PALE_GREY
            sketch.box(x - width / 2, y - height / 2, width, height, fill, RULE)
    rules = [f"M{width * c} 0v{down}" for c in range(1, len(board.columns))]
    rules += [f"M0 {height * r}h{across}" for r in range(1, len(board.rows))]
    _trail(sketch, [(centre(s.start), s) for s in board.path], width, height)
    sketch.path("".join(rules), None, GREY, 1)
    sketch.box(0, 0, across, down, "none")
    _tags(sketch, [(centre(s.start), s) for s in board.path], width, height)
    gap = 10 if board.path else 0
    for column, name in board.columns.items():
        spot = (centre((column, 0))[0], -12 - gap, MIDDLE)
        sketch.write(prose(name), spot, size=SMALL, colour=GREY)
    for row, name in board.rows.items():
        sketch.write(prose(name), (-7 - gap, centre((0, row))[1], END), size=SMALL, colour=GREY)
    for at, square in board.squares.items():
        _fill(sketch, square, *centre(at), width / 2, height / 2)
    sketch.caption(*captions)
    return sketch.finish(alt)


def _fill(sketch: Sketch, square: Square, x: float, y: float, across: float, down: float) -> None:
    """Write a square's values. `across` and `down` reach from the middle to the edges."""
    top = y - 9 * (len(square.lines) - 1)
    spots = [(value, (x, top + 18 * n, MIDDLE)) for n, value in enumerate(square.lines)]
    spots += [
        (value, (x + dx * (across - 13), y + dy * (down - 21), (dx + 1) / 2))
        for (dx, dy), value in square.sides.items()
    ]
    for (label, changed), spot in spots:
        sketch.write(label, spot, size=SMALL, colour=BLUE if changed else INK, bold=changed)
    for dx, dy in square.best:
        sketch.head(x + dx * (across - 2), y + dy * (down - 3), dx, dy, RUST, 10)


_Placed = Sequence[tuple[tuple[float, float], Stride]]


def _trail(sketch: Sketch, strides: _Placed, width: int, height: int) -> None:
    route = ""
    for (x, y), (_, (dx, dy), blocked) in strides:
        share = 0.4 if blocked else 1
        route += f"M{x:.1f} {y:.1f}l{dx * width * share:.1f} {dy * height * share:.1f}"
    if route:
        sketch.path(route, None, PALE_BLUE, 20, ' stroke-linecap="round"')


def _tags(sketch: Sketch, strides: _Placed, width: int, height: int) -> None:
    """A numbered pointer on each edge that is crossed or bumped into; several stand abreast."""
    edges: dict[tuple[float, float], list[tuple[int, Point]]] = {}
    for number, ((x, y), (_, way, _)) in enumerate(strides, 1):
        edges.setdefault((x + way[0] * width / 2, y + way[1] * height / 2), []).append(
            (number, way)
        )
    for (x, y), tags in edges.items():
        for index, (number, (dx, dy)) in enumerate(tags):
            aside = 20 * (index - (len(tags) - 1) / 2)
            if abs(aside) + 10 > (height if dx else width) / 2:
                raise Crowded
            at = (x + aside * abs(dy), y + aside * abs(dx))
            corners = ((-9, -9), (4, -9), (12, 0), (4, 9), (-9, 9))
            outline = " ".join(
                [f"{at[0] + a * dx + b * dy:.1f} {at[1] + a * dy + b * dx:.1f}" for a, b in corners]
            )
            sketch.path(
                f"M{outline}z", (at[0] - 12, at[1] - 12, at[0] + 12, at[1] + 12), WHITE, 1, "", RUST
            )
            spot = (at[0] - dx, at[1] - dy, MIDDLE)
            sketch.write(prose(str(number)), spot, size=_TAG_SIZE, colour=WHITE, bold=True)
