"""Values against an axis: samples around their mean, and an estimate under two step sizes."""

from collections.abc import Sequence
from typing import NamedTuple

from tdexam.figures.ink import BLUE, DASHED, GREY, INK, RULE, RUST
from tdexam.figures.lettering import Lettering
from tdexam.figures.scales import Scale
from tdexam.figures.sketch import END, MIDDLE, SMALL, START, Crowded, Sketch, width_of
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import Text, plain, prose
from tdexam.paper import Figure

_HEIGHT, _WIDTH = 120, 290
# Room above and below the values, for their labels.
_PAD = 31
_MOST_SAMPLES, _MOST_UPDATES, _MOST_LABELLED = 40, 200, 8


class Track(NamedTuple):
    """An estimate's starting value, and its value after each update."""

    alpha: Fraction
    values: Sequence[Fraction]


def _axes(
    sketch: Sketch, values: Sequence[Fraction], width: float, title: Text, lettering: Lettering
) -> Scale:
    scale = Scale(values, -_PAD, -_PAD - _HEIGHT)
    top = -_HEIGHT - 2 * _PAD
    ticks = [(scale(tick), tick) for tick in scale.ticks(5)]
    marks = "".join([f"M0 {y:.1f}h-5" for y, _ in ticks])
    sketch.path(f"M0 {top}V0H{width:.1f}{marks}", (0, top, width, 0), GREY, 1)
    sketch.reserve(-1, top, 1, 0)
    sketch.write(title, (-12, top - 12, START), size=SMALL)
    for y, tick in ticks:
        sketch.place(lettering.number(tick), [(-9, y, END)], SMALL, GREY)
    return scale


def _along(sketch: Sketch, xs: Sequence[float], names: Sequence[Text], title: Text) -> None:
    """Name the points along the bottom: all of them, or every so many."""
    room = max(width_of(name, SMALL) for name in names) + 8
    pitch = xs[1] - xs[0] if len(xs) > 1 else room
    stride = next(n for n in (1, 2, 5, 10, 20, 50, len(xs)) if n * pitch >= room or n == len(xs))
    for x, name in zip(xs[::stride], names[::stride], strict=True):
        sketch.write(name, (x, 16, MIDDLE), size=SMALL, colour=GREY)
    sketch.path("".join([f"M{x:.1f} 0v5" for x in xs[::stride]]), None, GREY, 1)
    sketch.write(title, ((xs[0] + xs[-1]) / 2, 36, MIDDLE), size=SMALL)


def samples(
    points: Sequence[tuple[Text, Fraction]],
    mean: tuple[Text, Fraction],
    titles: tuple[Text, Text],
    lettering: Lettering,
) -> Figure:
    """Plot named points and their mean. `titles` are for the bottom axis and the upright one."""
    if len(points) > _MOST_SAMPLES:
        raise Crowded
    sketch, names, values = Sketch(), [name for name, _ in points], [v for _, v in points]
    labels = [lettering.number(value) for value in values]
    pitch = min(max(_WIDTH / len(points), 7), 110)
    width = pitch * len(points)
    xs = [pitch * (index + 0.5) for index in range(len(points))]
    scale = _axes(sketch, [*values, mean[1]], width, titles[1], lettering)
    _along(sketch, xs, names, titles[0])
    level, ys = scale(mean[1]), [scale(value) for value in values]
    stems = "".join([f"M{x:.1f} {level:.1f}V{y:.1f}" for x, y in zip(xs, ys, strict=True)])
    sketch.path(stems, None, RULE, 1.6)
    sketch.line(0, level, width, level, BLUE, 2, DASHED)
    sketch.write(mean[0], (width + 8, level - 10, START), colour=BLUE, bold=True)
    sketch.write(
        lettering.equation((), mean[1]), (width + 8, level + 10, START), colour=BLUE, bold=True
    )
    few = max(map(width_of, labels)) + 4 < pitch
    for x, y, label in zip(xs, ys, labels, strict=True):
        sketch.dot(x, y, 4.5 if pitch > 14 else 2.5)
        if few:
            sketch.write(label, (x, y + (16 if y > level else -16), MIDDLE))
    alt = lettering.alt(
        "samples.alt",
        title=titles[1],
        values=lettering.series(values),
        symbol=mean[0],
        mean=lettering.spoken(mean[1]),
    )
    return sketch.finish(alt)


