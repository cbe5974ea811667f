"""What the engine is asked to solve."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from tdexam.errors import Place
from tdexam.notation.expressions import Expr, Ref, Value

END = "end"
NUMBER_SETTINGS = ("alpha", "gamma", "lambda", "epsilon", "n", "sweeps", "episodes")
# The first word of each is the default.
WORD_SETTINGS = {
    "order": ("forward", "reverse"),
    "updates": ("online", "offline"),
    "trace": ("accumulating", "replacing"),
    "backups": ("synchronous", "in-place"),
}
SETTINGS = (*NUMBER_SETTINGS, *WORD_SETTINGS, "terminal", "method")
# How many names each table's entries take.
TABLES = {"V": 1, "Q": 2, "Q2": 2, "policy": 2, "feature": 2, "weight": 1}


class Move(NamedTuple):
    """One line of an episode or a model."""

    state: str
    to: str
    reward: Expr
    action: str | None = None
    next_action: str | None = None
    chance: Expr | None = None
    table: str = "Q"
    place: Place | None = None


class Given(NamedTuple):
    """A named value. With no formula, the scenario supplies it."""

    ref: Ref
    formula: Expr | None = None
    place: Place | None = None


@dataclass(frozen=True, eq=False)
class Change:
    """Another way to solve: other givens or settings, or other formulas for kinds of step.

    With `only`, the formulas replace just that use of their kind, counting from 0.
    """

    givens: Mapping[str, Given] = field(default_factory=dict)
    formulas: Mapping[str, Expr] = field(default_factory=dict)
    only: int | None = None


@dataclass(frozen=True, eq=False)
class Situation:
    """A problem apart from its drawn numbers. It is planned once, for all of its variants."""

    moves: tuple[Move, ...]
    givens: Mapping[str, Given]
    what_ifs: Mapping[str, Change] = field(default_factory=dict)
    place: Place | None = None
    plans: dict[Any, list[Any]] = field(default_factory=dict, repr=False)

    @cached_property
    def entries(self) -> dict[str, list[tuple[str, ...]]]:
        """The names in each table, in the order given."""
        tables: dict[str, list[tuple[str, ...]]] = {table: [] for table in TABLES}
        for given in self.givens.values():
            if TABLES.get(given.ref.name) == len(given.ref.args):
                tables[given.ref.name].append(given.ref.names)
        return tables

    @cached_property
    def actions(self) -> dict[str, list[str]]:
        """A state's actions are those with a Q entry."""
        actions: dict[str, list[str]] = {}
        for state, action in self.entries["Q"]:
            actions.setdefault(state, []).append(action)
        return actions


class Scenario(NamedTuple):
    situation: Situation
    numbers: Mapping[str, Value]
