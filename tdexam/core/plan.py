"""A situation's steps, laid out once as formulas so that each variant only evaluates them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tdexam import limits
from tdexam.core.memo import Memo
from tdexam.core.scenario import Change, Situation
from tdexam.core.steps import Stage, Step, Symbol, needed_for, work_out
from tdexam.errors import Place, TdexamError
from tdexam.notation.expressions import Expr, Ref, Value, evaluate


class Bound(NamedTuple):
    """A value that must lie within bounds; `message` has `{}` for the value found."""

    value: Expr
    holds: Expr
    message: str
    place: Place | None


def check_size(steps: int) -> None:
    if steps > limits.WORKING_STEPS:
        raise TdexamError(
            f"the working has over {limits.WORKING_STEPS:,} steps or terms. "
            "Use fewer lines, episodes or sweeps."
        )


class Plan:
    """The main run and every what-if share one list of steps.

    Steps with the same formula over the same inputs are one step, so a what-if's working
    shows only what differs, and a pinned reply reaches every run that uses it.
    """

    def __init__(
        self, situation: Situation, changes: Sequence[Change], numbers: Mapping[str, Value]
    ) -> None:
        self.situation, self.changes = situation, changes
        self.steps: dict[Any, Step] = {}
        self.bounds: dict[Any, Bound] = {}
        # How often each kind's formula was used.
        self.kinds: dict[str, int] = {}
        # The values that shaped the plan, such as n. It fits any variant that has them too.
        self.shaped_by: dict[Expr, tuple[list[Step], Value]] = {}
        self.memo: Memo = {}
        self._first_values: dict[Any, Any] = dict(numbers)

    def fits(self, numbers: Mapping[str, Value]) -> bool:
        values: dict[Any, Any] = dict(numbers)
        for expr, (steps, value) in self.shaped_by.items():
            try:
                work_out(steps, values)
                if evaluate(expr, values) != value:
                    return False
            except TdexamError:
                return False
        return True

    def require(self, bound: Bound) -> None:
        self.bounds.setdefault(bound.holds.key, bound)

    def add(self, kind: str, symbol: Symbol, formula: Expr, stage: Stage, tag: Any = None) -> Step:
        identity = (kind, symbol, formula.key, tag)
        step = self.steps.get(identity)
        if step is None:
            check_size(len(self.steps))
            step = self.steps[identity] = Step(len(self.steps), kind, symbol, formula, stage)
        return step

    def decide(self, expr: Expr) -> Any:
        """Work out a value now, since it decides which steps there are."""
        steps = needed_for([expr])
        work_out(steps, self._first_values)
        value = evaluate(expr, self._first_values)
        if any(isinstance(step.formula, Ref) for step in steps):
            self.shaped_by[expr] = steps, value
        return value
