"""A student's feedback as Markdown."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tdexam.paper import Question
from tdexam.report import Feedback, Mark
from tdexam.templates import Templates, Words
from tdexam.writers import Output
from tdexam.writers.markdown import escaped, markdown, printed
from tdexam.writers.markdown.questions import PrintedQuestion
from tdexam.writers.remarks import earned, remarks, score


class MarkedQuestion(NamedTuple):
    """The head of templates/feedback.md.j2 describes each field."""

    question: PrintedQuestion
    marks: str
    replies: list[tuple[str, ...]]
    remarks: list[tuple[str, list[str]]]


def write_feedback(feedback: Feedback, path: Path, output: Output) -> None:
    templates, paper = output.templates, feedback.paper
    words, labels = templates.words("grading"), templates.words("labels")
    who = {
        "student": feedback.student,
        "version": paper.student * paper.version,
        "code": paper.code,
    }
    known = [feedback.name, *(f"{labels(key)} {value}" for key, value in who.items() if value)]
    page = templates.render(
        "feedback.md.j2",
        title=markdown(words.text("title", title=paper.title)),
        who=escaped(" · ".join(filter(None, known))),
        score=markdown(score(words, feedback)),
        headings=_headings(words, labels),
        working=_said(words, "working"),
        questions=[
            _marked(question, marks, templates)
            for question, marks in zip(paper.questions, feedback.marks, strict=True)
        ],
    )
    path.write_bytes(page.encode())


@lru_cache
def _said(words: Words, key: str) -> str:
    return markdown(words.text(key))


def _headings(words: Words, labels: Words) -> list[str]:
    middle = [_said(words, key) for key in ("reply", "right", "verdict")]
    return [_said(labels, "part"), *middle, _said(labels, "marks_heading")]


def _marked(question: Question, marks: Sequence[Mark], templates: Templates) -> MarkedQuestion:
    words = templates.words("grading")
    replies: list[tuple[str, ...]] = [
        (
            *(mark.label, escaped(mark.reply), escaped(part.show())),
            *(_said(words, f"verdicts.{mark.verdict}"), markdown(earned(words, [mark]))),
        )
        for part, mark in zip(question.parts, marks, strict=True)
    ]
    said = [
        (markdown(sentence), list(map(markdown, mistakes)))
        for mark in marks
        for sentence, mistakes in remarks(words, mark)
    ]
    return MarkedQuestion(
        printed(question, templates), markdown(earned(words, marks)), replies, said
    )
