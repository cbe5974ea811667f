"""A discounted return as bars that fade."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from tdexam.figures.ink import BLUE, DOTTED, GREY, RUST, WHITE
from tdexam.figures.lettering import Lettering
from tdexam.figures.scales import Scale
from tdexam.figures.sketch import MIDDLE, SMALL, Crowded, Sketch, width_of
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import SUP, Span, Text, both, scripted, variable
from tdexam.paper import Figure

_HEIGHT, _WIDTH, _LABELLED_WIDTH = 104, 420, 490
_MOST = 60
_PALEST = 0.35


class Return(NamedTuple):
    """`terms` are the symbols and amounts, in order. With `guessed`, the last is an estimate."""

    symbol: Text
    total: Fraction
    gamma: Fraction
    terms: Sequence[tuple[Text, Fraction]]
    guessed: bool = False


@cache
def _power(exponent: int) -> Text:
    gamma = variable("gamma")
    return (scripted(gamma, both(str(exponent)), SUP),) if exponent > 1 else (gamma,) * exponent


def _tint(colour: str, strength: float) -> str:
    """The colour thinned with white, since a printer may not honour opacity."""
    share = _PALEST + (1 - _PALEST) * strength
    return "#" + bytes([round(255 - (255 - c) * share) for c in bytes.fromhex(colour[1:])]).hex()


def _bar(
    sketch: Sketch,
    x: float,
    width: float,
    levels: tuple[float, float, float],
    paint: tuple[str, str],
) -> None:
    """Draw a bar. `levels` are the heights of 0, of the whole amount, and of what is left."""
    zero, full, part = levels
    if full != part:
        top, height = min(full, zero), abs(full - zero)
        sketch.box(x - width / 2, top, width, height, WHITE, GREY, 0, DOTTED)
    if part != zero:
        sketch.box(x - width / 2, min(part, zero), width, abs(part - zero), *paint)


def return_bars(shown: Return, lettering: Lettering) -> Figure:
    words, count = lettering.words, len(shown.terms)
    if count > _MOST:
        raise Crowded
    amounts = [amount for _, amount in shown.terms]
    weights = [shown.gamma**k for k in range(count)]
    faded = [weight * amount for weight, amount in zip(weights, amounts, strict=True)]
    labels = [
        (lettering.number(amount), (*_power(k), *symbol), lettering.number(faded[k]))
        for k, (symbol, amount) in enumerate(shown.terms)
    ]
    least = min(66, _WIDTH / count)
    columns = [max(least, *(width_of(label) + 12 for label in each)) for each in labels]
    labelled = sum(columns) <= _LABELLED_WIDTH
    if not labelled:
        columns = [_WIDTH / count] * count
    scale = Scale([Fraction(0), *amounts], 0, -_HEIGHT if any(amounts) else 0)
    zero = scale(Fraction(0))
    floor = 36 if scale.low < 0 else 16
    extremes = {amounts.index(each) for each in (scale.low, scale.high) if each}
    sketch, edges = Sketch(), list(accumulate(columns, initial=0.0))
    xs = [(left + right) / 2 for left, right in pairwise(edges)]
    for k, x in enumerate(xs):
        is_guess = shown.guessed and k == count - 1
        colour, full = RUST if is_guess else BLUE, scale(amounts[k])
        paint = (_tint(colour, 0 if is_guess else float(weights[k])), colour)
        _bar(sketch, x, min(columns[k] * 0.7, 38), (zero, full, scale(faded[k])), paint)
        if labelled or k in extremes:
            spot = (x, full + (12 if amounts[k] < 0 else -12), MIDDLE)
            sketch.write(labels[k][0], spot, size=SMALL, colour=GREY)
        if labelled:
            sketch.write(labels[k][2], (x, floor + 24, MIDDLE), colour=colour)
    # A long return names its two ends, and some of the terms between them.
    stride = 1 if labelled else max(count // 4, 2)
    for k in (0, count - 1, *range(stride, count - 1, stride)):
        sketch.place(labels[k][1], [(xs[k], floor, MIDDLE)])
    sketch.line(-6, zero, edges[-1] + 6, zero)
    total = lettering.equation((*shown.symbol, Span(" = "), *words.text("bars.sum")), shown.total)
    spot = (edges[-1] / 2, floor + (52 if labelled else 28), MIDDLE)
    sketch.write(total, spot, colour=BLUE, bold=True)
    key = "bars.undiscounted" if shown.gamma == 1 else "bars.outline"
    guess = [words.text("bars.guess")] if shown.guessed else []
    sketch.caption(words.text(key, gamma=lettering.number(shown.gamma)), *guess)
    alt = lettering.alt(
        "bars.alt",
        amounts=lettering.series(amounts),
        gamma=lettering.spoken(shown.gamma),
        faded=lettering.series(faded),
        symbol=shown.symbol,
        total=lettering.spoken(shown.total),
    )
    return sketch.finish(alt)
