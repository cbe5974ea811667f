"""The question workbook, and the pieces of a question that the other workbooks repeat."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from tdexam import limits
from tdexam.notation.numbers import Fraction, exact
from tdexam.notation.text import Span, Text
from tdexam.paper import LETTERS, Block, Paper, Part, Question, Table
from tdexam.templates import Templates
from tdexam.writers import Output
from tdexam.writers.workbooks.book import BOLD, INK, NOTE, TEXT, TITLE, Book, Style, open_book
from tdexam.writers.workbooks.entry import NUMERIC, TYPED, show_decimals, unmatched
from tdexam.writers.workbooks.page import Cell, Page

LABEL = BOLD.but(align="center")

_BAND = BOLD.but(font_size=12, font_color="#FFFFFF", bg_color=INK, indent=1)
_BAND_MARKS = _BAND.but(align="right")
_CAPTION = NOTE.but(align="center")
_HINT = NOTE.but(align="right", indent=1)
_FIELD = _HINT.but(text_wrap=False)
_BLANK = TYPED.but(align="left", indent=1, text_wrap=False, shrink=True)
_OPTION = BOLD.but(align="right", indent=1)
_WORKING = Style({"num_format": NUMERIC.properties["num_format"]})
_HINT_PIXELS, _WORKING_PIXELS, _WORKING_COLUMNS = 120, 120, 26
_NEW_LINE = (Span("\n"),)


def write_questions(path: Path, paper: Paper, output: Output) -> None:
    templates = output.templates
    words = templates.words("workbooks")
    with open_book(path, paper.title) as book:
        boxes = (not paper.name) + paper.version + sum(len(each.parts) for each in paper.questions)
        page = Page(book, words("sheets.questions"), stories(paper.questions), boxes=boxes)
        page.add((1, page.marks, paper.title, TITLE), padding=6)
        add_identity(page, paper, templates, blanks=True)
        page.gap()
        page.paragraph(words.text("instructions.questions"), NOTE)
        page.paragraph(words.text("instructions.editing", sheet=words("sheets.working")), NOTE)
        for question in paper.questions:
            first = add_heading(page, question, templates)
            add_story(page, question)
            add_captions(page, templates)
            for part in question.parts:
                add_part(page, part, box_for(page, part))
            page.keep_together(first)
        finish_page(page, paper, output)
        add_working_sheet(book, templates)


def add_working_sheet(book: Book, templates: Templates) -> None:
    """An unlocked sheet for the student's own sums."""
    sheet = book.add_sheet(wording(templates, "workbooks", "sheets.working"))
    sheet.set_column_pixels(0, _WORKING_COLUMNS - 1, _WORKING_PIXELS, book.format(_WORKING))
    show_decimals(book, sheet, [(0, 0, limits.SHEET_ROWS, _WORKING_COLUMNS - 1)])
    note = unmatched(wording(templates, "workbooks", "instructions.working"))
    book.write(sheet, 0, 0, note, NOTE.but(text_wrap=False))


@lru_cache(maxsize=1024)
def wording(templates: Templates, topic: str, key: str, **fields: str | int) -> str:
    """A phrase that paper after paper repeats."""
    return templates.words(topic)(key, **fields)


def stories(questions: Iterable[Question]) -> Iterator[Block]:
    return (block for question in questions for block in question.story)


def finish_page(page: Page, paper: Paper, output: Output) -> None:
    labels, words = output.templates.words("labels"), output.templates.words("workbooks")
    who = f"{labels('version' if paper.version else 'student')} {paper.student}"
    # With no password: the lock guards against slips, and rows can still be made taller.
    page.sheet.protect("", {"format_rows": True})
    left = paper.title if output.practice else f"{paper.code}  ·  {who}"
    page.finish(output.page, left, words("footer", page="{page}", pages="{pages}"))


@lru_cache(maxsize=256)
def marks_text(marks: Fraction, templates: Templates) -> str:
    return templates.words("labels").counted("marks", exact(marks))


def add_identity(page: Page, paper: Paper, templates: Templates, blanks: bool) -> None:
    """Whose paper it is. With `blanks`, what is not known is a cell for the student to fill."""
    labels = templates.words("labels")
    fields = {
        "name": paper.name,
        "student": "" if paper.version else paper.student,
        **({"version": paper.student} if paper.version else {}),
        "code": paper.code,
        "total": marks_text(paper.marks, templates),
    }
    for key, value in fields.items():
        if value:
            page.add((1, 1, labels(key), _FIELD), (2, page.body, value, BOLD))
        elif blanks:
            page.add((1, page.body, labels(key), _FIELD), page.box(_BLANK, page.marks))


def add_heading(page: Page, question: Question, templates: Templates, title: str = "") -> int:
    """Returns the heading's row."""
    heading = wording(templates, "labels", "question", number=question.number)
    page.gap(12)
    first = page.add(
        (0, page.body, f"{heading}  ·  {title}" if title else heading, _BAND),
        (page.answer, page.marks, marks_text(question.marks, templates), _BAND_MARKS),
    )
    page.keep_together(first, 4)
    return first


def add_story(page: Page, question: Question) -> None:
    """Paragraphs that follow each other share a cell."""
    text: Text = ()
    for block in question.story:
        if isinstance(block, Table):
            page.paragraph(text)
            text = ()
            page.table(block)
        else:
            text += _NEW_LINE + block if text else block
    page.paragraph(text)


def add_captions(page: Page, templates: Templates) -> None:
    row = page.add(
        (page.answer, page.answer, wording(templates, "labels", "answer"), _CAPTION),
        (page.marks, page.marks, wording(templates, "labels", "marks_heading"), _CAPTION),
    )
    page.keep_together(row, 2)


def box_for(page: Page, part: Part) -> Cell:
    return page.box(NUMERIC if part.kind == "number" else TYPED)


def add_part(page: Page, part: Part, box: Cell, *beside: Cell) -> int:
    """The row that a student types in, whose number is returned, and any options under it."""
    last = page.body - page.span(_HINT_PIXELS)
    row = page.add(
        (0, 0, part.label, LABEL),
        (1, last, part.prompt, TEXT),
        (last + 1, page.body, part.hint, _HINT),
        (page.answer, box[0] - 1, "", _CAPTION),  # One stop for the cursor, and not dozens.
        box,
        (page.marks, page.marks, float(part.marks), _CAPTION),
        *beside,
        padding=2,
    )
    add_options(page, part, row)
    return row


def add_options(page: Page, part: Part, row: int) -> None:
    if part.kind == "choice":
        for letter, option in zip(LETTERS, part.options, strict=False):
            page.add((1, 1, letter, _OPTION), (2, page.body, option, TEXT))
        page.keep_together(row)
