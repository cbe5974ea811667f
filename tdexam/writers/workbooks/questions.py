"""The question workbook, and the pieces of a question that the other workbooks repeat."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tdexam import limits
from tdexam.notation.text import Span, Text
from tdexam.paper import Paper, Part, Question, Table
from tdexam.templates import Words
from tdexam.writers import Output
from tdexam.writers.labels import worth
from tdexam.writers.workbooks.book import BOLD, INK, NOTE, TEXT, TITLE, Book, open_book
from tdexam.writers.workbooks.entry import FRACTIONS, NUMERIC, TYPED, show_decimals, unmatched
from tdexam.writers.workbooks.page import Page, Placed

LABEL = BOLD.but(align="center")

_BAND = BOLD.but(font_size=12, font_color="#FFFFFF", bg_color=INK, indent=1)
_BAND_MARKS = _BAND.but(align="right")
_CAPTION = NOTE.but(align="center")
_HINT = NOTE.but(align="right", indent=1)
_FIELD = _HINT.but(text_wrap=False)
_BLANK = TYPED.but(align="left", indent=1, text_wrap=False, shrink=True)
_OPTION = BOLD.but(align="right", indent=1)
_HINT_PIXELS, _WORKING_PIXELS, _WORKING_COLUMNS = 120, 120, 26
_NEW_LINE = (Span("\n"),)


@contextmanager
def open_paper(
    path: Path, paper: Paper, output: Output, kind: str, margin: int = 0, boxes: int = 0
) -> Iterator[Page]:
    """A workbook's first sheet, under its title. It is finished and saved after the block."""
    words, title = output.templates.words("workbooks"), paper.title
    with open_book(path, title) as book:
        blocks = (block for question in paper.questions for block in question.story)
        page = Page(book, output, words(f"sheets.{kind}"), blocks, margin, boxes)
        title = words("solutions_title", title=title) if kind == "solutions" else title
        page.add((1, page.marks, title, TITLE), padding=6)
        yield page
        finish_page(page, paper)


def write_questions(path: Path, paper: Paper, output: Output) -> None:
    boxes = (not paper.name) + paper.version + sum(len(each.parts) for each in paper.questions)
    with open_paper(path, paper, output, "questions", boxes=boxes) as page:
        words = page.words
        add_identity(page, paper, blanks=True)
        page.gap()
        page.paragraph(words.text("instructions.questions"), NOTE)
        page.paragraph(words.text("instructions.editing", sheet=words("sheets.working")), NOTE)
        for question in paper.questions:
            first = add_heading(page, question)
            add_story(page, question)
            add_captions(page)
            for part in question.parts:
                add_part(page, part, box_for(page, part))
            page.keep_together(first)
        add_working_sheet(page.book, words)


def add_working_sheet(book: Book, words: Words) -> None:
    """An unlocked sheet for the student's own sums."""
    sheet = book.add_sheet(words("sheets.working"))
    sheet.set_column_pixels(0, _WORKING_COLUMNS - 1, _WORKING_PIXELS, book.format(FRACTIONS))
    show_decimals(book, sheet, [(0, 0, limits.SHEET_ROWS, _WORKING_COLUMNS - 1)])
    note = unmatched(words("instructions.working"))
    book.write(sheet, 0, 0, note, NOTE.but(text_wrap=False))


def finish_page(page: Page, paper: Paper) -> None:
    who = f"{page.labels('version' if paper.version else 'student')} {paper.student}"
    # With no password: the lock guards against accidents, and rows can still be made taller.
    page.sheet.protect("", {"format_rows": True})
    page.finish(paper.title if page.output.practice else f"{paper.code}  ·  {who}")


def add_identity(page: Page, paper: Paper, blanks: bool) -> None:
    """Whose paper it is. With `blanks`, what is not known is a cell for the student to fill."""
    fields = {
        "name": paper.name,
        "student": "" if paper.version else paper.student,
        **({"version": paper.student} if paper.version else {}),
        "code": paper.code,
        "total": worth(page.labels, paper.marks),
    }
    for key, value in fields.items():
        if value:
            page.add((1, 1, page.labels(key), _FIELD), (2, page.body, value, BOLD))
        elif blanks:
            page.add((1, page.body, page.labels(key), _FIELD), page.box(_BLANK, page.marks))


def add_heading(page: Page, question: Question, title: str = "") -> int:
    """Add the heading, and return its row."""
    heading = page.labels("question", number=question.number)
    page.gap(12)
    first = page.add(
        (0, page.body, f"{heading}  ·  {title}" if title else heading, _BAND),
        (page.answer, page.marks, worth(page.labels, question.marks), _BAND_MARKS),
    )
    page.keep_together(first, 4)
    return first


def add_story(page: Page, question: Question) -> None:
    """Add the story. Paragraphs that follow each other share a cell."""
    text: Text = ()
    for block in question.story:
        if isinstance(block, Table):
            page.paragraph(text)
            text = ()
            page.table(block)
        else:
            text += _NEW_LINE + block if text else block
    page.paragraph(text)


def add_captions(page: Page) -> None:
    row = page.add(
        (page.answer, page.answer, page.labels("answer"), _CAPTION),
        (page.marks, page.marks, page.labels("marks_heading"), _CAPTION),
    )
    page.keep_together(row, 2)


def box_for(page: Page, part: Part) -> Placed:
    return page.box(NUMERIC if part.kind == "number" else TYPED)


def add_part(page: Page, part: Part, box: Placed, *beside: Placed) -> int:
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
    for letter, option in part.choices:
        page.add((1, 1, letter, _OPTION), (2, page.body, option, TEXT))
    if part.choices:
        page.keep_together(row)
