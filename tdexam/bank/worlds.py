"""Reads the `world` column: a chain, a random walk or a grid in a few lines."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from tdexam import limits
from tdexam.bank import statements
from tdexam.bank.model import Draw, Oversight, Walker
from tdexam.core.scenario import END, Move
from tdexam.core.worlds import World, square
from tdexam.errors import Faults, Place, TdexamError, suggest
from tdexam.notation.expressions import ONE, ZERO, Const, Expr, Ref
from tdexam.notation.numbers import Fraction
from tdexam.notation.parser import parse, parse_name, split
from tdexam.sheets import Row

_ANYWHERE = ("start", "step reward", "steps", "cut after", "episodes")
_KEYWORDS = {
    "chain": ("end reward", "stay", "back", *_ANYWHERE),
    "walk": ("left reward", "right reward", "chance right", *_ANYWHERE),
    "grid": ("walls", "wall", "goal", "pit", "slip", *_ANYWHERE),
}
_ADDING = ("start", "wall", "walls", "goal", "pit")
_WHOLE = r"([0-9]{1,6})"
_LONGEST = 12


class _Reader:
    def __init__(self, source: str, place: Place) -> None:
        kind, _, rest = source.partition(" ")
        self.kind, self.place = kind.lower(), place
        if self.kind not in _KEYWORDS:
            raise TdexamError(
                "a world starts with `chain A; B; C`, `walk A; B; C` or `grid 3 by 4`. Add one."
            )
        self.rows, self.columns = 1, 0
        if self.kind == "grid":
            self.rows, self.columns = _numbers(f"{_WHOLE} ?(?:by|x|\\*) ?{_WHOLE}", rest, "3 by 4")
            size = self.rows * self.columns
        else:
            self.states = [parse_name(name) for name in split(rest)]
            size = len(self.states)
            if END in self.states or len(set(self.states)) < size:
                raise TdexamError("a state is repeated, or is called end. Rename it.")
        if size > limits.WORLD_STATES or self.columns > 26:
            raise TdexamError(f"use at most {limits.WORLD_STATES} states, and 26 columns.")
        if self.kind == "grid":
            self.states = [square(c, r) for r in range(self.rows) for c in range(self.columns)]
        self.exits: dict[str, Expr] = {
            "chain": {END: ZERO},
            "walk": {"left": ZERO, "right": ONE},
            "grid": {},
        }[self.kind]  # type: ignore[assignment]
        self.chances: dict[str, Expr] = {}
        if self.kind == "walk":
            self.chances["right"] = Const(Fraction(1, 2))
        self.step_reward: Expr = ZERO
        self.starts: list[str] = []
        self.walls: set[str] = set()
        self.pits: set[str] = set()
        self.counts: dict[str, tuple[int, ...]] = {}
        self.rewards: dict[Any, Draw] = {}
        self.sources: dict[Any, str] = {ZERO.key: "0", ONE.key: "1"}
        self.places: dict[str, Place] = {}
        self.stated: set[Any] = set()

    def read(self, source: str, place: Place, faults: Faults) -> None:
        known = _KEYWORDS[self.kind]
        found = re.fullmatch(f"({'|'.join(known)})\\b ?[=:]? ?(.*)", source, re.I)
        if not found:
            remedy = suggest(source.split()[0], known)
            raise TdexamError(f'a {self.kind} has no line "{source[:40]}". {remedy}')
        keyword, rest = found[1].lower(), found[2]
        if keyword not in _ADDING:
            statements.once(keyword, set(self.places), place, faults)
        self.places[keyword] = place
        if keyword == "start":
            self.starts += self._states(rest)
        elif keyword.startswith("wall"):
            self.walls |= set(self._states(rest))
        elif keyword in ("goal", "pit"):
            self._exit(keyword, rest, place)
        elif keyword == "step reward":
            self.step_reward = self._reward(rest, place)
        elif keyword.endswith("reward"):
            self.exits[keyword.split()[0]] = self._reward(rest, place)
        elif keyword == "steps":
            self.counts[keyword] = _numbers(f"(?:from )?{_WHOLE}(?: to {_WHOLE})?", rest, "3 to 6")
        elif keyword in ("cut after", "episodes"):
            self.counts[keyword] = _numbers(f"{_WHOLE}(?: steps?)?", rest, "3")
        else:
            self.chances[keyword.split()[-1]] = statements.folded(parse(rest))

    def _states(self, source: str) -> list[str]:
        names = [parse_name(name) for name in split(source) if name]
        names = [name.upper() for name in names] if self.kind == "grid" else names
        for name in names:
            if name not in self.states:
                raise TdexamError(
                    f"the {self.kind} has no state {name}. "
                    f"Use one from {self.states[0]} to {self.states[-1]}."
                )
        return names

    def _exit(self, keyword: str, source: str, place: Place) -> None:
        found = re.fullmatch(r"(.*?); ?reward (.*)", source, re.I)
        if not found:
            raise TdexamError(f"a {keyword} needs a reward. Write `{keyword} B2; reward 10`.")
        for name in self._states(found[1]):
            if name in self.exits:
                raise TdexamError(f"{name} is a goal or a pit already. Remove one of the lines.")
            self.exits[name] = self._reward(found[2], place)
            self.pits |= {name} if keyword == "pit" else set()

    def _reward(self, source: str, place: Place) -> Expr:
        if drawn := statements.draw("reward", source, place):
            marker = Ref(f"reward {len(self.rewards)}")
            self.rewards[marker.key] = drawn
            return marker
        reward = statements.folded(parse(source))
        self.sources[reward.key] = source
        self.stated.add(reward.key)
        return reward

    def world(self) -> World:
        blocked = self.walls | (set(self.exits) if self.kind == "grid" else set())
        states = [state for state in self.states if state not in blocked]
        if not states or blocked & set(self.starts) or self.walls & set(self.exits):
            raise TdexamError(
                "a square is two of start, wall, goal and pit, or none is free. Move one."
            )
        return World(
            self.kind,
            tuple(states),
            tuple(self.starts or self._usual_starts(states)),
            self.exits,
            self.step_reward,
            self.chances,
            self.rows,
            self.columns,
            frozenset(self.walls),
            frozenset(self.pits),
            self.place,
        )

    def walker(self) -> Walker:
        (episodes,), cut = self.counts.get("episodes", (1,)), self.counts.get("cut after")
        usual = (
            1,
            cut[0] if cut else max(_LONGEST, 2 * max(len(self.states) // self.rows, self.rows)),
        )
        steps = self.counts.get("steps", usual)
        shortest, longest = steps[0], cut[0] if cut else steps[-1]
        if cut and episodes > 1:
            raise TdexamError("only a single episode can be cut short. Use steps instead.")
        if shortest > longest or episodes * longest > limits.EPISODE_STEPS:
            raise TdexamError(
                f"put the smaller number of steps first, and use at most {limits.EPISODE_STEPS:,}."
            )
        return Walker(episodes, shortest, longest, bool(cut), self.rewards, self.sources)

    def unused(self, world: World, typed: Sequence[Move]) -> Iterator[Oversight]:
        """Report the lines that a model, or an episode that is typed out, leaves nothing to do."""
        reason = "the episode is typed out" if typed else "the method works from the whole model"
        first = typed[0].state if typed else self._usual_starts(world.states)[0]
        is_shown = world.kind == "grid" or world.starts == (first,)
        for keyword, place in self.places.items():
            is_idle = keyword in self.counts or (keyword == "start" and not is_shown)
            if is_idle or (
                typed and keyword.split()[-1] in self.chances and "reward" not in keyword
            ):
                yield Oversight(f"`{keyword}` is never used, since {reason}. Remove it.", place)
        for move in typed:
            paid = {
                m.reward.key: m.reward
                for outcomes in world.model.get(move.state, {}).values()
                for m in outcomes
                if m.to == move.to
            }
            fixed = all(isinstance(reward, Const) for reward in (move.reward, *paid.values()))
            if fixed and move.reward.key not in paid and paid.keys() & self.stated:
                yield Oversight(
                    "the world pays another reward for this move. Make them agree.", move.place
                )

    def _usual_starts(self, states: Sequence[str]) -> Sequence[str]:
        return {"chain": states[:1], "walk": [states[len(states) // 2]], "grid": states}[self.kind]


def _numbers(pattern: str, source: str, example: str) -> tuple[int, ...]:
    found = re.fullmatch(pattern, source, re.I)
    numbers = tuple(int(text) for text in found.groups() if text) if found else ()
    if not numbers or 0 in numbers:
        raise TdexamError(f'cannot read "{source[:40]}". Write whole numbers, as in {example}.')
    return numbers


def read_world(
    row: Row, typed: Sequence[Move], is_model: bool, faults: Faults
) -> tuple[World, Walker] | None:
    lines = row.lines("world")
    with faults.at(row.place("world", 1)):
        if lines:
            reader = _Reader(statements.statement(lines[0][0]), row.place("world"))
            for source, place in lines[1:]:
                with faults.at(place):
                    reader.read(statements.statement(source), place, faults)
            world, walker = reader.world(), reader.walker()
            faults.errors += reader.unused(world, typed) if typed or is_model else ()
            if reader.counts.get("steps", ())[1:] and reader.counts["steps"][1] < walker.longest:
                message = "`cut after` allows more steps than this. Make them agree."
                faults.errors.append(Oversight(message, reader.places["steps"]))
            return world, walker
    return None
