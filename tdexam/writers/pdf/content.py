"""What each template is given, as plain data. A paper's data holds nothing from its solutions."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

from tdexam.notation.text import Span, Text, plain, prose
from tdexam.paper import Block, Paper, Part, Question, Table, WorkedStep, WrongAnswer
from tdexam.report import show_marks
from tdexam.writers import Output
from tdexam.writers.pdf.formulas import Node, formulas
from tdexam.writers.pdf.pictures import picture

Data = dict[str, Any]

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_LABELS: tuple[str, ...] = ("name", "student", "version", "code", "total", "part", "marks_heading")
_LABELS += ("solutions", "forecast", "why", "answers", "verify", "wrong_answers", "or")
# About as many characters of working as fit on a line.
_LINE = 88


def spans(text: Text) -> list[Node]:
    """Prose as strings, and math as trees."""
    found: list[Node] = []
    for span in text:
        if span.tex is None:
            found.append(tidy(span.text))
        else:
            found += formulas(span.tex)
    return found


@lru_cache(maxsize=2048)
def tidy(text: str, longest: int = 48) -> str:
    """Text without control characters, in which a very long word can break."""

    def breakable(word: re.Match[str]) -> str:
        return "\u200b".join(word[0][at : at + 8] for at in range(0, len(word[0]), 8))

    return re.sub(f"[!-~]{{{longest},}}", breakable, _CONTROL.sub(" ", text))


def _lines(texts: Sequence[Text]) -> int:
    """A generous guess at the lines that these take, so that only tall things need be measured."""
    whole = "".join([span.text for text in texts for span in text])
    # In a formula's text, a semicolon parts the rows of a matrix.
    return 1 + len(whole) // 50 + whole.count("\n") + whole.count(";")


class TemplateData:
    """Makes a template's data. With `answers`, a question shows them in place of its boxes."""

    def __init__(self, output: Output, answers: bool) -> None:
        self._output, self._answers = output, answers
        self._labels = output.templates.labels
        self._words = output.templates.words("pdf")

    def _marks(self, owner: Paper | Question | Part) -> str:
        return self._labels.counted("marks", show_marks(owner.marks))

    def document(self, paper: Paper, questions: list[Data]) -> Data:
        words = {key: self._labels(key) for key in _LABELS}
        words |= {key: self._words(key) for key in ("language", "end")}
        # Only Typst knows the page numbers.
        words["page"] = self._words("page", page="{page}", pages="{pages}")
        return {
            "page": self._output.page,
            "words": words,
            "title": tidy(paper.title),
            "name": tidy(paper.name),
            "student": "" if paper.version else tidy(paper.student),
            "version": paper.student if paper.version else "",
            "code": paper.code,
            "marks": self._marks(paper),
            "questions": questions,
        }

    def _block(self, block: Block, question: Question) -> Data:
        if not isinstance(block, Table):
            return {"kind": "text", "text": spans(block), "lines": _lines([block])}
        cells = [cell for row in block.rows for cell in row if cell]
        slices = 1 + len(block.header) // 6
        rows: list[list[Any]] = [[c if c is None else spans(c) for c in row] for row in block.rows]
        table = {
            "kind": block.kind,
            "header": [spans(cell) for cell in block.header],
            "rows": rows,
            "lines": _lines(cells) + slices * (len(rows) + 1) * (1 if block.kind == "data" else 2),
        }
        if block.kind == "grid":
            return table | {"longest": max(len(w) for c in cells for w in plain(c).split(" "))}
        if block.kind != "fill":
            return table
        parts = {part.label: part for part in question.parts}
        boxed = []
        for row, labels in zip(rows, block.rows, strict=True):
            found = [parts.get(plain(label or ())) for label in labels[1:]]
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
        return self._box(part) | {
            "prompt": spans(part.prompt),
            "hint": part.hint,
            "marks": self._marks(part),
            "options": [[letter, spans(option)] for letter, option in part.choices],
            "lines": _lines([part.prompt, prose(part.hint), *part.options]) + len(part.options),
            "short": all(len(plain(option)) < 12 for option in part.options),
        }

    def _question(self, question: Question) -> Data:
        question = question.with_parts_in_order()
        return {
            "heading": self._labels("question", number=question.number),
            "marks": self._marks(question),
            "story": [self._block(block, question) for block in question.story],
            "figures": [picture(figure) for figure in question.figures],
            "parts": [self._part(part) for part in question.parts if not part.in_table],
        }

    def paper(self, paper: Paper) -> Data:
        questions = [
            self._question(each)
            | {"room": _room(each), "working": self._words("working", number=each.number)}
            for each in paper.questions
        ]
        count = len(paper.questions)
        return self.document(paper, questions) | {
            "count": self._words.counted("questions", count),
            "instructions": spans(self._words.text("instructions")),
        }

    def solved(self, question: Question) -> Data:
        solution = question.solution
        return self._question(question) | {
            "title": tidy(question.title),
            "forecast": solution.forecast and [spans(each) for each in solution.forecast],
            "notes": [spans(note) for note in solution.notes],
            "steps": [_step(step) for step in solution.steps],
            "pictures": [picture(figure) for figure in solution.figures],
            "answers": [self._box(part) for part in question.parts],
            "closing": [[self._labels(key), spans(text)] for key, text in solution.closing],
            "checks": [spans(check.text) for check in solution.checks],
            "slips": [_wrong_answer(wrong, question) for wrong in solution.wrong_answers],
        }

    def solutions(self, paper: Paper) -> Data:
        return self.document(paper, [self.solved(question) for question in paper.questions])


def _room(question: Question) -> int:
    """Lines to work in. The steps can depend on the answer, so only their rough number counts."""
    steps = len(question.solution.steps)
    return next((lines for lines in (0, 4, 8, 12, 16) if steps <= lines), 20)


def _wrong_answer(wrong: WrongAnswer, question: Question) -> Data:
    replies = question.wrong_replies(wrong)
    return {
        "replies": replies.replace(" = ", "\u00a0=\u00a0"),
        "feedback": [spans(each) for each in wrong.feedback],
        "lines": _lines([prose(replies), *wrong.feedback]),
    }


def _step(step: WorkedStep) -> Data:
    length = len(plain(step.symbols + step.numbers + step.result))
    return {
        "heading": spans(step.heading),
        "symbols": spans(step.symbols),
        "numbers": spans(step.sums(Span("=\u00a0"))),
        "result": spans(step.result),
        "lines": _lines([step.symbols, step.numbers, step.why]),
        "long": length > _LINE,
        "why": spans(step.why),
    }
