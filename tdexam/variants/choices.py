"""The last random touches to a variant: its options, and a planted mistake."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar

from tdexam.bank.model import FIRST_ERROR, OPTION, Mistake, Pick, Problem
from tdexam.core.scenario import Change, Scenario
from tdexam.core.steps import Step, needed_for
from tdexam.core.trace import Trace
from tdexam.errors import TdexamError
from tdexam.notation import numbers
from tdexam.notation.expressions import Op
from tdexam.notation.numbers import Fraction
from tdexam.paper import LETTERS, Answer
from tdexam.variants.fairness import traps_of
from tdexam.variants.variant import Planted, Variant, is_right

_OPTIONS = 4
_T = TypeVar("_T")


def shuffled(items: Sequence[_T], pick: Pick) -> list[_T]:
    left = list(items)
    return [left.pop(pick(len(left))) for _ in items]


def add_options(variant: Variant, pick: Pick) -> None:
    """Shuffled, so that the right option is equally likely in each place."""
    for index, ask in enumerate(variant.asks):
        if not ask.choice:
            continue
        options: Sequence[Answer]
        if ask.expr.key == OPTION:
            options = [frozenset([str(n)]) for n in range(len(variant.problem.options))]
        elif isinstance(variant.answers[index], frozenset):
            options = [frozenset([word]) for word in variant.words(index)]
            if not 2 <= len(options) <= len(LETTERS):
                raise TdexamError("this has no words to choose between. Remove choice.", ask.place)
        elif ask.expr.key == FIRST_ERROR:
            options = [Fraction(n + 1) for n in range(len(worked_lines(variant, variant.trace)))]
        else:
            options = _numbers(variant, index, pick)
        variant.options[index] = shuffled(options[: len(LETTERS)], pick)


def _numbers(variant: Variant, index: int, pick: Pick) -> list[Fraction]:
    """The key, then what the traps give, then what other mistakes give, then near misses."""
    answer, decimals = variant.answers[index], variant.asks[index].decimals
    assert isinstance(answer, Fraction)
    options = [numbers.rounded(answer, decimals)]

    def offer(result: Answer) -> bool:
        assert isinstance(result, Fraction)
        option = numbers.rounded(result, decimals)
        if option not in options and not is_right(option, answer, decimals):
            options.append(option)
        return len(options) == _OPTIONS

    traps = traps_of(variant.problem)
    others = [mistake for mistake in variant.suspects if mistake not in traps]
    for _, results in variant.slips([*shuffled(traps, pick), *shuffled(others, pick)]):
        if offer(results[index]):
            return options
    # Any option may be the one that is nudged, so that the key is not the one in the middle.
    unit = Fraction(1, 10 ** (numbers.places(options[0]) or 0))
    reach = max(4, int(max(map(abs, options)) / unit) // 3)
    while not offer(options[pick(len(options))] + (pick(2 * reach + 1) - reach) * unit):
        pass
    return options


def worked_lines(variant: Variant, trace: Trace) -> list[Step]:
    """The steps that a find-the-error question prints."""
    asked = [trace.runs.step(ask.expr) for ask in variant.secrets if ask.expr.key != FIRST_ERROR]
    for ask in variant.secrets:
        trace[ask.expr]
    steps = needed_for(asked)
    return [step for step in steps if step.kind != "given" and isinstance(step.formula, Op)]


def planted(problem: Problem, mistake: Mistake, use: int) -> Planted:
    formulas = mistake.change.formulas
    return problem.notes.keep((mistake, use), lambda: Planted(mistake, Change({}, formulas, use)))


def plant_error(variant: Variant, pick: Pick) -> Variant | None:
    """The variant with one mistake planted in its working; None if the one tried does not show."""
    kinds = variant.trace.runs.plan.kinds
    traps = [t for t in traps_of(variant.problem) if not kinds.keys().isdisjoint(t.change.formulas)]
    if not traps:
        raise TdexamError(
            "first_error needs a mistake to plant. List traps that replace a step's formula.",
            variant.problem.row.place("traps"),
        )
    trap = traps[pick(len(traps))]
    uses = max(kinds.get(kind, 0) for kind in trap.change.formulas)
    return with_error(variant, planted(variant.problem, trap, pick(uses)))


def with_error(variant: Variant, error: Planted) -> Variant | None:
    with suppress(TdexamError):
        faulty = variant.with_values({}, (error.change,))
        true_lines, lines = worked_lines(variant, variant.trace), worked_lines(variant, faulty)
        if [step.symbol for step in lines] != [step.symbol for step in true_lines]:
            return None
        results = zip(variant.asks, variant.rework(error.change), variant.answers, strict=True)
        if any(
            is_right(x, y, ask.decimals) for ask, x, y in results if ask.expr.key != FIRST_ERROR
        ):
            return None  # The faulty working would print an answer.
        decimals = max(ask.decimals for ask in variant.secrets)
        for number, (line, true_line) in enumerate(zip(lines, true_lines, strict=True), 1):
            found, right = faulty.values[line], variant.trace.values[true_line]
            if found != right:
                if isinstance(found, Fraction) and is_right(found, right, decimals):
                    return None
                values = {**variant.scenario.numbers, FIRST_ERROR: Fraction(number)}
                scenario = Scenario(variant.scenario.situation, values)
                marked = Variant(variant.problem, scenario, variant.episode)
                marked.planted = error
                return marked
    return None
