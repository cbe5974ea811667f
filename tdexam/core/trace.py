"""`solve`: the one way that any number in tdexam is worked out."""

from collections.abc import Mapping
from typing import Any

from tdexam.core.runs import Runs
from tdexam.core.scenario import Change, Scenario
from tdexam.core.steps import Rounding, Step, work_out
from tdexam.errors import TdexamError
from tdexam.notation.expressions import Expr, Ref, Value, as_text, evaluate
from tdexam.notation.parser import parse

_PLANS_KEPT = 24


class Trace:
    """A solved scenario. Steps are worked out as they are needed.

    `work` is the main run, and `works` has it under "" with each what-if under its name.
    """

    __slots__ = ("_rounding", "goal", "plan", "step", "values", "work", "works")

    def __init__(self, runs: Runs, values: dict[Any, Any], rounding: Rounding | None) -> None:
        self.values, self._rounding = values, rounding
        self.plan, self.works, self.work = runs.plan, runs.works, runs.works[""]
        self.goal, self.step = runs.goal, runs.step

    def __getitem__(self, quantity: Expr | str) -> Any:
        """The value of a quantity or any expression, such as `trace["final(A)"]`."""
        expr, steps = self.goal(parse(quantity) if isinstance(quantity, str) else quantity)
        if expr in self.values:
            return self.values[expr]
        work_out(steps, self.values, self._rounding)
        return evaluate(expr, self.values)

    @property
    def steps(self) -> list[Step]:
        """Every step, in the order of working; `values[step]` is its result."""
        steps = list(self.plan.steps.values())
        work_out(steps, self.values, self._rounding)
        return steps

    def validate(self) -> None:
        """Raise if a rate is out of range, or chances do not sum to 1."""
        for value, holds, message, place in self.plan.bounds.values():
            try:
                if not self[holds]:
                    raise TdexamError(message.format(as_text(self[value])))
            except TdexamError as error:
                raise error.at(place) from None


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
    plans = situation.plans.setdefault(tuple([change.key for change in changes]), [])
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
