"""The sentences of a student's feedback, which every format lays out in its own way."""

from collections.abc import Iterator, Sequence

from tdexam.notation.numbers import Fraction
from tdexam.notation.text import Text
from tdexam.report import Feedback, Mark, show_marks
from tdexam.templates import Words


def score(words: Words, feedback: Feedback) -> Text:
    if feedback.score is None:
        return words.text("pending")
    return words.text("score", score=show_marks(feedback.score), out_of=show_marks(feedback.out_of))


def earned(words: Words, marks: Sequence[Mark]) -> Text:
    """`2 / 3`, for one part or a whole question."""
    known = [mark.earned for mark in marks if mark.earned is not None]
    out_of = show_marks(sum((mark.out_of for mark in marks), Fraction(0)))
    if len(known) < len(marks):
        return words.text("undecided", out_of=out_of)
    return words.text("earned", earned=show_marks(sum(known, Fraction(0))), out_of=out_of)


def remarks(words: Words, mark: Mark) -> Iterator[tuple[Text, tuple[Text, ...]]]:
    """Each sentence about a reply, with the feedback of any mistakes that it introduces."""
    if mark.followed:
        yield words.text("followed", label=mark.label, value=mark.followed), ()
    if mark.feedback:
        key = "consistent_any" if mark.feedback[1:] else "consistent"
        yield words.text(key, label=mark.label), mark.feedback
    if mark.comment:
        yield words.text("comment", label=mark.label, comment=mark.comment), ()
