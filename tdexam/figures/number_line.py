"""One update on a number line: the old estimate, the target, the error and the nudge."""

from typing import NamedTuple

from tdexam.figures.ink import BLUE, DOTTED, GREY, INK, RUST, WHITE
from tdexam.figures.lettering import Lettering, places_to_see
from tdexam.figures.scales import Scale
from tdexam.figures.sketch import END, MIDDLE, SMALL, START, Sketch, width_of
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import Span, Text, guarded, plain
from tdexam.paper import Figure

_LENGTH = 270
_OVERHANG = 46
_LONGEST_NAME = 120
# How far above the line the two arrows are.
_NUDGE, _ERROR = -22, -60


class Update(NamedTuple):
    """`estimate`, `aim` and `error` are symbols, such as V(A), "target" and δ₂.

    With no `new`, the picture stops at the error.
    """

    estimate: Text
    aim: Text
    error: Text
    old: Fraction
    target: Fraction
    new: Fraction | None
    alpha: Fraction


def number_line(update: Update, lettering: Lettering, caption: Text = ()) -> Figure:
    words, old, target, new = lettering.words, update.old, update.target, update.new
    delta = target - old
    nudge = delta if new is None else new - old
    lettering = Lettering(words, places_to_see(nudge, lettering.decimals))
    name = update.estimate
    if width_of(name) > _LONGEST_NAME:
        name = words.text("line.estimate")
    sketch = Sketch()
    sketch.arrow(-_OVERHANG, _LENGTH + _OVERHANG, 0)
    (_moving if delta else _still)(sketch, update, name, lettering)
    spoken = lettering.spoken
    alt = lettering.alt(
        "line.alt",
        estimate=update.estimate,
        old=spoken(old),
        target=spoken(target),
        delta=spoken(delta),
    )
    if new is not None:
        verdict = "line.rises" if nudge > 0 else "line.falls" if nudge else "line.stays"
        alt += " " + lettering.alt(verdict, nudge=spoken(abs(nudge)), new=spoken(new))
    if caption:
        sketch.caption(caption)
        alt += " " + plain(caption)
    return sketch.finish(alt)


def _still(sketch: Sketch, update: Update, name: Text, lettering: Lettering) -> None:
    words, x = lettering.words, _LENGTH / 2
    sketch.line(x, -32, x, 0, GREY, 1, DOTTED)
    sketch.diamond(x, 0, 13, RUST)
    sketch.dot(x, 0, 7, INK, WHITE)
    same = (*words.text("line.old", estimate=name), Span(" = "), *update.aim)
    sketch.write(lettering.equation(same, update.old), (x, -66, MIDDLE))
    sketch.write(words.text("line.no_error", error=update.error), (x, -44, MIDDLE), colour=RUST)
    if update.new is not None:
        _landing(sketch, x, update.new, name, lettering)


def _moving(sketch: Sketch, update: Update, name: Text, lettering: Lettering) -> None:
    words, delta, new = lettering.words, update.target - update.old, update.new
    scale = Scale((update.old, update.target, update.old if new is None else new), 0, _LENGTH)
    old, target = scale(update.old), scale(update.target)
    way = 1 if delta > 0 else -1
    onward, backward = (START, END)[::way]
    level = _NUDGE if new is None else _ERROR

    top = level - 24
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
        x += 0 if apart else 3 - 6 * outward
        sketch.write(title, (x, top - 32, anchor), colour=colour)
        sketch.write(value, (x, top - 12, anchor), colour=colour)

    sketch.arrow(old, target, level, RUST)
    spots = [((old + target) / 2, level - 14, MIDDLE), (target + 8 * way, level, onward)]
    sketch.write(lettering.equation(update.error, delta), *spots, colour=RUST)
    sketch.diamond(target, 0, 9, RUST)
    sketch.dot(old, 0, 6.5, INK, WHITE)
    if new is not None:
        if new != update.old:
            sketch.arrow(old, scale(new), _NUDGE, BLUE, 3)
        spots = [(x + 8 * way, _NUDGE - 17, onward) for x in (old, target)]
        *fuller, shortest = _nudge_labels(update, delta, new - update.old, lettering)
        if not any(sketch.place(label, spots[:1], colour=BLUE) for label in fuller):
            sketch.write(shortest, *spots, (old - 8 * way, _NUDGE, backward), colour=BLUE)
        _landing(sketch, scale(new), new, name, lettering)

    ticks = [(scale(tick), tick) for tick in scale.ticks(5)]
    sketch.path("".join([f"M{x:.1f} 0v6" for x, _ in ticks if abs(x - old) > 7 < abs(x - target)]))
    for x, tick in ticks:
        sketch.place(lettering.number(tick), [(x, 20, MIDDLE)], SMALL, GREY)


def _landing(sketch: Sketch, x: float, new: Fraction, name: Text, lettering: Lettering) -> None:
    sketch.line(x, 0, x, 36, BLUE, 1)
    sketch.reserve(x - 3, 0, x + 3, 36)
    sketch.dot(x, 0, 3.5, BLUE)
    label = lettering.equation(lettering.words.text("line.new", estimate=name), new)
    reach = min(width_of(label, bold=True) / 2 - _OVERHANG, _LENGTH / 2)
    middle = min(max(x, reach), _LENGTH - reach)
    sketch.write(label, (middle, 48, MIDDLE), colour=BLUE, bold=True)


def _nudge_labels(
    update: Update, delta: Fraction, nudge: Fraction, lettering: Lettering
) -> list[Text]:
    """The ways to label an update's arrow, the fullest first."""
    if nudge != update.alpha * delta:
        # Features and traces scale the step, so it is no longer α·δ.
        return [lettering.equation(lettering.words.text("line.change"), nudge)]
    product = lettering.words.text("line.nudge", error=update.error)
    alpha, error = lettering.number(update.alpha)[0], guarded(lettering.number(delta)[0])
    sums = (*product, Span(f" = {alpha.text} × {error.text}"))
    exact = "≈" not in sums[-1].text
    return [lettering.equation(left, nudge) for left in ((sums, product) if exact else (product,))]
