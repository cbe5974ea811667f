"""The finished documents of grading. Writers are handed these, and never mark anything."""

from typing import Literal, NamedTuple

from tdexam.notation import numbers
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import Text
from tdexam.paper import Paper

# grading.toml words each of these under `verdicts`.
Verdict = Literal[
    "correct",
    "follow_through",
    "diagnosed",
    "wrong",
    "no_work",
    "blank",
    "unreadable",
    "void",
    "credited",
    "overridden",
]


def show_marks(marks: Fraction) -> str:
    """`2` or `0.5`."""
    return numbers.exact(numbers.rounded(marks, 4))


class Mark(NamedTuple):
    """One part, marked. `earned` is None until the teacher decides; a void part is out of 0.

    `reply` is the student's own text, so a writer must escape it. `mistakes` are the ids of all
    that the reply is consistent with, and `feedback` has the text of each. `followed` is what the
    student's earlier replies lead to, where that is not the key. `comment` is the teacher's.
    """

    label: str
    reply: str
    verdict: Verdict
    earned: Fraction | None
    out_of: Fraction
    mistakes: tuple[str, ...] = ()
    feedback: tuple[Text, ...] = ()
    followed: str = ""
    comment: str = ""


class Feedback(NamedTuple):
    """`marks[q][p]` is for `paper.questions[q].parts[p]`. `score` is None while it is pending.

    `student` and `name` are the student's own, even where the paper is a version for a hall.
    """

    paper: Paper
    student: str
    name: str
    score: Fraction | None
    out_of: Fraction
    marks: tuple[tuple[Mark, ...], ...]
