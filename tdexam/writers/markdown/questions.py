"""A question as ready strings of Markdown, for the macros of templates/question.md.j2."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypedDict

from tdexam.notation.numbers import Fraction, exact
from tdexam.notation.text import both
from tdexam.paper import LETTERS, Part, Question, Table, WorkedStep
from tdexam.templates import Templates, Words
from tdexam.writers.markdown.printing import escaped, formula, markdown, table

_EQUALS, _SPACE = both(" = "), both(" ")
# A heading, and each step's line of math with its reason.
Stage = tuple[str, list[tuple[str, str]]]


class Labels(NamedTuple):
    forecast: str
    why: str
    answers: str
    verify: str


class PrintedQuestion(TypedDict):
    """See templates/question.md.j2. Jinja's sandbox reads a key far faster than an attribute."""

    heading: str
    title: str
    story: list[str]
    parts: list[tuple[str, str, str, list[tuple[str, str]]]]
    forecast: str
    outcome: str
    notes: list[str]
    stages: list[Stage]
    answers: list[str]
    checks: list[str]
    labels: Labels


def printed(question: Question, templates: Templates) -> PrintedQuestion:
    question = question.with_parts_in_order()
    words, solution = templates.words("labels"), question.solution
    forecast, outcome = map(markdown, solution.forecast or ((), ()))
    return {
        "heading": _heading(words, question.number),
        "title": escaped(question.title),
        "story": [table(b) if isinstance(b, Table) else markdown(b) for b in question.story],
        "parts": [_part(part, words) for part in question.parts if not part.in_table],
        "forecast": forecast,
        "outcome": outcome,
        "notes": [markdown(note) for note in solution.notes],
        "stages": _stages(solution.steps),
        "answers": [f"{part.label} = **{_answer(part)}**" for part in question.parts],
        "checks": [markdown(check.text) for check in solution.checks],
        "labels": _labels(words),
    }


def _stages(steps: Sequence[WorkedStep]) -> list[Stage]:
    stages: list[Stage] = []
    for step in steps:
        if step.heading or not stages:
            stages.append((markdown(step.heading), []))
        sums = (_EQUALS, *step.numbers) if step.numbers else ()
        line = formula((*step.symbols, *sums, _SPACE, *step.result))
        stages[-1][1].append((line, markdown(step.why)))
    return stages


def _answer(part: Part) -> str:
    return part.show() if part.kind == "number" else escaped(part.show())


def _part(part: Part, words: Words) -> tuple[str, str, str, list[tuple[str, str]]]:
    options = map(markdown, part.options if part.kind == "choice" else ())
    about = _about(words, part.hint, part.marks)
    return part.label, markdown(part.prompt), about, list(zip(LETTERS, options, strict=False))


@lru_cache
def _about(words: Words, hint: str, marks: Fraction) -> str:
    return escaped("; ".join(filter(None, [hint, words.counted("marks", exact(marks))])))


@lru_cache
def _heading(words: Words, number: int) -> str:
    return markdown(words.text("question", number=number))


@lru_cache
def _labels(words: Words) -> Labels:
    return Labels(*(markdown(words.text(key)) for key in Labels._fields))
