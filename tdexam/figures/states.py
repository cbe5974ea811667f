"""States as they are drawn in chains and diagrams: round, or square and grey if terminal."""

from typing import NamedTuple

from tdexam.figures.ink import BLUE, INK, PALE_GREY, WHITE
from tdexam.figures.sketch import MIDDLE, SMALL, Sketch, width_of
from tdexam.notation.text import Text

HEIGHT = 36
_TALL = 50


class State(NamedTuple):
    """`value` is written inside, under the name. `tall` keeps room for one regardless."""

    name: Text
    terminal: bool = False
    value: Text = ()
    tall: bool = False

    @property
    def width(self) -> float:
        inside = max(width_of(self.name), width_of(self.value, SMALL, bold=True))
        return max(self.height, inside + (10 if self.terminal else 18))

    @property
    def height(self) -> int:
        return _TALL if self.value or self.tall else HEIGHT


def draw_state(sketch: Sketch, state: State, x: float, y: float) -> None:
    width, height = state.width, state.height
    left, top = x - width / 2, y - height / 2
    fill, corner = (PALE_GREY, 0) if state.terminal else (WHITE, height / 2)
    sketch.box(left, top, width, height, fill, INK, corner)
    sketch.write(state.name, (x, y - 9 if state.value else y, MIDDLE))
    sketch.write(state.value, (x, y + 10, MIDDLE), size=SMALL, colour=BLUE, bold=True)
    sketch.reserve(left, top, left + width, top + height)
