"""A question and its solution as plain text."""

from collections.abc import Iterator
from textwrap import fill

from tdexam.notation.text import plain
from tdexam.paper import Question, Table
from tdexam.templates import Words
from tdexam.writers.labels import either, worth

_WIDTH = 96


def _wrapped(text: str, indent: int = 0) -> str:
    return fill(text, _WIDTH, initial_indent=" " * indent, subsequent_indent=" " * (indent + 2))


def _table(table: Table) -> Iterator[str]:
    rows = [["###" if c is None else plain(c) for c in row] for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  " + " | ".join(map(str.ljust, row, widths)).rstrip()


def question_lines(question: Question, words: Words) -> Iterator[str]:
    """What a student sees."""
    for block in question.story:
        yield from _table(block) if isinstance(block, Table) else [fill(plain(block), _WIDTH)]
        yield ""
    for part in question.parts:
        about = worth(words, part.marks, part.hint, ", ")
        yield _wrapped(f"{part.label}. {plain(part.prompt)} [{about}]")
        for letter, option in part.choices:
            yield _wrapped(f"{letter}) {plain(option)}", 4)


def solution_lines(question: Question, words: Words) -> Iterator[str]:
    solution = question.solution
    if solution.forecast:
        yield _wrapped(f"{words('forecast')}: {plain(solution.forecast[0])}")
        yield ""
    yield from (_wrapped(plain(note)) for note in solution.notes)
    for step in solution.steps:
        if step.heading:
            yield plain(step.heading)
        yield _wrapped(plain(step.line), 2)
        if step.why:
            yield _wrapped(f"{words('why')} {plain(step.why)}", 6)
    yield ""
    yield _wrapped(
        f"{words('answers')}: " + "; ".join(f"{p.label} = {p.show()}" for p in question.parts)
    )
    yield from (_wrapped(f"{words('verify')}: {plain(check.text)} ✓") for check in solution.checks)
    yield from (_wrapped(f"{words(label)}: {plain(text)}") for label, text in solution.closing)
    if solution.wrong_answers:
        yield from ("", f"{words('wrong_answers')}:")
    for wrong in solution.wrong_answers:
        feedback = plain(either(words, wrong.feedback))
        yield _wrapped(f"{question.wrong_replies(wrong)}: {feedback}", 2)
