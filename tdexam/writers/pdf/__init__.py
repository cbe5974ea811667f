"""Printable papers, worked solutions and feedback, typeset by Typst."""

import json
from collections.abc import Sequence
from pathlib import Path

from tdexam.errors import TdexamError
from tdexam.paper import Paper
from tdexam.report import Feedback
from tdexam.writers import Output
from tdexam.writers.pdf.binding import bind
from tdexam.writers.pdf.content import Data, TemplateData
from tdexam.writers.pdf.feedback import feedback_data
from tdexam.writers.pdf.typesetting import MissingFont, font_advice, typeset


def write_paper(paper: Paper, output: Output) -> Path:
    """Write the question paper and its solutions, and return the question paper's path."""
    if output.practice:
        path = output.answers(paper, "", "practice.pdf")
    else:
        path = output.handout(paper, ".pdf")
    _write(path, "paper.typ", TemplateData(output, answers=False).paper(paper), paper, output)
    solutions = output.answers(paper, "answers", "solutions.pdf")
    _write(
        solutions,
        "solutions.typ",
        TemplateData(output, answers=True).solutions(paper),
        paper,
        output,
    )
    return path


def finish(pieces: Sequence[Path], output: Output) -> None:
    if not output.practice:
        bind(pieces, output.path("handout", "all.pdf"))


def write_feedback(feedback: Feedback, path: Path, output: Output) -> None:
    _write(path, "feedback.typ", feedback_data(feedback, output), feedback.paper, output)


def _write(path: Path, template: str, data: Data, paper: Paper, output: Output) -> None:
    try:
        pdf = typeset(template, data, output.templates)
    except MissingFont as missing:
        where = _holder(missing.text, data, paper)
        raise TdexamError(f"cannot print {where}: {font_advice(missing.text)}") from None
    path.write_bytes(pdf)


def _holder(text: str, data: Data, paper: Paper) -> str:
    student = data["student"] or paper.student
    places = [
        (f"the name of student {student}", data["name"]),
        (f"the id of student {student}", student),
        ("the title", data["title"]),
        ("the templates' words", data["words"]),
    ]
    for question, shown in zip(paper.questions, data["questions"], strict=True):
        places.append((f'question {question.number} (problem "{question.problem}")', shown))
    found = (where for where, held in places if text in json.dumps(held, ensure_ascii=False))
    return next(found, "the templates")
