"""Marks one question: against the key, then the student's own numbers, then each mistake.

`grade` marks replies with this, and drawing marks each trap with it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tdexam.bank.model import FIRST_ERROR, Mistake
from tdexam.core.scenario import Change
from tdexam.core.steps import Rounding
from tdexam.errors import TdexamError
from tdexam.notation import numbers
from tdexam.notation.numbers import Fraction
from tdexam.paper import Answer
from tdexam.report import Verdict
from tdexam.variants.variant import Variant, as_written, is_right

EARNING = ("correct", "follow_through")
# Rounding along the way cannot move a result this many tolerances.
_FAR = 200
# Keeping this many more decimals than are asked is as good as exact.
_SPARE_DECIMALS = 6


class Judgement(NamedTuple):
    """For a wrong reply, `followed` is what the earlier ones lead to, if that is not the key."""

    verdict: Verdict
    mistakes: tuple[Mistake, ...] = ()
    followed: Answer | None = None


def judge(variant: Variant, replies: Sequence[Answer | None]) -> list[Judgement]:
    """Give each reply its verdict. A blank is None, and a choice is its option's value."""
    attempt = _Attempt(variant)
    judgements = [attempt.add(reply) for reply in replies]
    lines = [at for at, ask in enumerate(variant.asks) if ask.expr.key == FIRST_ERROR]
    right = [at for at, each in enumerate(judgements) if each.verdict == "correct"]
    # There are few lines to choose from, so a guess at the faulty one would often be right.
    if lines and right == lines and len(replies) > 1 and not variant.line_counts_alone:
        judgements[lines[0]] = Judgement("unrepaired")
    return judgements


def _roundings(asked: int) -> list[Rounding]:
    """The ways in which a careful student rounds, the plainest first."""
    kept = range(asked, asked + _SPARE_DECIMALS)
    return [Rounding(decimals, every) for decimals in kept for every in (False, True)]


class _Attempt:
    """A student's replies so far, which the next part is judged from."""

    def __init__(self, variant: Variant) -> None:
        self._variant = variant
        self._pins: list[Answer | None] = []
        # The parts whose reply is a number, and is not the key.
        self._wrong: list[int] = []
        # Whether one of those took work: it is a known mistake's result, or follows from another.
        self._has_worked = False
        self._unpinned: dict[tuple[Change | None, Rounding | None], Sequence[Answer]] = {}

    def add(self, reply: Answer | None) -> Judgement:
        judgement = Judgement("blank") if reply is None else self._judge(reply)
        if isinstance(reply, Fraction) and judgement.verdict != "correct":
            self._wrong.append(len(self._pins))
            if judgement.verdict in ("diagnosed", "follow_through") and not self._has_worked:
                self._has_worked = not self._is_free(reply)
        self._pins.append(reply)
        return judgement

    def _judge(self, reply: Answer) -> Judgement:
        variant, index = self._variant, len(self._pins)
        key = variant.answers[index]
        if self._fits(reply, key) or self._follows(reply, None, ()):
            return Judgement("correct")
        if index and self._follows(reply, None, self._pins):
            if not self._rests_on_a_wrong_reply():
                return Judgement("correct")
            return Judgement("follow_through" if self._shows_work(reply) else "no_work")
        changes = [(mistake, mistake.change) for mistake in variant.applicable_mistakes]
        changes += [variant.planted] if variant.planted else []
        starts = [self._pins, ()] if index else [self._pins]
        mistakes = dict.fromkeys(
            mistake
            for mistake, change in changes
            if any(self._follows(reply, change, pins) for pins in starts)
        )
        followed = self._result(None, self._pins) if self._wrong else None
        if followed is not None and self._fits(followed, key):
            followed = None
        return Judgement("diagnosed" if mistakes else "wrong", tuple(mistakes), followed)

    def _rests_on_a_wrong_reply(self) -> bool:
        wrong = [pin if at in self._wrong else None for at, pin in enumerate(self._pins)]
        return self._result(None, wrong) != self._variant.answers[len(wrong)]

    def _shows_work(self, reply: Answer) -> bool:
        """Whether a reply that follows from the earlier ones could not have been had for free.

        A word or an option can always be guessed, so the work must be in the earlier replies.
        """
        if isinstance(reply, frozenset) or len(self._pins) in self._variant.options:
            return self._has_worked
        return not any(map(self._is_free, (reply, self._result(None, self._pins))))

    def _is_free(self, value: Answer | None) -> bool:
        """Whether it is within tolerance of 0, a printed number or an earlier reply."""
        free = (Fraction(0), *self._pins, *self._variant.stated_numbers)
        return value is None or any(self._fits(value, each) for each in free)

    @property
    def _decimals(self) -> int:
        return self._variant.asks[len(self._pins)].decimals

    def _fits(self, reply: Answer, result: Answer | None) -> bool:
        chosen = len(self._pins) in self._variant.options
        if chosen and isinstance(reply, frozenset) and isinstance(result, frozenset):
            return reply <= result
        return result is not None and is_right(reply, result, self._decimals)

    def _result(
        self, change: Change | None, pins: Sequence[Answer | None], rounding: Rounding | None = None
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

    def _follows(self, reply: Answer, change: Change | None, pins: Sequence[Answer | None]) -> bool:
        """Whether some careful way of rounding leads from the pinned replies to this one."""
        result = self._result(change, pins)
        if self._fits(reply, result):
            return True
        if not (isinstance(reply, Fraction) and isinstance(result, Fraction)):
            rounding = Rounding(self._variant.decimals)
            return not change and self._fits(reply, self._result(None, pins, rounding))
        far = _FAR * numbers.tolerance(min(ask.decimals for ask in self._variant.asks))
        is_near = abs(reply - result) <= far
        if not is_near and (change or pins):
            return False
        written = max(self._decimals, numbers.places(reply) or 0)
        # A row that draws nothing cannot be redrawn, so rounding its steps may lead anywhere.
        for rounding in _roundings(self._variant.decimals)[: None if is_near else 1]:
            carried = self._result(change, pins, rounding)
            if carried is not None and reply == as_written(carried, written):
                return True
        return is_near and bool(pins) and self._within_reach(reply, result, change)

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
        if at not in self._wrong:
            yield self._variant.answers[at]
        elif (written := numbers.places(pin)) is not None:
            half = numbers.tolerance(max(written, self._variant.asks[at].decimals))
            yield from (pin - half, pin + half)
