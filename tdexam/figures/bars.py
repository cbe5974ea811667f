"""A discounted return as bars that fade."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from tdexam.figures.lettering import Lettering
from tdexam.figures.scales import Scale
from tdexam.figures.sketch import (
    BLUE,
    DASHED,
    DOTTED,
    GREY,
    MIDDLE,
    RUST,
    WHITE,
    Crowded,
    Sketch,
    width_of,
)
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


def return_bars(shown: Return, lettering: Lettering) -> Figure:
    words, count = lettering.words, len(shown.terms)
    if count > _MOST:
        raise Crowded
    amounts = [amount for _, amount in shown.terms]
    weights = [shown.gamma**k for k in range(count)]
    faded = [weight * amount for weight, amount in zip(weights, amounts, strict=True)]
    names = [(*_power(k), *symbol) for k, (symbol, _) in enumerate(shown.terms)]
    values = [lettering.number(value) for value in faded]
    columns = [
        max(width_of(name) + 12, width_of(v) + 12, 62)
        for name, v in zip(names, values, strict=True)
    ]
    labelled = sum(columns) <= _LABELLED_WIDTH
    if not labelled:
        columns = [_WIDTH / count] * count
    scale = Scale([Fraction(0), *amounts], 0, -_HEIGHT if any(amounts) else 0)
    zero = scale(Fraction(0))
    floor = 34 if labelled and scale.low < 0 else 16
    sketch, left, last = Sketch(), 0.0, []
    for k, column in enumerate(columns):
        x, width = left + column / 2, min(column * 0.7, 38)
        left += column
        is_guess = shown.guessed and k == count - 1
        colour, full, part = RUST if is_guess else BLUE, scale(amounts[k]), scale(faded[k])
        if full != part:
            dash = DASHED if is_guess else DOTTED
            sketch.box(
                x - width / 2, min(full, zero), width, abs(full - zero), WHITE, GREY, 0, dash
            )
        if part != zero:
            fill = _tint(colour, 0 if is_guess else float(weights[k]))
            sketch.box(x - width / 2, min(part, zero), width, abs(part - zero), fill, colour)
        if labelled:
            sketch.write(
                values[k], (x, full + (12 if amounts[k] < 0 else -12), MIDDLE), colour=colour
            )
        last.append((x, floor, MIDDLE))
    # A long return names its two ends, and whichever terms between them have room.
    for k in dict.fromkeys((0, count - 1, *range(0, count, 1 if labelled else max(count // 5, 2)))):
        sketch.place(names[k], [last[k]])
    sketch.line(-6, zero, left + 6, zero)
    total = lettering.equation((*shown.symbol, Span(" = "), *words.text("bars.sum")), shown.total)
    sketch.write(total, (left / 2, floor + 29, MIDDLE), colour=BLUE, bold=True)
    notes = []
    if faded != amounts:
        notes.append(words.text("bars.outline", gamma=lettering.number(shown.gamma)))
    if shown.guessed:
        notes.append(words.text("bars.guess"))
    sketch.caption(*notes)
    alt = lettering.alt(
        "bars.alt",
        amounts=lettering.series(amounts),
        gamma=lettering.spoken(shown.gamma),
        faded=lettering.series(faded),
        symbol=shown.symbol,
        total=lettering.spoken(shown.total),
    )
    return sketch.finish(alt)
