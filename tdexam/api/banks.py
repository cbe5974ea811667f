"""Looks into banks: lists, shows and checks their problems, and starts a new one."""

import os.path
import secrets
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple, Unpack

from tdexam.api.folders import new_folder, scratch_in
from tdexam.api.options import Banks, Location, Options, names
from tdexam.bank.banks import COLUMNS, Bank, Rows, is_same_row, read_banks, topics
from tdexam.bank.model import DIFFICULTIES
from tdexam.core.kinds import KINDS
from tdexam.core.methods import METHODS
from tdexam.errors import TdexamError, suggest
from tdexam.exam import checking
from tdexam.exam.checking import Health
from tdexam.exam.selection import Selection, matching
from tdexam.sheets import Row, one_line
from tdexam.templates import Templates, bundled_names, read_templates
from tdexam.variants.drawing import Deck
from tdexam.wording.questions import question
from tdexam.wording.symbols import Symbols
from tdexam.workers import Progress, Workers, parallel_map

_DRAWS = 200
_DROP_DOWNS = {"method": [*METHODS], "difficulty": [*DIFFICULTIES], "step": [*KINDS]}
_PROBLEMS_WORTH_A_WORKER = 8


class Listed(NamedTuple):
    id: str
    cell: str
    method: str
    topic: str
    difficulty: str
    title: str


class Checked(NamedTuple):
    problems: list[Health]
    errors: list[str]


def _find_bank(banks: Banks, encoding: str | None) -> Bank:
    listed = [banks] if isinstance(banks, str | Path) else banks or ()
    sources = [source for each in listed for source in _sources(each)]
    return read_banks(sources or list(topics()), encoding)


def _sources(given: Location) -> list[Path | str]:
    """Give a path for each file, and a name for each bundled bank. A file wins over a name."""
    path, pieces = Path(given), names(str(given))
    is_own = os.path.isfile(path) or (
        os.path.isdir(path) and (given not in topics() or any(path.glob("[Pp]roblems.*")))
    )
    if is_own or isinstance(given, Path) or (path.suffix and len(pieces) == 1):
        return [path]
    if len(pieces) != 1:
        return [source for piece in pieces for source in _sources(piece)]
    if pieces[0].lower() not in topics():
        remedy = suggest(pieces[0], topics())
        raise TdexamError(f'"{pieces[0]}" is neither a file nor a bundled bank. {remedy}')
    return [pieces[0].lower()]


def open_bank(source: Banks, encoding: str | None = None, issued: Bank | None = None) -> Bank:
    """A bank with no faults. The bundled ones are not tried out each time: the tests do that.

    To correct an exam's `issued` rows, only those that it changes need be free of oversights.
    """

    def is_strict(row: Row) -> bool:
        old = issued.problem_rows.get(row.get("id").lower()) if issued else None
        return issued is None or (old is not None and not is_same_row(row, old))

    bank = _find_bank(source, encoding)
    if not bank.is_bundled:
        checking.vet(bank, is_strict)
    bank.faults.raise_any()
    return bank


def selection_of(options: Options) -> Selection:
    return Selection(
        cells=names(options.get("cells")),
        problems=names(options.get("problems")),
        topics=names(options.get("topic")),
        difficulty=names(options.get("difficulty")),
        count=options.get("count"),
        concepts=options.get("concepts") or 0,
    )


def list_problems(**options: Unpack[Options]) -> list[Listed]:
    """The problems of a bank, or of all the bundled ones."""
    bank = open_bank(options.get("bank"), options.get("encoding"))
    return [
        Listed(*(one_line(row.get(column)) for column in Listed._fields))
        for row in matching(bank, selection_of(options))
    ]


def show(
    problem: str,
    *,
    bank: Banks = None,
    example: bool = False,
    solution: bool = True,
    seed: str | int | None = None,
    templates: Location | None = None,
    encoding: str | None = None,
) -> str:
    """One variant of a problem, with its worked solution, as plain text."""
    from tdexam.writers.terminal import question_lines, solution_lines

    rows = _find_bank(bank, encoding)
    found, wording = rows.problem(problem), read_templates(templates)
    rows.faults.raise_any()
    checking.solve_once(found)
    stream = f"show {secrets.token_hex(8) if seed is None else seed} {found.id}"
    variant = checking.example(found) if example else Deck(found).deal(stream)
    worded = question(variant, 1, Symbols(wording.words("questions")))
    lines = list(question_lines(worded, wording.labels))
    if solution:
        heading = " · ".join(dict.fromkeys(filter(None, [found.id, found.cell, found.title])))
        lines = [heading, "", *lines, "", *solution_lines(worded, wording.labels)]
    return "\n".join(lines)


def _checker(rows: Rows, draws: int) -> Callable[[str], Health | str]:
    bank, symbols = Bank(rows), Symbols(Templates().words("questions"))

    def check_one(name: str) -> Health | str:
        try:
            return checking.health(bank.problem(name), draws, symbols)
        except TdexamError as error:
            return str(error.at(bank.row(name).place()))
        finally:
            bank.forget(name)

    return check_one


def check(
    bank: Banks = None,
    *,
    problems: str | list[str] | None = None,
    draws: int = _DRAWS,
    encoding: str | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Checked:
    """Run every `expect`, and draw each problem many times. A bank's faults are returned."""
    found = _find_bank(bank, encoding)
    checking.vet_cards(found)
    rows = matching(found, Selection(problems=names(problems))) if found.problem_rows else []
    ids = [row.get("id") for row in rows]
    prepare, pool = partial(_checker, found.rows, draws), Workers(workers, progress)
    results = parallel_map(prepare, ids, len(ids), _PROBLEMS_WORTH_A_WORKER, pool)
    errors = [*map(str, found.faults.errors), *(each for each in results if isinstance(each, str))]
    lines = dict.fromkeys(line for error in errors for line in error.split("\n"))
    return Checked([each for each in results if not isinstance(each, str)], list(lines))


def init(path: Location, *, bank: Banks = None, plan: bool = False) -> Path:
    """Write a workbook to edit: a bank's rows (by default the scenario matrix), or a batch plan."""
    from tdexam.writers.starters import write_bank, write_plan

    path = Path(path)
    if path.suffix.lower() != ".xlsx":
        raise TdexamError("this is written as a workbook. End its name in .xlsx.", path)
    if path.exists():
        raise TdexamError("it exists, and is never overwritten. Choose another name.", path)
    with scratch_in(path.parent) as scratch:
        if plan:
            write_plan(scratch / path.name)
        else:
            write_bank(scratch / path.name, open_bank(bank or "matrix").rows, COLUMNS, _DROP_DOWNS)
        (scratch / path.name).rename(path)
    return path


def write_templates(folder: Location) -> list[Path]:
    """Copy the bundled templates into a new folder, to edit and pass as `templates`."""
    with new_folder(Path(folder)) as draft:
        for name in bundled_names():
            (draft.path / name).write_text(Templates().source(name), encoding="utf-8")
    return [draft.folder / name for name in bundled_names()]
