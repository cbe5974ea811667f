"""What each template is given, as plain data. A paper's data holds nothing from its solutions."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

from tdexam.notation.text import Span, Text, plain, prose
from tdexam.paper import LETTERS, Block, Figure, Paper, Part, Question, Step, Table
from tdexam.report import Feedback, Mark, show_marks
from tdexam.writers import Output
from tdexam.writers.pdf.formulas import Node, formulas

Data = dict[str, Any]

_UNBROKEN = re.compile(r"[!-~]{24}(?=[!-~]{8})")
# About as many characters of working as fit on a line.
_LINE = 88


def spans(text: Text) -> list[Node]:
    """Prose as strings, and math as trees."""
    found: list[Node] = []
    for span in text:
        if span.tex is None:
            found.append(_breakable(span.text))
        else:
            found += formulas(span.tex)
    return found


def _breakable(text: str) -> str:
    """A very long word would run off the page."""
    return _UNBROKEN.sub("\\g<0>\u200b", text)


def _is_large(texts: Sequence[Text], rows: int = 0) -> bool:
    """Whether this might fill a page, with a wide margin for larger type."""
    whole = "".join([span.text for text in texts for span in text])
    return rows + len(whole) // 50 + whole.count("\n") + whole.count(";") > 12


def _figures(figures: Sequence[Figure]) -> list[Data]:
    return [figure._asdict() for figure in figures]


class Content:
    """With `answers`, a question shows them in place of its boxes."""

    def __init__(self, output: Output, answers: bool) -> None:
        self._output, self._answers = output, answers
        self._labels = output.templates.words("labels")
        self._words = output.templates.words("pdf")

    def _marks(self, owner: Paper | Question | Part) -> str:
        return self._labels.counted("marks", show_marks(owner.marks))

    def _document(self, paper: Paper, questions: list[Data]) -> Data:
        words = self._labels.sources | self._words.sources  # type: ignore[operator]
        return {
            "page": self._output.page,
            "words": words,
            "title": _breakable(paper.title),
            "name": _breakable(paper.name),
            "student": "" if paper.version else _breakable(paper.student),
            "version": paper.student if paper.version else "",
            "code": paper.code,
            "marks": self._marks(paper),
            "questions": questions,
        }

    def _block(self, block: Block, question: Question) -> Data:
        if not isinstance(block, Table):
            return {"kind": "text", "text": spans(block), "large": _is_large([block])}
        rows: list[list[Any]] = [[c if c is None else spans(c) for c in row] for row in block.rows]
        table = {"kind": block.kind, "header": [spans(cell) for cell in block.header], "rows": rows}
        table["large"] = _is_large(
            [c or () for row in (block.header, *block.rows) for c in row],
            len(rows) * (1 + len(block.header) // 6),
        )
        if block.kind != "fill":
            return table
        parts = {part.label: part for part in question.parts}
        boxed = []
        for row, cells in zip(rows, block.rows, strict=True):
            found = [parts.get(plain(cell or ())) for cell in cells[1:]]
            row[1:] = [part and self._box(part) for part in found]
            boxed += [part for part in found if part]
        return table | {"notes": list(self._table_notes(boxed, question))}

    def _box(self, part: Part) -> Data:
        return {"label": part.label, "answer": part.show() if self._answers else ""}

    def _table_notes(self, boxed: list[Part], question: Question) -> Iterator[str]:
        """The rounding and marks of a table's parts, said once for each run that shares them."""

        def terms(part: Part) -> tuple[str, str] | None:
            return (part.hint, self._marks(part)) if part in boxed else None

        for shared, group in groupby(question.parts, terms):
            if shared:
                first, *rest = (part.label for part in group)
                ends = {"first": first, "last": rest[-1]} if rest else {"label": first}
                key = "boxes" if rest else "box"
                yield self._words(key, hint=shared[0], marks=shared[1], **ends)

    def _part(self, part: Part) -> Data:
        options = zip(LETTERS, part.options if part.kind == "choice" else (), strict=False)
        return self._box(part) | {
            "prompt": spans(part.prompt),
            "hint": part.hint,
            "marks": self._marks(part),
            "options": [[letter, spans(option)] for letter, option in options],
            "large": _is_large([part.prompt, prose(part.hint), *part.options], len(part.options)),
            "short": all(len(plain(option)) < 12 for option in part.options),
        }

    def _question(self, question: Question) -> Data:
        return {
            "heading": self._labels("question", number=question.number),
            "marks": self._marks(question),
            "story": [self._block(block, question) for block in question.story],
            "figures": _figures(question.figures),
            "parts": [self._part(part) for part in question.parts if not part.in_table],
        }

    def paper(self, paper: Paper) -> Data:
        questions = [self._question(each) | {"lines": _room(each)} for each in paper.questions]
        count = len(paper.questions)
        return self._document(paper, questions) | {
            "count": self._words.counted("questions", count),
            "instructions": spans(self._words.text("instructions")),
        }

    def _solved(self, question: Question) -> Data:
        solution = question.solution
        slips = [
            [question.wrong_replies(slip), [spans(each) for each in slip.feedback]]
            for slip in solution.slips
        ]
        return self._question(question) | {
            "title": _breakable(question.title),
            "forecast": solution.forecast and [spans(each) for each in solution.forecast],
            "notes": [spans(note) for note in solution.notes],
            "steps": [_step(step) for step in solution.steps],
            "pictures": _figures(solution.figures),
            "answers": [self._box(part) for part in question.parts],
            "checks": [spans(check.text) for check in solution.checks],
            "slips": slips,
        }

    def solutions(self, paper: Paper) -> Data:
        return self._document(paper, [self._solved(question) for question in paper.questions])

    def feedback(self, feedback: Feedback, quote: Callable[[str], str]) -> Data:
        """`quote` makes a student's own text printable."""
        words, paper = self._output.templates.words("grading"), feedback.paper

        def earned(marks: Sequence[Mark]) -> str:
            known = [mark.earned for mark in marks if mark.earned is not None]
            out_of = show_marks(sum(mark.out_of for mark in marks))
            if len(known) < len(marks):
                return words("undecided", out_of=out_of)
            return words("earned", earned=show_marks(sum(known)), out_of=out_of)

        def remarks(mark: Mark) -> Iterator[tuple[Text, Sequence[Text]]]:
            if mark.followed:
                yield words.text("followed", label=mark.label, value=mark.followed), ()
            if mark.feedback:
                key = "consistent_any" if len(mark.feedback) > 1 else "consistent"
                yield words.text(key, label=mark.label), mark.feedback
            if mark.comment:
                yield words.text("comment", label=mark.label, comment=quote(mark.comment)), ()

        def marked(question: Question, marks: Sequence[Mark]) -> Data:
            rows = [
                [part.label, _breakable(quote(mark.reply)), part.show()]
                + [words(f"verdicts.{mark.verdict}"), earned([mark])]
                for part, mark in zip(question.parts, marks, strict=True)
            ]
            said = [[spans(lead), [*map(spans, rest)]] for m in marks for lead, rest in remarks(m)]
            return self._solved(question) | {
                "marks": earned(marks),
                "replies": rows,
                "remarks": said,
                "perfect": all(mark.verdict == "correct" for mark in marks),
            }

        questions = [marked(*each) for each in zip(paper.questions, feedback.marks, strict=True)]
        score = words("pending")
        if feedback.score is not None:
            score = words(
                "score", score=show_marks(feedback.score), out_of=show_marks(feedback.out_of)
            )
        return self._document(paper, questions) | {
            "title": _breakable(words("title", title=paper.title)),
            "name": _breakable(feedback.name),
            "student": _breakable(feedback.student),
            "score": score,
            "grading": {key: words(key) for key in ("reply", "right", "verdict", "working")},
        }


def _room(question: Question) -> int:
    """Lines to work in. The steps can depend on the answer, so only their rough number counts."""
    steps = len(question.solution.steps)
    return next((lines for lines in (0, 3, 6, 9, 12, 16) if steps <= lines), 20)


def _step(step: Step) -> Data:
    sums = (Span("=\u00a0"), *step.numbers) if step.numbers else ()
    length = len(plain(step.symbols + step.numbers + step.result))
    return {
        "heading": spans(step.heading),
        "symbols": spans(step.symbols),
        "numbers": spans(sums),
        "result": spans(step.result),
        "large": _is_large([step.symbols, step.numbers, step.why]),
        "long": length > _LINE,
        "why": spans(step.why),
    }
