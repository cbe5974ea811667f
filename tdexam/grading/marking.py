"""Marks one question: against the key, then the student's own numbers, then each mistake."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tdexam.bank.model import Mistake
from tdexam.core.scenario import Change
from tdexam.errors import TdexamError
from tdexam.grading.effort import shows_no_work
from tdexam.notation import numbers
from tdexam.notation.numbers import Fraction
from tdexam.paper import Answer
from tdexam.report import Verdict
from tdexam.variants.variant import Variant, is_right

# Rounding along the way cannot move a result this many tolerances.
_FAR = 200


class Judgement(NamedTuple):
    """For a wrong reply, `followed` is what the earlier ones lead to, if that is not the key."""

    verdict: Verdict
    mistakes: tuple[Mistake, ...] = ()
    followed: Answer | None = None


def judge(variant: Variant, replies: Sequence[Answer | None]) -> list[Judgement]:
    """A reply is None where there is none. For a choice it is the value of the option chosen."""
    working, judgements = _Working(variant), []
    for reply in replies:
        judgements.append(Judgement("blank") if reply is None else working.judge(reply))
        working.note(reply, judgements[-1].verdict)
    return judgements


class _Working:
    """A student's replies so far, which the next part is judged from."""

    def __init__(self, variant: Variant) -> None:
        self._variant = variant
        self._pins: list[Answer | None] = []
        # The parts whose reply is a number, and is not the key.
        self._astray: list[int] = []
        self._unpinned: dict[tuple[Change | None, bool], Sequence[Answer]] = {}

    def note(self, reply: Answer | None, verdict: Verdict) -> None:
        if isinstance(reply, Fraction) and verdict != "correct":
            self._astray.append(len(self._pins))
        self._pins.append(reply)

    def judge(self, reply: Answer) -> Judgement:
        variant, index = self._variant, len(self._pins)
        key = variant.answers[index]
        if self._fits(reply, key) or self._is_stepwise(reply):
            return Judgement("correct")
        if index and self._follows(reply, None):
            if not self._rests_on_a_slip():
                return Judgement("correct")
            idle = shows_no_work(variant, self._pins, self._astray, reply)
            return Judgement("no_work" if idle else "follow_through")
        suspects = [(mistake, mistake.change) for mistake in variant.suspects]
        suspects += [variant.planted] if variant.planted else []
        mistakes = dict.fromkeys(m for m, change in suspects if self._follows(reply, change))
        followed = self._result(None, self._pins) if self._astray else None
        if followed is not None and self._fits(followed, key):
            followed = None
        return Judgement("diagnosed" if mistakes else "wrong", tuple(mistakes), followed)

    def _rests_on_a_slip(self) -> bool:
        slips = [pin if at in self._astray else None for at, pin in enumerate(self._pins)]
        return self._result(None, slips) != self._variant.answers[len(slips)]

    @property
    def _decimals(self) -> int:
        return self._variant.asks[len(self._pins)].decimals

    def _fits(self, reply: Answer, result: Answer | None) -> bool:
        chosen = len(self._pins) in self._variant.options
        if chosen and isinstance(reply, frozenset) and isinstance(result, frozenset):
            return reply <= result
        return result is not None and is_right(reply, result, self._decimals)

    def _is_stepwise(self, reply: Answer) -> bool:
        """No draw lets rounding each step cost a mark, but a fixed or an amended row can."""
        result = self._result(None, (), rounding=True)
        if self._variant.problem.is_fixed:
            return self._fits(reply, result)
        return self._is_written(reply, result)

    def _is_written(self, reply: Answer, result: Answer | None) -> bool:
        if isinstance(result, Fraction):
            return reply in (result, numbers.rounded(result, self._decimals))
        return self._fits(reply, result)

    def _result(
        self, change: Change | None, pins: Sequence[Answer | None], rounding: bool = False
    ) -> Answer | None:
        """This part's result, or None where that way of working has none."""
        results = None if pins else self._unpinned.get((change, rounding))
        if results is None:
            try:
                results = self._variant.rework(change, pins, rounding)
            except TdexamError:
                results = ()
            if not pins:
                self._unpinned[change, rounding] = results
        return results[len(self._pins)] if results else None

    def _follows(self, reply: Answer, change: Change | None) -> bool:
        """Whether some way of rounding leads from the earlier replies to this one."""
        far = _FAR * numbers.tolerance(min(ask.decimals for ask in self._variant.asks))
        for pins in [self._pins, ()] if change and self._pins else [self._pins]:
            result = self._result(change, pins)
            if self._fits(reply, result):
                return True
            if not (isinstance(reply, Fraction) and isinstance(result, Fraction)):
                continue
            if abs(reply - result) > far:
                continue
            if self._is_written(reply, self._result(change, pins, rounding=True)):
                return True
            if pins and self._within_reach(reply, result, change):
                return True
        return False

    def _within_reach(self, reply: Fraction, result: Fraction, change: Change | None) -> bool:
        """A student may write a rounded reply, and go on from the digits in their calculator."""
        low = high = result
        for at, pin in enumerate(self._pins):
            moves = [Fraction(0)]
            for carried in self._unrounded(at, pin):
                moved = self._result(change, [*self._pins[:at], carried, *self._pins[at + 1 :]])
                moves += [moved - result] if isinstance(moved, Fraction) else []
            low, high = low + min(moves), high + max(moves)
        tolerance = numbers.tolerance(self._decimals)
        return low - tolerance < reply < high + tolerance

    def _unrounded(self, at: int, pin: Answer | None) -> Iterator[Answer | None]:
        """The ends of the range of values that an earlier reply may stand for."""
        if not isinstance(pin, Fraction) or pin == self._variant.answers[at]:
            return
        if at not in self._astray:
            yield self._variant.answers[at]
        elif (written := numbers.places(pin)) is not None:
            half = numbers.tolerance(max(written, self._variant.asks[at].decimals))
            yield from (pin - half, pin + half)
