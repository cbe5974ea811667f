"""`exam.json`: the record of what was issued. Later commands work from it alone."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any, NotRequired, TypedDict

from tdexam.bank.banks import Bank, Rows
from tdexam.bank.model import FIRST_ERROR, OPTION, Problem
from tdexam.errors import Place, TdexamError
from tdexam.notation.expressions import Const, Value, as_text
from tdexam.notation.numbers import Fraction
from tdexam.paper import Answer
from tdexam.sheets import Row
from tdexam.variants.choices import planted, with_error
from tdexam.variants.parts import label
from tdexam.variants.sampling import complete
from tdexam.variants.variant import Variant
from tdexam.wording.prompts import as_issued

FORMAT = 1
RECORD = Path("teacher", "exam.json")


class IssuedPart(TypedDict):
    label: str
    answer: str
    marks: int | float
    options: NotRequired[list[str]]


class IssuedQuestion(TypedDict):
    problem: str
    given: dict[str, str]
    parts: list[IssuedPart]
    episode: NotRequired[str]
    planted: NotRequired[tuple[str, int]]


class IssuedPaper(TypedDict):
    student: str
    name: str
    code: str
    file: str
    # 1 for a student's first paper; one more for each redraw.
    edition: int
    roster: dict[str, str]
    questions: list[IssuedQuestion]


class Ruling(TypedDict):
    """A part that counts for no one ("void"), or for everyone ("credit").

    It names the problem, which time it comes on a paper (from 1) and the part (from 0), since a
    shuffled exam's labels differ between students.
    """

    problem: str
    occurrence: int
    part: int
    ruling: str


class Record(TypedDict):
    format: int
    kind: str
    title: str
    seed: str
    # The problem of each question, before any shuffling.
    problems: list[str]
    shuffle: bool
    multiple_choice: bool
    # Whether the papers are versions A and B for a hall, rather than one for each student.
    versions: bool
    formats: list[str]
    page: str
    templates: dict[str, str]
    bank: dict[str, list[dict[str, Any]]]
    papers: list[IssuedPaper]
    # Papers that were redrawn. One may still be handed in.
    replaced: list[IssuedPaper]
    rulings: list[Ruling]


def issue(variant: Variant, number: int) -> IssuedQuestion:
    problem, trace, drawn = variant.problem, variant.trace, variant.scenario.numbers
    given = {
        key: as_text(
            drawn[key]
            if formula is None
            else formula.constant
            if type(formula) is Const
            else trace[ref]
        )
        for key, (ref, formula, _) in problem.givens.items()
        if key not in (OPTION, FIRST_ERROR) and (key != "method" or formula is None)
    }
    parts: list[IssuedPart] = []
    for index, ask in enumerate(variant.asks):
        answer = as_issued(variant, index)
        assert answer is not None
        marks = int(ask.marks) if ask.marks.denominator == 1 else float(ask.marks)
        parts.append({"label": label(number, index), "answer": as_text(answer), "marks": marks})
        if index in variant.options:
            parts[-1]["options"] = list(map(as_text, variant.options[index]))
    issued: IssuedQuestion = {"problem": problem.id, "given": given, "parts": parts}
    if variant.episode:
        issued["episode"] = variant.episode
    if variant.planted:
        issued["planted"] = (variant.planted.mistake.id, variant.planted.change.only or 0)
    return issued


def restore(problem: Problem, issued: IssuedQuestion) -> Variant:
    """The variant that was issued, from its recorded numbers. Nothing is drawn again."""
    values: dict[str, Value] = {}
    for key in (*problem.drawn, *problem.equations):
        if key not in issued["given"]:
            message = f"{key} is drawn, but the issued papers have no value for it. Give it one."
            raise TdexamError(message, problem.givens[key].place)
        text, draw = issued["given"][key], problem.drawn.get(key)
        values[key] = text if draw and text in draw.words else _value(key, text)
    variant = complete(problem, values, issued.get("episode", ""))
    assert isinstance(variant, Variant)
    if "planted" in issued:
        name, use = issued["planted"]
        errors = [planted(problem, each, use) for each in problem.mistakes if each.id == name]
        marked = with_error(variant, errors[0]) if errors else None
        if marked is None:
            message = f"the mistake {name}, planted in an issued paper, no longer shows. Keep it."
            raise TdexamError(message, problem.row.place("traps"))
        variant = marked
    for index, part in enumerate(issued["parts"][: len(variant.asks)]):
        if "options" in part:
            words = isinstance(variant.answers[index], frozenset)
            options: list[Answer] = [
                frozenset([o]) if words else Fraction(o) for o in part["options"]
            ]
            variant.options[index] = options
    return variant


def _value(key: str, text: str) -> Value:
    try:
        return frozenset(text.split("; ")) if key == "terminal" else Fraction(text)
    except ValueError:
        return text


def embed(rows: Rows) -> dict[str, list[dict[str, Any]]]:
    """Bank rows as JSON, with where they came from, but not the folder that it was in."""
    return {
        sheet: [
            {
                "file": PurePath(row.file).name,
                "sheet": row.sheet,
                "row": row.number,
                "cells": {name: text for name, text in row.cells.items() if text},
                "columns": " ".join(row.letters.get(n, "-") for n, t in row.cells.items() if t),
            }
            for row in each
        ]
        for sheet, each in rows.items()
    }


def _row(stored: Mapping[str, Any]) -> Row:
    letters = zip(stored["cells"], stored["columns"].split(), strict=True)
    known = {name: letter for name, letter in letters if letter != "-"}
    return Row(stored["file"], stored["sheet"], stored["row"], stored["cells"], known)


class IssuedBank:
    """The problems of a record, as its papers ask them."""

    def __init__(self, record: Record) -> None:
        self.bank = Bank({sheet: list(map(_row, rows)) for sheet, rows in record["bank"].items()})
        self._multiple_choice = record["multiple_choice"]
        self._problems: dict[str, Problem] = {}

    def problem(self, name: str) -> Problem:
        if name not in self._problems:
            problem = self.bank.problem(name)
            if self._multiple_choice:
                problem = replace(problem, last_part_only=True)
            self._problems[name] = problem
        return self._problems[name]

    def variants(self, paper: IssuedPaper) -> list[Variant]:
        return [restore(self.problem(each["problem"]), each) for each in paper["questions"]]


def write_record(record: Record, folder: Path) -> None:
    """JSON with one paper on each line: quick to write, and easy to search."""
    head = {key: value for key, value in record.items() if key != "papers"}
    (folder / RECORD).parent.mkdir(exist_ok=True)
    with (folder / RECORD).open("w", encoding="utf-8", newline="\n") as file:
        file.write(json.dumps(head, ensure_ascii=False, indent=1).removesuffix("\n}"))
        file.write(',\n "papers": [')
        for index, paper in enumerate(record["papers"]):
            file.write(("," if index else "") + "\n  " + json.dumps(paper, ensure_ascii=False))
        file.write("\n ]\n}\n")


def exam_folder(path: Path) -> Path:
    """An exam's folder, given that, its `teacher` folder or its exam.json."""
    for folder in (path, *path.absolute().parents[:2]):
        named = (folder, folder / RECORD.parent, folder / RECORD)
        if (folder / RECORD).is_file() and any(
            each.absolute() == path.absolute() for each in named
        ):
            return folder
    message = f"there is no {RECORD.as_posix()} here. Give the folder that `tdexam make` wrote."
    raise TdexamError(message, Place(str(path)))


def read_record(folder: Path) -> Record:
    path = folder / RECORD
    try:
        record: Record = json.loads(path.read_text(encoding="utf-8-sig"))
        if record["format"] > FORMAT:
            raise TdexamError("a newer tdexam made this exam. Upgrade tdexam.", Place(str(path)))
        if missing := Record.__required_keys__ - record.keys():
            raise KeyError(min(missing))
    except (ValueError, KeyError, TypeError) as error:
        message = f"the record is damaged ({error}). Restore it from a backup."
        raise TdexamError(message, Place(str(path))) from None
    return record
