"""One update on a number line: the old estimate, the target, the error and the nudge."""

from typing import NamedTuple

from tdexam.figures.lettering import Lettering, places_to_see
from tdexam.figures.scales import Scale
from tdexam.figures.sketch import (
    BLUE,
    DOTTED,
    END,
    GREY,
    INK,
    MIDDLE,
    RUST,
    SMALL,
    START,
    WHITE,
    Sketch,
    width_of,
)
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import Span, Text, guarded
from tdexam.paper import Figure

_LENGTH = 270
_OVERHANG = 46
_LONGEST_NAME = 120
_NUDGE, _ERROR, _VALUES, _NAMES = -22, -58, -94, -114


class Update(NamedTuple):
    """`estimate`, `aim` and `error` are symbols, such as V(A), "target" and δ₂."""

    estimate: Text
    aim: Text
    error: Text
    old: Fraction
    target: Fraction
    new: Fraction
    alpha: Fraction


def number_line(update: Update, lettering: Lettering) -> Figure:
    words, old, target, new = lettering.words, update.old, update.target, update.new
    delta, nudge = target - old, new - old
    lettering = Lettering(words, places_to_see(nudge, lettering.decimals))
    name = update.estimate
    if width_of(name) > _LONGEST_NAME:
        name = words.text("line.estimate")
    sketch = Sketch()
    sketch.arrow(-_OVERHANG, _LENGTH + _OVERHANG, 0)
    (_moving if delta else _still)(sketch, update, name, lettering)
    alt = lettering.alt(
        "line.alt.rises" if nudge > 0 else "line.alt.falls" if nudge else "line.alt.stays",
        estimate=update.estimate,
        old=lettering.spoken(old),
        target=lettering.spoken(target),
        delta=lettering.spoken(delta),
        nudge=lettering.spoken(abs(nudge)),
        new=lettering.spoken(new),
    )
    return sketch.finish(alt)


def _still(sketch: Sketch, update: Update, name: Text, lettering: Lettering) -> None:
    words, x = lettering.words, _LENGTH / 2
    sketch.line(x, -32, x, 32, GREY, 1, DOTTED)
    sketch.diamond(x, 0, 13, RUST)
    sketch.dot(x, 0, 7, INK, WHITE)
    sketch.dot(x, 0, 3.5, BLUE)
    same = (*words.text("line.old", estimate=name), Span(" = "), *update.aim)
    sketch.write(lettering.equation(same, update.old), (x, -66, MIDDLE))
    sketch.write(words.text("line.no_error", error=update.error), (x, -44, MIDDLE), colour=RUST)
    new = lettering.equation(words.text("line.new", estimate=name), update.new)
    sketch.write(new, (x, 45, MIDDLE), colour=BLUE, bold=True)


def _moving(sketch: Sketch, update: Update, name: Text, lettering: Lettering) -> None:
    words, delta = lettering.words, update.target - update.old
    scale = Scale((update.old, update.target, update.new), 0, _LENGTH)
    old, target, new = scale(update.old), scale(update.target), scale(update.new)
    way = 1 if delta > 0 else -1
    onward, backward = (START, END)[::way]

    top = _VALUES + 12
    sketch.path(f"M{old:.1f} 0V{top}M{target:.1f} 0V{top}", None, GREY, 1, DOTTED)
    sketch.reserve(old - 2, top, old + 2, 0)
    sketch.reserve(target - 2, top, target + 2, 0)
    ends = (
        (words.text("line.old", estimate=name), lettering.number(update.old), old, backward, INK),
        (update.aim, lettering.number(update.target), target, onward, RUST),
    )
    apart = abs(target - old) > max(width_of(label) for end in ends for label in end[:2]) + 8
    for title, value, x, outward, colour in ends:
        anchor = MIDDLE if apart else outward
        x += 0 if apart else 4 - 8 * outward
        sketch.write(title, (x, _NAMES, anchor), colour=colour)
        sketch.write(value, (x, _VALUES, anchor), colour=colour)

    sketch.arrow(old, target, _ERROR, RUST)
    sketch.write(
        lettering.equation(update.error, delta),
        ((old + target) / 2, _ERROR - 13, MIDDLE),
        (target + 8 * way, _ERROR - 6, onward),
        colour=RUST,
    )
    if update.new != update.old:
        sketch.arrow(old, new, _NUDGE, BLUE, 3)
    spots = [(x + 8 * way, _NUDGE - 16, onward) for x in (old, target)]
    *fuller, shortest = _nudge_labels(update, lettering)
    if not any(sketch.place(label, spots[:1], colour=BLUE) for label in fuller):
        sketch.write(shortest, *spots, colour=BLUE)

    ticks = [(scale(tick), tick) for tick in scale.ticks(5)]
    sketch.path("".join([f"M{x:.1f} 0v6" for x, _ in ticks]), None, INK, 1)
    sketch.line(new, 0, new, 36, BLUE, 1)
    sketch.reserve(new - 3, 0, new + 3, 36)
    sketch.diamond(target, 0, 9, RUST)
    sketch.dot(old, 0, 6.5, INK, WHITE)
    sketch.dot(new, 0, 4, BLUE)
    label = lettering.equation(words.text("line.new", estimate=name), update.new)
    reach = min(width_of(label, bold=True) / 2 - _OVERHANG, _LENGTH / 2)
    middle = min(max(new, reach), _LENGTH - reach)
    sketch.write(label, (middle, 48, MIDDLE), colour=BLUE, bold=True)
    for x, tick in ticks:
        sketch.place(lettering.number(tick), [(x, 20, MIDDLE)], SMALL, GREY)


def _nudge_labels(update: Update, lettering: Lettering) -> list[Text]:
    """The fullest first."""
    delta, nudge = update.target - update.old, update.new - update.old
    if nudge != update.alpha * delta:
        # Features and traces scale the step, so it is no longer α·δ.
        return [lettering.equation(lettering.words.text("line.change"), nudge)]
    product = lettering.words.text("line.nudge", error=update.error)
    alpha, error = lettering.number(update.alpha)[0], guarded(lettering.number(delta)[0])
    sums = (*product, Span(f" = {alpha.text} × {error.text}"))
    exact = "≈" not in sums[-1].text
    return [lettering.equation(left, nudge) for left in ((sums, product) if exact else (product,))]
