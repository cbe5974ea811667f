"""What feedback.typ is given."""

from collections.abc import Iterator, Sequence

from tdexam.notation.numbers import Fraction
from tdexam.notation.text import Text
from tdexam.paper import Question
from tdexam.report import Feedback, Mark, show_marks
from tdexam.templates import Words
from tdexam.writers import Output
from tdexam.writers.pdf.content import Content, Data, spans, tidy
from tdexam.writers.pdf.typesetting import can_print

# About as many characters as fit across the column of replies.
_REPLY_WIDTH = 26


def feedback_data(feedback: Feedback, output: Output) -> Data:
    words, paper = output.templates.words("grading"), feedback.paper
    content = Content(output, answers=True)
    questions = [
        content.solved(question) | _marked(question, marks, words)
        for question, marks in zip(paper.questions, feedback.marks, strict=True)
    ]
    score = words("pending")
    if feedback.score is not None:
        score = words("score", score=show_marks(feedback.score), out_of=show_marks(feedback.out_of))
    return content.document(paper, questions) | {
        "title": tidy(words("title", title=paper.title)),
        "name": tidy(feedback.name),
        "student": tidy(feedback.student),
        "score": score,
        "grading": {key: words(key) for key in ("reply", "right", "verdict", "working")},
    }


def _marked(question: Question, marks: Sequence[Mark], words: Words) -> Data:
    replies = [
        (
            part.label,
            _printable(tidy(mark.reply, _REPLY_WIDTH)),
            part.show(),
            words(f"verdicts.{mark.verdict}"),
            _earned([mark], words),
        )
        for part, mark in zip(question.parts, marks, strict=True)
    ]
    remarks = [each for mark in marks for each in _remarks(mark, words)]
    return {
        "marks": _earned(marks, words),
        "replies": replies,
        "remarks": [(spans(lead), [*map(spans, mistakes)]) for lead, mistakes in remarks],
        "perfect": all(mark.verdict == "correct" for mark in marks),
    }


def _earned(marks: Sequence[Mark], words: Words) -> str:
    known = [mark.earned for mark in marks if mark.earned is not None]
    out_of = show_marks(sum((mark.out_of for mark in marks), Fraction(0)))
    if len(known) < len(marks):
        return words("undecided", out_of=out_of)
    return words("earned", earned=show_marks(sum(known, Fraction(0))), out_of=out_of)


def _remarks(mark: Mark, words: Words) -> Iterator[tuple[Text, Sequence[Text]]]:
    if mark.followed:
        yield words.text("followed", label=mark.label, value=mark.followed), ()
    if mark.feedback:
        key = "consistent_any" if len(mark.feedback) > 1 else "consistent"
        yield words.text(key, label=mark.label), mark.feedback
    if mark.comment:
        yield words.text("comment", label=mark.label, comment=mark.comment), ()


def _printable(reply: str) -> str:
    """One student's emoji must not stop the whole class's feedback."""
    return "".join(each if can_print(each) else f"[U+{ord(each):04X}]" for each in reply)
