"""One step of lookahead: a state, and the states that it may lead to."""

from collections.abc import Sequence
from typing import NamedTuple

from tdexam.figures.ink import BLUE, DASHED, GREY, INK
from tdexam.figures.sketch import MIDDLE, SMALL, START, Sketch
from tdexam.figures.states import HEIGHT, State, draw_state
from tdexam.notation.text import Text
from tdexam.paper import Figure

_TRUNK, _REACH, _PITCH = 34, 168, 68


class Branch(NamedTuple):
    """`above` and `below` label the arrow, and `worth` the state. One not `taken` is faint."""

    to: Text
    above: Text
    below: Text
    worth: Text
    taken: bool = True


def fork(state: Text, branches: Sequence[Branch], alt: str) -> Figure:
    sketch, radius = Sketch(), HEIGHT / 2
    draw_state(sketch, State(state), 0, 0)
    for number, branch in enumerate(branches):
        y = _PITCH * (number - (len(branches) - 1) / 2)
        colour, weight, dash = (INK, 1.8, "") if branch.taken else (GREY, 1, DASHED)
        tip = _REACH - radius - 1
        sketch.path(f"M{radius} 0L{_TRUNK + 10} {y}H{tip - 6}", None, colour, weight, dash)
        sketch.head(tip, y, 1, 0, colour)
        draw_state(sketch, State(branch.to), _REACH, y)
        middle = (_TRUNK + tip) / 2 + 2
        sketch.write(branch.above, (middle, y - 13, MIDDLE), colour=colour)
        sketch.write(branch.below, (middle, y + 13, MIDDLE), size=SMALL, colour=GREY)
        beside = (_REACH + radius + 8, y, START)
        sketch.write(branch.worth, beside, colour=BLUE if branch.taken else GREY)
    return sketch.finish(alt)
