"""Eligibility traces: a row of bars for each state, jumping at a visit and fading after it."""

from collections.abc import Sequence
from typing import NamedTuple

from tdexam.figures.ink import BLUE, GREY, PALE_BLUE, RUST
from tdexam.figures.lettering import Lettering
from tdexam.figures.sketch import END, MIDDLE, SMALL, Crowded, Sketch, width_of
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import Text, prose
from tdexam.paper import Figure

_MOST_ROWS, _MOST_STEPS = 7, 60
_BAR, _ROOM = 34, 490


class Eligibility(NamedTuple):
    """One entry's trace at each step, and the positions of the steps that visit it."""

    symbol: Text
    values: Sequence[Fraction]
    visits: frozenset[int]


def traces(
    rows: Sequence[Eligibility], errors: Sequence[Fraction], first: int, lettering: Lettering
) -> Figure:
    """Draw each state's trace over the steps, which count from `first`, with each step's δ."""
    count, words = len(errors), lettering.words
    if len(rows) > _MOST_ROWS or count > _MOST_STEPS:
        raise Crowded
    sketch = Sketch()
    labels = [[lettering.number(value) for value in row.values] for row in rows]
    deltas = [lettering.number(error) for error in errors]
    room = _ROOM - max(width_of(row.symbol) for row in rows) - 10
    needed = max(width_of(label, SMALL) for line in (*labels, deltas) for label in line) + 8
    labelled = needed * count <= room
    pitch = max(needed, min(64, 330 / count)) if labelled else min(room, 380) / count
    xs, width = [pitch * (k + 0.5) for k in range(count)], min(pitch * 0.6, 26)
    tallest = float(max(value for row in rows for value in row.values))
    height = _BAR * min(tallest, 1.5) / tallest
    y = 0.0
    for row, line in zip(rows, labels, strict=True):
        y += max(float(max(row.values)) * height, 14) + (26 if labelled else 12)
        sketch.write(row.symbol, (-10, y - 10, END))
        for k, value in enumerate(row.values):
            bar = float(value) * height
            if value:
                fill = BLUE if k in row.visits else PALE_BLUE
                sketch.box(xs[k] - width / 2, y - bar, width, bar, fill, BLUE)
            if labelled:
                sketch.write(line[k], (xs[k], y - bar - 10, MIDDLE), size=SMALL)
        sketch.line(0, y, pitch * count, y, GREY, 1)
    sketch.write(words.text("traces.step"), (-10, y + 15, END), size=SMALL, colour=GREY)
    for k in range(0, count, 1 if pitch > 24 else 5):
        sketch.place(prose(str(first + k)), [(xs[k], y + 15, MIDDLE)], SMALL, GREY)
    if labelled:
        sketch.write(words.text("traces.error"), (-10, y + 35, END), size=SMALL, colour=RUST)
        for x, label in zip(xs, deltas, strict=True):
            sketch.write(label, (x, y + 35, MIDDLE), size=SMALL, colour=RUST)
    sketch.caption(words.text("traces.key"))
    told = " ".join(
        lettering.alt("traces.row", symbol=row.symbol, values=lettering.series(row.values))
        for row in rows
    )
    return sketch.finish(lettering.alt("traces.alt", rows=told, errors=lettering.series(errors)))
