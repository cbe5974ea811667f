"""A policy in one state, before and after learning."""

from collections.abc import Sequence
from typing import NamedTuple

from tdexam.figures.ink import BLUE, DOTTED, GREY, WHITE
from tdexam.figures.lettering import Lettering
from tdexam.figures.sketch import MIDDLE, SMALL, Crowded, Sketch, width_of
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import Text
from tdexam.paper import Figure

_HEIGHT, _WIDEST, _BAR = 110, 490, 26


class Shift(NamedTuple):
    action: Text
    before: Fraction
    after: Fraction


def policy_bars(state: Text, shifts: Sequence[Shift], lettering: Lettering) -> Figure:
    """Two bars for each action: its old probability in outline, and its new one filled."""
    pairs = [(each.before, each.after) for each in shifts]
    half = max(_BAR, *(width_of(lettering.number(p), SMALL) for pair in pairs for p in pair)) + 6
    pitch = max(2 * half, *(width_of(each.action) for each in shifts)) + 18
    if pitch * len(shifts) > _WIDEST:
        raise Crowded
    sketch, tallest = Sketch(), max(map(max, pairs))
    for index, (action, before, after) in enumerate(shifts):
        middle = pitch * (index + 0.5)
        bars = ((before, -half / 2, WHITE, GREY, DOTTED), (after, half / 2, BLUE, BLUE, ""))
        for chance, offset, fill, colour, dash in bars:
            x, height = middle + offset, _HEIGHT * float(chance / tallest)
            sketch.box(x - _BAR / 2, -height, _BAR, height, fill, colour, 0, dash)
            label = lettering.number(chance)
            sketch.write(label, (x, -height - 12, MIDDLE), size=SMALL, colour=colour)
        sketch.write(action, (middle, 16, MIDDLE))
    sketch.line(0, 0, pitch * len(shifts), 0)
    sketch.caption(*(lettering.words.text(f"policy.{k}", state=state) for k in ("title", "key")))
    moves = (
        lettering.alt(
            "policy.shift", action=action, before=lettering.spoken(old), after=lettering.spoken(new)
        )
        for action, old, new in shifts
    )
    return sketch.finish(" ".join([lettering.alt("policy.title", state=state), *moves]))
