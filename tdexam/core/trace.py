"""`solve`: the one way that any number in tdexam is worked out."""

from collections.abc import Mapping
from typing import Any

from tdexam.core.plan import Check
from tdexam.core.runs import Runs
from tdexam.core.scenario import Change, Scenario
from tdexam.core.steps import Rounding, Step, needed_for, work_out
from tdexam.errors import TdexamError
from tdexam.notation.expressions import Expr, Ref, Value, as_text, evaluate
from tdexam.notation.parser import parse

_PLANS_KEPT = 24


class Trace:
    """A solved scenario. Steps are worked out as they are needed."""

    __slots__ = ("_rounding", "runs", "values")

    def __init__(self, runs: Runs, values: dict[Any, Any], rounding: Rounding | None) -> None:
        self.runs, self.values, self._rounding = runs, values, rounding

    def __getitem__(self, quantity: Expr | str) -> Any:
        """The value of a quantity or any expression, such as `trace["final(A)"]`."""
        expr, steps = self.runs.goal(parse(quantity) if isinstance(quantity, str) else quantity)
        if expr in self.values:
            return self.values[expr]
        work_out(steps, self.values, self._rounding)
        return evaluate(expr, self.values)

    @property
    def steps(self) -> list[Step]:
        """Every step, in the order of working; `values[step]` is its result."""
        steps = list(self.runs.plan.steps.values())
        work_out(steps, self.values, self._rounding)
        return steps

    def validate(self) -> None:
        """Raise if a rate is out of range, or chances do not sum to 1."""
        checks = self.runs.plan.checks
        distinct, steps = self.runs.notes.keep(("checks", len(checks)), lambda: _distinct(checks))
        work_out(steps, self.values)
        for check in distinct:
            try:
                if not evaluate(check.holds, self.values):
                    raise TdexamError(check.message.format(as_text(check.value.value(self.values))))
            except TdexamError as error:
                raise error.at(check.place) from None


def _distinct(checks: list[Check]) -> tuple[list[Check], list[Step]]:
    distinct = list({check.holds.key: check for check in reversed(checks)}.values())[::-1]
    return distinct, needed_for(check.holds for check in distinct)


def solve(
    scenario: Scenario,
    changes: tuple[Change, ...] = (),
    pins: Mapping[Expr, Value] | None = None,
    rounding: Rounding | None = None,
) -> Trace:
    """Solve exactly.

    `changes` give a counterfactual or a misconception. `pins` hold quantities at a student's own
    values, for follow-through. With `rounding`, every step is rounded before it is used again.
    """
    situation, numbers = scenario
    plans = situation.plans.setdefault(changes, [])
    for runs in plans:
        if not runs.plan.shaped_by or runs.plan.fits(numbers):
            break
    else:
        runs = Runs(situation, changes, numbers)
        plans[:] = [runs, *plans[:_PLANS_KEPT]]
    values: dict[Any, Any] = dict(numbers)
    for quantity, value in pins.items() if pins else ():
        step = runs.step(quantity)
        # A value that was never updated is still the starting one, which the question states.
        named = isinstance(quantity, Ref) and quantity.key in situation.givens
        if step.kind != "given" or named:
            values[step] = value
    return Trace(runs, values, rounding)
