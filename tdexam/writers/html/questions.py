"""A question and its solution as HTML, for a platform with MathJax and its own style sheet."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from tdexam.notation.text import Span, Text, both, join, prose
from tdexam.paper import LETTERS, Answer, Figure, Part, Question, Table, WorkedStep, letters
from tdexam.templates import Templates
from tdexam.writers.html import attribute, with_mathjax
from tdexam.writers.labels import either

_TABLE = '<div style="overflow-x:auto"><table style="border-collapse:collapse;margin-bottom:1em">'
_CELL = "border:1px solid #999;padding:4px 10px;text-align:"
_EQUALS = both("= ")


class ReplyBox(NamedTuple):
    """How a platform takes a part's reply. `about` is plain text, and `box` is HTML."""

    about: str
    box: str = ""


@lru_cache(maxsize=2048)
def printed(text: Text) -> str:
    return "".join(map(with_mathjax, text))


def said(templates: Templates, topic: str, key: str, **fields: str) -> str:
    return printed(templates.words(topic).text(key, **fields))


def file_name(figure: Figure) -> str:
    return f"tdexam-{sha256(figure.svg.encode()).hexdigest()[:20]}.svg"


def files(question: Question) -> dict[str, str]:
    """The SVG of each figure of a question and its solution, by file name."""
    return {file_name(each): each.svg for each in (*question.figures, *question.solution.figures)}


def pictures(figures: Iterable[Figure], folder: str) -> str:
    return "".join(
        f'<p><img src="{folder}{file_name(figure)}" alt="{attribute(figure.alt)}"'
        f' width="{figure.width:.0f}" style="max-width:100%;height:auto"></p>'
        for figure in figures
    )


def lettered_options(part: Part) -> str:
    lines = "<br>".join(
        [f"<strong>{name}.</strong> {printed(text)}" for name, text in part.choices]
    )
    return lines and f'<div style="margin:0.3em 1.5em">{lines}</div>'


def asked(question: Question, fields: Sequence[ReplyBox], templates: Templates, folder: str) -> str:
    """What a student sees. A table to fill in stands, with its wording, where its parts belong."""
    parts = list(zip(question.parts, fields, strict=True))
    boxes = {prose(part.label): (part, field) for part, field in parts if part.in_table}
    page: list[str] = []
    tables: dict[str, str] = {}
    for block in question.story:
        if not isinstance(block, Table):
            page.append(f"<p>{printed(block)}</p>")
        elif block.kind != "fill":
            page.append(_table(block, {}))
        else:
            own = {cell: boxes[cell] for row in block.rows for cell in row[1:] if cell}
            first, _ = next(iter(own.values()))
            tables[first.label] = page.pop() + _fill_table(question, block, own, templates)
    page.append(pictures(question.figures, folder))
    for part, field in parts:
        if part.in_table:
            page.append(tables.get(part.label, ""))
        else:
            note = field.about and f" <em>({with_mathjax(Span(field.about))})</em>"
            prompt = f"{_label(question, part)}{printed(part.prompt)}{note}"
            page.append(f'<div style="margin-bottom:1em">{prompt} {field.box}</div>')
    return "".join(page)


def _label(question: Question, part: Part) -> str:
    return f"<strong>({letters(part.label)})</strong>&nbsp;" if len(question.parts) > 1 else ""


def _fill_table(
    question: Question,
    table: Table,
    boxes: Mapping[Text, tuple[Part, ReplyBox]],
    templates: Templates,
) -> str:
    notes = dict.fromkeys(field.about for _, field in boxes.values() if field.about)
    cells = {cell: _label(question, part) + field.box for cell, (part, field) in boxes.items()}
    return _table(table, cells) + "".join(
        f"<p><em>{said(templates, 'platforms', 'each_cell', about=note)}</em></p>" for note in notes
    )


def _table(table: Table, boxes: Mapping[Text, str]) -> str:
    style = f'style="{_CELL}{"left" if table.kind == "working" else "center"}"'

    def cell(text: Text | None, column: int) -> str:
        if text is None:
            return f'<td style="{_CELL}center;color:#555;background:#555">█</td>'
        return f"<td {style}>{boxes[text] if column and text in boxes else printed(text)}</td>"

    rows = ["".join([f'<th scope="col" {style}>{printed(text)}</th>' for text in table.header])]
    rows += ["".join([cell(text, at) for at, text in enumerate(row)]) for row in table.rows]
    return f"{_TABLE}<tbody><tr>{'</tr><tr>'.join(rows)}</tr></tbody></table></div>"


def reply(question: Question, part: Part, answer: Answer, lettered: bool) -> str:
    """An answer, or a wrong one. A choice is given in full, as a platform may show no letters."""
    if part.kind != "choice" or not isinstance(answer, frozenset):
        return _label(question, part) + with_mathjax(Span(part.show(answer)))
    return _label(question, part) + ", ".join(
        f"{name}. " * lettered + printed(part.options[LETTERS.index(name)])
        for name in sorted(answer)
    )


def feedback(causes: Iterable[Text], templates: Templates) -> str:
    return printed(either(templates.labels, causes))


def answers(question: Question, templates: Templates, lettered: bool) -> str:
    heading = said(templates, "labels", "answers" if len(question.parts) > 1 else "answer")
    replies = [reply(question, part, part.answer, lettered) for part in question.parts]
    return f"<p><strong>{heading}:</strong> {'; '.join(replies)}</p>"


def forecast(question: Question, templates: Templates) -> str:
    """The forecast's question. The working answers it at its end."""
    asked = question.solution.forecast
    return _labelled("forecast", asked[0], templates) if asked else ""


def _labelled(label: str, text: Text, templates: Templates, tail: str = "") -> str:
    return f"<p><strong>{said(templates, 'labels', label)}:</strong> {printed(text)}{tail}</p>"


def working(question: Question, templates: Templates, folder: str, why: bool = True) -> str:
    solution = question.solution
    return "".join(
        [
            *(f"<p>{printed(note)}</p>" for note in solution.notes),
            *_steps(solution.steps, why),
            pictures(solution.figures, folder),
            *(_labelled("verify", check.text, templates, " ✓") for check in solution.checks),
            *(_labelled(label, text, templates) for label, text in solution.closing),
        ]
    )


def _steps(steps: Iterable[WorkedStep], why: bool) -> Iterator[str]:
    for step in steps:
        if step.heading:
            yield f"<p><strong>{printed(step.heading)}</strong></p>"
        # Three formulas rather than one, so that a narrow screen can break the line.
        sums = step.numbers and (join(_EQUALS, step.numbers[0]), *step.numbers[1:])
        line = " ".join([printed(text) for text in (step.symbols, sums, step.result) if text])
        reason = f"<br><em>{printed(step.why)}</em>" if why and step.why else ""
        yield f"<p>{line}{reason}</p>"
