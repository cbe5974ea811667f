"""What the page compares a reply with, so that its script needs no rule of its own."""

from collections.abc import Callable
from typing import Any

from tdexam.notation.numbers import Fraction, tolerance
from tdexam.notation.text import Text, plain
from tdexam.paper import LETTERS, Answer, Part, Question

# Both ends of an interval, as exact fractions; or the list of values that must be picked.
Match = dict[str, list[str]]


def values(part: Part) -> list[str]:
    """What each option stands for: its letter, or its word."""
    if part.kind == "choice":
        return list(LETTERS[: len(part.options)])
    return [plain(option) for option in part.options]


def key(question: Question, index: int, remark: Callable[[Text], int]) -> dict[str, Any]:
    """`remark` stores a mistake's feedback, and gives its place in the page's list."""
    part = question.parts[index]
    wrong = [
        (match, [remark(text) for text in dict.fromkeys(feedback)])
        for reply, feedback in question.wrong_answers(index)
        for match in _matches(part, reply)
    ]
    near = []
    if isinstance(part.answer, Fraction) and part.decimals > 1:
        near.append(_interval(part.answer, part.decimals - 1))
    return {"right": _matches(part, part.answer), "wrong": wrong, "near": near}


def _matches(part: Part, answer: Answer) -> list[Match]:
    if isinstance(answer, Fraction):
        return [_interval(answer, part.decimals)]
    if part.kind == "words":
        return [{"picked": sorted(answer)}]
    return [{"picked": [word]} for word in sorted(answer)]


def _interval(middle: Fraction, decimals: int) -> Match:
    reach = tolerance(decimals)
    return {"between": [str(middle - reach), str(middle + reach)]}
