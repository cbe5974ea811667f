"""Each part's result by some way of working, as a formula over the student's earlier replies."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tdexam.bank.model import FIRST_ERROR, OPTION
from tdexam.core.scenario import Change
from tdexam.core.steps import Rounding, Step, is_written_down, needed_for, work_out
from tdexam.core.trace import Trace, solve
from tdexam.notation.expressions import COMPARISONS, Expr, Lazy, Op, Values, evaluate
from tdexam.notation.numbers import Fraction
from tdexam.notation.terms import Operand, Terms
from tdexam.variants.variant import Variant, as_answer, per_plan

_NOT_NUMBERS = {*COMPARISONS, "not", "and", "or", "argmax", "first_argmax"}


class Pin(NamedTuple):
    """An earlier reply, which takes the place of its step's value where `holds` is true."""

    holds: Operand
    value: Operand


class _Link(NamedTuple):
    """A step that earlier replies reach. A bit of `reached_by` stands for each of their parts."""

    step: Step
    pinned_by: list[int]
    reached_by: int


class _Layout(NamedTuple):
    """For each part, `ends` has its step, and `chains` those that lead to it from earlier parts."""

    steps: list[Step]
    ends: list[Step]
    chains: list[list[_Link]]


@per_plan
def _layout(trace: Trace, asked: tuple[Expr, ...], pinnable: tuple[int, ...]) -> _Layout:
    ends = list(map(trace.step, asked))
    pins: dict[Step, list[int]] = {}
    for at in pinnable:
        # As in `solve`: a value that was never updated is still the one that the question states.
        if ends[at].kind != "given" or asked[at].key in trace.plan.situation.givens:
            pins.setdefault(ends[at], []).append(at)
    steps, reached = needed_for(ends), dict[Step, int]()
    for step in steps:
        reached[step] = sum(1 << at for at in pins.get(step, ()))
        for source in step.inputs():
            reached[step] |= reached[source]

    def chain(index: int) -> list[_Link]:
        earlier = (1 << index) - 1
        return [
            _Link(step, [at for at in pins.get(step, ()) if at < index], reached[step] & earlier)
            for step in (needed_for([ends[index]]) if reached[ends[index]] & earlier else ())
            if reached[step] & earlier
        ]

    return _Layout(steps, ends, list(map(chain, range(len(ends)))))


class Reworking:
    """What `Variant.rework` does, for replies that are not yet known.

    `results` are those with nothing pinned. Raises TdexamError where there are none.
    """

    def __init__(
        self, terms: Terms, layout: _Layout, numbers: Values, rounding: Rounding | None = None
    ) -> None:
        self._terms, self._layout, self._numbers, self._rounding = terms, layout, numbers, rounding
        self._values = dict(numbers)
        self._made: dict[tuple[Step, int], Operand] = {}
        work_out(layout.steps, self._values, rounding)
        self.chains = layout.chains
        self.results = [as_answer(self._values[step]) for step in layout.ends]

    @classmethod
    def of(cls, variant: Variant, terms: Terms, change: Change | None = None) -> "Reworking":
        """The right working, or that with a mistake."""
        asked = tuple(ask.expr for ask in variant.asks)
        found = variant.mistaken_unknowns(change) if change else {}
        scenario = variant.scenario.with_numbers(found)
        pinnable = tuple(
            at
            for at, expr in enumerate(asked)
            if isinstance(variant.answers[at], Fraction) and expr.key not in (OPTION, FIRST_ERROR)
        )
        layout = _layout(solve(scenario, (change,) if change else ()), asked, pinnable)
        return cls(terms, layout, scenario.numbers)

    def rounded(self, rounding: Rounding) -> "Reworking":
        return Reworking(self._terms, self._layout, self._numbers, rounding)

    def rests_on(self, index: int) -> list[int]:
        """The earlier parts whose replies reach this one."""
        return sorted(at for link in self.chains[index] for at in link.pinned_by)

    def result(self, index: int, pins: Sequence[Pin]) -> Operand:
        """A part's result from the replies as they are typed."""
        return self._result(index, pins, self._made)

    def result_with_other(self, index: int, pins: Sequence[Pin]) -> Operand:
        """A part's result from other values than those typed."""
        return self._result(index, pins, {})

    def _result(
        self, index: int, pins: Sequence[Pin], made: dict[tuple[Step, int], Operand]
    ) -> Operand:
        reached: dict[Expr, Operand] = {}
        term: Operand = self.results[index]
        for step, pinned_by, reached_by in self.chains[index]:
            if (step, reached_by) not in made:
                term = self._step(step, reached)
                for at in pinned_by:
                    term = self._terms.choose(*pins[at], term)
                made[step, reached_by] = term
            term = reached[step] = made[step, reached_by]
        return term

    def _step(self, step: Step, reached: Mapping[Expr, Operand]) -> Operand:
        if reached.keys().isdisjoint(step.inputs()):
            value: Operand = self._values[step]
            return value
        is_rounded = type(self._values[step]) is Fraction and is_written_down(step)
        return self._formula(step.formula, reached, self._rounding if is_rounded else None)

    def _formula(
        self, expr: Expr, reached: Mapping[Expr, Operand], rounding: Rounding | None
    ) -> Operand:
        if not isinstance(expr, Op):
            return reached[expr] if expr in reached else expr.value(self._values)
        inner = (
            rounding if rounding and rounding.every_operation and type(expr) is not Lazy else None
        )
        term = self._terms.apply(
            expr.op, *[self._formula(arg, reached, inner) for arg in expr.args]
        )
        if not rounding or expr.op in _NOT_NUMBERS:
            return term
        if expr.op == "if" and type(evaluate(expr, self._values)) is not Fraction:
            return term
        return self._terms.apply("round", term, Fraction(rounding.decimals))
