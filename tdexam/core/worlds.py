"""Chains, random walks and grids, as the lines of a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce

from tdexam.core.scenario import END, Move
from tdexam.errors import Place
from tdexam.notation.expressions import ONE, ZERO, Const, Expr, tidy

# Each grid action's change of column and of row. Rows count down from the top.
COMPASS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


def square(column: int, row: int) -> str:
    """A grid square's name, as in a spreadsheet: A1 is at the top left."""
    return f"{chr(ord('A') + column)}{row + 1}"


def _plus(left: Expr, right: Expr) -> Expr:
    return tidy("+", [left, right])


@dataclass(frozen=True)
class World:
    """`kind` is "chain", "walk" or "grid". Entering an exit pays its reward and nothing else.

    A chain's exit is `end`, and a walk's are `left` and `right`; all three lead to the state `end`.
    """

    kind: str
    states: tuple[str, ...]
    starts: tuple[str, ...]
    exits: Mapping[str, Expr]
    step_reward: Expr = ZERO
    # "slip" on a grid, "stay" and "back" on a chain, "right" on a walk.
    chances: Mapping[str, Expr] = field(default_factory=dict)
    rows: int = 1
    columns: int = 0
    walls: frozenset[str] = frozenset()
    pits: frozenset[str] = frozenset()
    place: Place | None = None

    @property
    def terminal(self) -> frozenset[str]:
        return frozenset(self.exits) if self.kind == "grid" else frozenset()

    @cached_property
    def model(self) -> dict[str, dict[str | None, list[Move]]]:
        """The outcomes of each action in each state."""
        if self.kind == "grid":
            return {s: {a: self._on_grid(s, a) for a in COMPASS} for s in self.states}
        return {state: {None: self._in_line(i)} for i, state in enumerate(self.states)}

    @cached_property
    def toward_goals(self) -> dict[str, list[str]]:
        """For each square from which a goal can be reached, the moves that bring it nearer."""
        toward: dict[str, list[str]] = {}
        nearer = (self.terminal - self.pits) or self.terminal
        while nearer:
            found = {
                state: actions
                for state in self.states
                if state not in toward
                and (actions := [a for a in COMPASS if self.neighbour(state, a) in nearer])
            }
            toward |= found
            nearer = frozenset(found)
        return toward

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        return tuple(
            m for actions in self.model.values() for each in actions.values() for m in each
        )

    def _in_line(self, index: int) -> list[Move]:
        def move(to: int, chance: Expr) -> Move:
            inside = 0 <= to < len(self.states)
            way_out = END if self.kind == "chain" else "left" if to < 0 else "right"
            reward = self.step_reward if inside else self.exits[way_out]
            arrives = self.states[to] if inside else END
            return Move(self.states[index], arrives, reward, chance=chance, place=self.place)

        if self.kind == "walk":
            right = self.chances["right"]
            return [move(index - 1, tidy("-", [ONE, right])), move(index + 1, right)]
        lands = {"stay": index, "back": max(index - 1, 0)}
        others = [move(lands[name], chance) for name, chance in self.chances.items()]
        onward: Expr = ONE
        for chance in self.chances.values():
            onward = tidy("-", [onward, chance])
        return [move(index + 1, onward), *others]

    def neighbour(self, state: str, action: str) -> str:
        """Where a move leads. One into a wall or off the edge stays put."""
        across, down = COMPASS[action]
        column, row = ord(state[0]) - ord("A") + across, int(state[1:]) - 1 + down
        inside = 0 <= column < self.columns and 0 <= row < self.rows
        return square(column, row) if inside and square(column, row) not in self.walls else state

    def _on_grid(self, state: str, action: str) -> list[Move]:
        ways = {
            action: ONE if "slip" not in self.chances else tidy("-", [ONE, self.chances["slip"]])
        }
        if slip := self.chances.get("slip"):
            half = Const(slip.constant / 2) if isinstance(slip, Const) else slip / Const(2)
            sideways = ("left", "right") if action in ("up", "down") else ("up", "down")
            ways |= dict.fromkeys(sideways, half)
        chances: dict[str, list[Expr]] = {}
        for way, chance in ways.items():
            chances.setdefault(self.neighbour(state, way), []).append(chance)
        return [
            Move(
                state,
                to,
                self.exits.get(to, self.step_reward),
                action,
                None,
                reduce(_plus, p),
                "Q",
                self.place,
            )
            for to, p in chances.items()
        ]
