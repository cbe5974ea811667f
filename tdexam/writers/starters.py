"""The workbooks that `init` writes for a teacher to edit: a bank, and a batch plan."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from xlsxwriter.utility import xl_range_abs

from tdexam import limits
from tdexam.errors import TdexamError
from tdexam.sheets import Row
from tdexam.writers.workbooks import book as books
from tdexam.writers.workbooks.book import Book, Worksheet
from tdexam.writers.workbooks.entry import unmatched
from tdexam.writers.workbooks.tables import Column, write_table

_CELL = books.TEXT.but(num_format="@", valign="top")
_HEADER = books.HEADER.but(num_format="@", align="left")
_NARROWEST, _WIDEST, _EMPTY = 84, 420, 150
_MOST_IN_A_CELL = 32_767

_HELP_COLUMNS = ("topic", "what to write", "example")
_TYPING_HELP = (
    "Typing",
    "Your spreadsheet may offer to finish an entry from one that you typed earlier in the column. "
    "Press Delete before Enter to refuse.",
    "",
)
_BANK_HELP = (
    (
        "Start",
        "One row of Problems is one problem. Copy the nearest row, give it a new id, and edit it. "
        "A cell holds one statement on each line (Alt+Enter). Only id, given and ask are "
        "required, with method and episode for a learning problem.",
        "tdexam check FILE.xlsx\ntdexam show ID --bank FILE.xlsx\ntdexam make --bank FILE.xlsx",
    ),
    ("cell", "A row of the Matrix sheet. The problem inherits that row's require.", "C1"),
    ("topic, difficulty", "For selecting problems.", "week 3\neasy"),
    ("title", "Printed in solutions, and never on a paper.", "Two crossings"),
    ("method", "Choose from the list. Leave it blank for a plain formula problem.", "TD(0)"),
    (
        "given",
        "Numbers that are drawn, fixed, derived or solved for, read from the top. "
        "Settings such as alpha, gamma, n, lambda, epsilon, order and terminal are givens too.",
        "alpha one of 0.1; 0.2\nR from -2 to 3\nV(*) from 0 to 1 by 0.1\ngamma = 0.9\n"
        "V(A) so that delta(1) = 0",
    ),
    (
        "episode",
        "One transition on each line; end is terminal. Add action, next action or chance "
        "where they apply.",
        "A -> B; reward R; action up\nB -> end; reward 0; action left",
    ),
    (
        "world",
        "A chain, walk or grid, from which each student's episode is drawn.",
        "grid 2 by 3\nstart A2\ngoal C1; reward 10\nstep reward -1\nsteps 3 to 5",
    ),
    (
        "what if",
        "A named rerun with changes. Read from it as gentle.final(A).",
        "gentle: alpha = 0.1",
    ),
    ("require", "Conditions that every draw must meet.", "abs(delta(1)) >= 0.1"),
    (
        "story",
        "{R} prints a value and {R=} prints R = 2. {table}, {episode} and {world} print tables, "
        "and $...$ is LaTeX. Whatever an answer needs and the story leaves out is added after it.",
        "A step from A to B pays {R}. Use {alpha=}.",
    ),
    (
        "tells",
        "What your own words already say, so that it is not stated again: episode, method, "
        "rules, a given or a what-if. tdexam never reads the story to find out.",
        "episode; method",
    ),
    (
        "forecast",
        "A question to think about before calculating, then ::: and its answer.",
        "Will $V(A)$ rise? ::: Yes: the target is higher.",
    ),
    (
        "ask",
        "One part on each line: target(k), delta(k), new(k) or return(k) for episode line k, "
        "final(A), greedy(A), or any expression. A * makes a table. Add marks, decimals or "
        "choice after a semicolon, and your own wording after :::.",
        "delta(1)\nfinal(A); 2 marks ::: The new estimate\nfinal(*)\ntarget(1); choice",
    ),
    (
        "options",
        "Your own multiple-choice options, one on each line, with the right one first.",
        "It rises\nIt falls",
    ),
    (
        "reasons, takeaway",
        'Your own "Why this step?" for a step, after :::, and a sentence to close the solution.',
        "reward(1) ::: Each of the {minutes} minutes costs 1.",
    ),
    (
        "verify",
        "A condition checked for every variant, then ::: and its wording.",
        "final(A) > V(A) ::: The estimate rose.",
    ),
    (
        "traps",
        "Ids from the Mistakes sheet that must cost a mark. Blank chooses for you; none opts out.",
        "no-discount\nflipped-error",
    ),
    ("decimals", "The rounding asked for. Blank means 3.", "2"),
    (
        "example, expect",
        "A test kept with the problem: a value for each drawn given, and the results that you "
        "worked out yourself. = is exact, and ~ matches the digits written.",
        "alpha = 0.5\nfinal(A) ~ 0.53",
    ),
    (
        "Other sheets",
        "Matrix holds the scenario cells, Mistakes the misconceptions, Why the “Why this step?” "
        "texts, and Cards the concept cards. docs/bank-language.md has the whole language.",
        "",
    ),
)

_PLAN_HELP = (
    ("name", "The set's folder. It is the only column that must be filled.", "week-1"),
    ("kind", "exam or practice. Blank means exam.", "practice"),
    ("bank", "A bundled bank's name, or your own file, relative to this plan.", "week3.xlsx"),
    ("cells", "Problems from these cells of the scenario matrix.", "C1, C4"),
    ("problems", "These problems, by the ids that tdexam list shows.", ""),
    ("topic", "Problems on these topics.", "control, planning"),
    ("difficulty", "Any of easy, medium and hard.", "easy, medium"),
    ("count", "How many problems are on each paper.", "5"),
    ("concepts", "How many concept questions to add.", "2"),
    ("roster", "A file with the columns id and name: a paper for each row.", "class.csv"),
    ("students", "In place of a roster: this many numbered papers.", "30"),
    ("versions", "In place of a roster: papers A, B, ... for a whole hall.", "4"),
    ("format", "Any of xlsx, md, pdf, html, anki, moodle and canvas.", "xlsx, pdf"),
    ("seed", "Blank draws a secret one. A guessable seed lets a student remake the exam.", ""),
    ("title", "Printed on every paper.", "Quiz 1"),
    ("shuffle", "yes orders each paper's questions differently.", "yes"),
    ("multiple choice", "yes asks each problem's last part, with options.", "yes"),
)
_PLAN_START = (
    "Start",
    "Each row of Plan is one exam or practice set, and each column is an option of tdexam make. "
    "Run the plan again after adding rows: only the sets that are missing are made.",
    "tdexam batch FILE.xlsx",
)
_PLAN = (
    {"name": "week-1-practice", "kind": "practice", "bank": "matrix", "cells": "C1, C2, C3"}
    | {"title": "Week 1 practice"},
    {"name": "week-1-quiz", "kind": "exam", "bank": "matrix", "cells": "C1, C2, C3, C4"}
    | {"concepts": "1", "students": "3", "shuffle": "yes", "title": "Quiz 1: the TD error"},
    {"name": "week-2-quiz", "kind": "exam", "bank": "control", "count": "4", "versions": "2"}
    | {"format": "xlsx", "title": "Quiz 2: control"},
)
_YES_OR_NO = ["yes", "no"]
_PLAN_CHOICES = {"kind": ["exam", "practice"], "shuffle": _YES_OR_NO, "multiple choice": _YES_OR_NO}


def write_bank(
    path: Path,
    rows: Mapping[str, Sequence[Row]],
    columns: Mapping[str, Sequence[str]],
    choices: Mapping[str, Sequence[str]],
) -> None:
    """A sheet for each of `columns`. A column named in `choices` gets that drop-down."""
    with books.open_book(path) as book:
        sheets = []
        for name, known in columns.items():
            own = rows.get(name, ())
            header = [*known, *dict.fromkeys(title for row in own for title in row.extra)]
            lines = [[_text(row, column) for column in header] for row in own]
            sheets.append((_add_table(book, name, header, lines), known))
        _add_table(book, "Help", _HELP_COLUMNS, (*_BANK_HELP, _TYPING_HELP))
        # A list typed into a drop-down has at most 255 characters; a range has no such limit.
        lists = book.add_sheet("Lists")
        lists.hide()
        ids = columns["Matrix"].index("id")
        sources = {"cell": f"=Matrix!{xl_range_abs(1, ids, len(rows['Matrix']) + 50, ids)}"}
        for index, (column, words) in enumerate(choices.items()):
            for number, word in enumerate(words):
                book.write(lists, number, index, word)
            sources[column] = f"=Lists!{xl_range_abs(0, index, len(words) - 1, index)}"
        for sheet, known in sheets:
            _add_drop_downs(sheet, known, sources)


def write_plan(path: Path) -> None:
    header = [column for column, _, _ in _PLAN_HELP]
    with books.open_book(path) as book:
        lines = [[row.get(column, "") for column in header] for row in _PLAN]
        _add_drop_downs(_add_table(book, "Plan", header, lines, _NARROWEST), header, _PLAN_CHOICES)
        _add_table(book, "Help", _HELP_COLUMNS, (_PLAN_START, *_PLAN_HELP, _TYPING_HELP))


def _text(row: Row, column: str) -> str:
    text = row.extra.get(column) or row.get(column)
    if len(text.encode("utf-16-le")) >= 2 * _MOST_IN_A_CELL:
        message = f"a workbook's cell holds fewer than {_MOST_IN_A_CELL:,} characters. Shorten it."
        raise TdexamError(message, row.place(column))
    return text


def _add_table(
    book: Book,
    name: str,
    header: Sequence[str],
    lines: Sequence[Sequence[str]],
    empty: int = _EMPTY,
) -> Worksheet:
    """Add a sheet of Text columns, where nothing typed later becomes a date or a formula."""
    sheet, columns = book.add_wide_sheet(name, "A4"), []
    for title, *cells in zip(header, *lines, strict=True):
        needed = max((books.width(cell) + 8 for cell in cells if cell), default=empty)
        pixels = min(max(_NARROWEST, needed, books.width(title, _HEADER) + 8), _WIDEST)
        columns.append(Column(title, pixels, _CELL, whole=True))
    rows = ([first, *map(unmatched, rest)] for first, *rest in lines)
    write_table(book, sheet, columns, rows, _HEADER)
    sheet.set_row(0, 22)
    for number, line in enumerate(lines, 1):
        tallest = max(map(books.height, line, [column.pixels for column in columns]))
        sheet.set_row(number, min(tallest + 4, books.TALLEST_ROW))
    sheet.hide_gridlines(0)
    return sheet


def _add_drop_downs(
    sheet: Worksheet, header: Sequence[str], sources: Mapping[str, str | list[str]]
) -> None:
    """Offer choices, but refuse nothing: `check` is the judge of other spellings."""
    for column, title in enumerate(header):
        if title in sources:
            rule = {"validate": "list", "source": sources[title], "show_error": False}
            sheet.data_validation(1, column, limits.SHEET_ROWS, column, rule)
