"""Whether a teacher's wording already says something. In doubt it does not, and it is added."""

import re
from collections.abc import Iterable

from tdexam.bank.model import Problem
from tdexam.core.methods import METHODS, folded
from tdexam.notation.expressions import as_text
from tdexam.notation.numbers import Fraction
from tdexam.notation.phrases import Phrase


def wording_of(problem: Problem) -> str:
    phrases = (*problem.story, *(ask.prompt for ask in problem.asks))
    return " ".join(phrase.source for phrase in phrases if isinstance(phrase, Phrase))


def mentions(wording: str, value: object) -> bool:
    """A name, or a number's size."""
    if isinstance(value, Fraction):
        pattern = re.escape(as_text(abs(value))).replace(r"\.", "[.,]")
        return bool(re.search(rf"(?<![\d.]){pattern}(?![.,]?\d)", wording))
    return bool(re.search(rf"(?<![^\W_]){re.escape(str(value))}(?![^\W_])", wording, re.I))


def names_method(wording: str, method: str) -> bool:
    """Not merely as part of a longer name, as Q-learning is of Double Q-learning."""
    text, name = folded(wording), folded(method)
    for other in map(folded, METHODS):
        if other != name and name in other:
            text = text.replace(other, " ")
    return name in text


def calls_terminal(wording: str, states: Iterable[str]) -> bool:
    return all(
        re.search(rf"terminal state,? \W?{name}\b|\b{name}\W?( which)? is (a )?terminal\b", wording)
        for name in map(re.escape, states)
    )
