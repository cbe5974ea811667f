"""Episodes as rows of states; and one with its values before and after, flowing back."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from tdexam.figures.ink import BLUE, DASHED, GREY, INK, RUST
from tdexam.figures.lettering import Lettering
from tdexam.figures.sketch import END, MIDDLE, SMALL, Sketch, width_of
from tdexam.figures.states import HEIGHT, State, draw_state
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import Text, plain
from tdexam.paper import Figure

_SHORTEST_ARROW, _ROOMY = 32, 400


class Route(NamedTuple):
    """There is one more state than there are rewards. An action may be empty."""

    states: Sequence[State]
    rewards: Sequence[Text]
    actions: Sequence[Text]


class ValueRow(NamedTuple):
    """A value under each state, or None. `changed` holds the positions of those to stress."""

    title: Text
    values: Sequence[Fraction | None]
    changed: frozenset[int] = frozenset()


def _centres(route: Route, beneath: Sequence[float], room: float) -> list[float]:
    """Each state's x, with the first one's left edge at 0. Short routes get longer arrows."""
    widths = [state.width for state in route.states]
    spare = min((room - sum(widths)) / len(route.rewards), 76)
    strides = [
        max(
            (widths[i] + widths[i + 1]) / 2
            + max(width_of(reward) + 14, width_of(action, SMALL) + 14, _SHORTEST_ARROW, spare),
            (beneath[i] + beneath[i + 1]) / 2 + 10,
        )
        for i, (reward, action) in enumerate(zip(route.rewards, route.actions, strict=True))
    ]
    return list(accumulate(strides, initial=max(widths[0], beneath[0]) / 2))


def _draw(sketch: Sketch, route: Route, centres: Sequence[float], y: float) -> None:
    for state, x in zip(route.states, centres, strict=True):
        draw_state(sketch, state, x, y)
    for i, (reward, action) in enumerate(zip(route.rewards, route.actions, strict=True)):
        start = centres[i] + route.states[i].width / 2
        end = centres[i + 1] - route.states[i + 1].width / 2
        sketch.arrow(start, end - 1, y)
        middle = (start + end) / 2 - 2
        sketch.write(reward, (middle, y - 13, MIDDLE))
        sketch.write(action, (middle, y + 12, MIDDLE), size=SMALL, colour=GREY)


def _described(route: Route, lettering: Lettering) -> str:
    states = route.states
    return " ".join(
        lettering.alt(
            "chain.action_step" if action else "chain.step",
            state=states[i].name,
            action=action,
            reward=reward,
            to=states[i + 1].name,
        )
        for i, (reward, action) in enumerate(zip(route.rewards, route.actions, strict=True))
    )


def episodes(routes: Sequence[Route], lettering: Lettering) -> Figure:
    sketch = Sketch()
    longest = max(routes, key=lambda route: len(route.rewards))
    spare = (_ROOMY - HEIGHT * len(longest.states)) / len(longest.rewards)
    for number, route in enumerate(routes):
        room = spare * len(route.rewards) + HEIGHT * len(route.states)
        _draw(sketch, route, _centres(route, [0] * len(route.states), room), number * 56)
    sketch.caption(lettering.words.text("chain.rewards"))
    told = (_described(route, lettering) for route in routes)
    return sketch.finish(" ".join(lettering.alt("chain.episode", steps=each) for each in told))


def chain(
    route: Route,
    rows: Sequence[ValueRow],
    lettering: Lettering,
    captions: Sequence[Text] = (),
    flows: bool = True,
) -> Figure:
    """Draw an episode over its values. If value `flows`, an arc leads to each changed state."""
    sketch = Sketch()
    cells = [[() if v is None else lettering.number(v) for v in row.values] for row in rows]
    beneath = [max(width_of(c, bold=True) for c in column) for column in zip(*cells, strict=True)]
    centres = _centres(route, beneath, _ROOMY - max(width_of(row.title, SMALL) for row in rows))
    _draw(sketch, route, centres, 0)
    learners = sorted(frozenset().union(*(row.changed for row in rows)) - {len(route.rewards)})
    for i in learners if flows else ():
        sketch.arc(centres[i + 1] - 5, centres[i] + 5, -HEIGHT / 2 - 1, 24, RUST, DASHED)
    if learners and flows:
        middle = (centres[learners[0]] + centres[learners[-1] + 1]) / 2
        flow = lettering.words.text("chain.flow")
        sketch.write(flow, (middle, -56, MIDDLE), size=SMALL, colour=RUST)
    alt = [lettering.alt("chain.episode", steps=_described(route, lettering))]
    for number, (row, labels) in enumerate(zip(rows, cells, strict=True)):
        y = 37 + 23 * number
        sketch.write(row.title, (-12, y, END), size=SMALL, colour=GREY)
        for i, label in enumerate(labels):
            changed = i in row.changed
            sketch.write(
                label, (centres[i], y, MIDDLE), colour=BLUE if changed else INK, bold=changed
            )
        pairs = zip(route.states, labels, strict=True)
        values = ", ".join(f"{plain(state.name)} {plain(label)}" for state, label in pairs if label)
        alt.append(lettering.alt("chain.row", title=row.title, values=values))
    sketch.caption(lettering.words.text("chain.rewards"), *captions)
    return sketch.finish(" ".join([*alt, *map(plain, captions)]))