def step_sizes(symbol: Text, bold: Track, gentle: Track, lettering: Lettering) -> Figure:
    """The same updates under a larger α, dashed, and a smaller one."""
    count, words = len(bold.values), lettering.words
    if count > _MOST_UPDATES + 1:
        raise Crowded
    sketch = Sketch()
    xs = [30 + (_WIDTH - 30) * index / (count - 1) for index in range(count)]
    scale = _axes(sketch, [*bold.values, *gentle.values], _WIDTH + 8, symbol, lettering)
    _along(sketch, xs, [prose(str(index)) for index in range(count)], words.text("sizes.updates"))
    lines = [[scale(value) for value in track.values] for track in (bold, gentle)]
    for ys, colour, weight, dash in zip(lines, (RUST, BLUE), (1.5, 2.4), (DASHED, ""), strict=True):
        points = " ".join([f"{x:.1f} {y:.1f}" for x, y in zip(xs, ys, strict=True)])
        sketch.path(f"M{points}", None, colour, weight, dash)
    if count <= 2 * _MOST_LABELLED:
        for x, high, low in zip(xs, *lines, strict=True):
            sketch.diamond(x, high, 6, RUST)
            sketch.dot(x, low, 3, BLUE)
    # Each line is named at its end, and the two names make way for each other.
    ends = [ys[-1] for ys in lines]
    push = max(0, 42 - abs(ends[0] - ends[1])) / 2 * (1 if ends[0] > ends[1] else -1)
    for track, y, colour in ((bold, ends[0] + push, RUST), (gentle, ends[1] - push, BLUE)):
        name = lettering.equation(words.text("sizes.alpha"), track.alpha)
        value = words.text("sizes.ends", value=lettering.number(track.values[-1]))
        sketch.write(name, (_WIDTH + 14, y - 10, START), colour=colour, bold=True)
        sketch.write(value, (_WIDTH + 14, y + 9, START), size=SMALL, colour=colour)
    if count <= _MOST_LABELLED:
        _label_points(sketch, xs, lines, (bold, gentle), lettering)
    told = (
        lettering.alt(
            "sizes.track",
            alpha=lettering.spoken(track.alpha),
            values=lettering.series(track.values[:_MOST_LABELLED])
            + (", …" if count > _MOST_LABELLED else ""),
            last=lettering.spoken(track.values[-1]),
        )
        for track in (bold, gentle)
    )
    return sketch.finish(lettering.alt("sizes.alt", symbol=plain(symbol), tracks=" ".join(told)))


def _label_points(
    sketch: Sketch,
    xs: Sequence[float],
    lines: Sequence[Sequence[float]],
    tracks: Sequence[Track],
    lettering: Lettering,
) -> None:
    """Write each value above or below its point, where no line runs through it."""
    pitch = xs[1] - xs[0]

    def is_clear(index: int, y: float, half: float) -> bool:
        for ys in lines:
            near = [ys[i] for i in (index - 1, index, index + 1) if 0 <= i < len(ys)]
            reached = [ys[index] + (each - ys[index]) * min(half / pitch, 1) for each in near]
            if min(reached) < y + 8 and y - 8 < max(reached):
                return False
        return True

    for index, x in enumerate(xs[:-1]):
        same = tracks[0].values[index] == tracks[1].values[index]
        for ys, track, colour in zip(lines, tracks, (INK,) if same else (RUST, BLUE), strict=False):
            label, y = lettering.number(track.values[index]), ys[index]
            other = sum(each[index] for each in lines) - y
            outward = -16 if y <= other else 16
            # On the inward side a label could be taken for the other line's.
            heights = (y + outward, y - outward) if same or abs(y - other) > 50 else (y + outward,)
            half = width_of(label, SMALL) / 2
            spots = [(x, at, MIDDLE) for at in heights if is_clear(index, at, half)]
            sketch.place(label, spots, SMALL, colour)
