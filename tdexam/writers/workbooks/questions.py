"""The question workbook, and the pieces of a question that the other workbooks repeat."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from tdexam.notation.numbers import Fraction, exact
from tdexam.paper import LETTERS, Block, Paper, Part, Question, Table
from tdexam.templates import Templates
from tdexam.writers import Output
from tdexam.writers.workbooks.book import BOLD, INK, NOTE, TEXT, TITLE, TYPED, Style, open_book
from tdexam.writers.workbooks.page import Cell, Content, Page

BAND = BOLD.but(font_size=12, font_color="#FFFFFF", bg_color=INK, indent=1)
CAPTION = NOTE.but(align="center", valign="bottom")
CENTRED = NOTE.but(align="center")
HINT = NOTE.but(align="right", indent=1)
LABEL = BOLD.but(align="center")

_BAND_MARKS = BAND.but(align="right", bold=False, font_size=11)
_FIELD = NOTE.but(text_wrap=False, align="right", indent=1)
_FILLED = BOLD.but(align="left", indent=1)
_BLANK = TYPED.but(align="left", indent=1)
_OPTION = BOLD.but(align="right", indent=1)
_HINT_PIXELS = 120
_PART_HEIGHT = 22


def write_questions(path: Path, paper: Paper, output: Output) -> None:
    templates = output.templates
    words = templates.words("workbooks")
    with open_book(path, paper.title) as book:
        page = Page(book, words("sheets.questions"), stories(paper.questions))
        page.add((1, page.marks, paper.title, TITLE), padding=6)
        add_identity(page, paper, templates, blanks=True)
        page.gap()
        page.paragraph(words.text("instructions.questions"), NOTE)
        for question in paper.questions:
            first = add_heading(page, question, templates)
            add_story(page, question)
            add_captions(page, templates)
            for part in question.parts:
                add_part(page, part, "", TYPED)
            page.keep_together(first)
        finish_page(page, paper, output)


def stories(questions: Iterable[Question]) -> Iterator[Block]:
    return (block for question in questions for block in question.story)


def finish_page(page: Page, paper: Paper, output: Output) -> None:
    labels, words = output.templates.words("labels"), output.templates.words("workbooks")
    who = f"{labels('version' if paper.version else 'student')} {paper.student}"
    # With no password: the lock guards against slips, and rows can still be made taller.
    page.sheet.protect("", {"format_rows": True})
    left = paper.title if output.practice else f"{paper.code}  ·  {who}"
    page.finish(output.page, left, words("footer", page="{page}", pages="{pages}"))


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
        if value or blanks:
            field = (2, page.body, value, _FILLED if value else _BLANK)
            page.add((1, 1, labels(key), _FIELD), field, least=18 if value else _PART_HEIGHT)


def add_heading(page: Page, question: Question, templates: Templates, title: str = "") -> int:
    """Returns the heading's row."""
    heading = templates.words("labels")("question", number=question.number)
    page.gap(12)
    first = page.add(
        (0, page.body, f"{heading}  ·  {title}" if title else heading, BAND),
        (page.answer, page.marks, marks_text(question.marks, templates), _BAND_MARKS),
        least=21,
    )
    page.keep_together(first, 4)
    return first


def add_story(page: Page, question: Question) -> None:
    page.gap(3)
    for block in question.story:
        if isinstance(block, Table):
            page.keep_together(page.row - 1, len(block.rows) + 3)
            page.table(block)
        else:
            page.paragraph(block)


def add_captions(page: Page, templates: Templates) -> None:
    labels = templates.words("labels")
    row = page.add(
        (page.answer, page.answer, labels("answer"), CAPTION),
        (page.marks, page.marks, labels("marks_heading"), CAPTION),
    )
    page.keep_together(row, 2)


def add_part(page: Page, part: Part, answer: Content, style: Style, *beside: Cell) -> int:
    """The part's row, whose number is returned, and any options under it."""
    last = page.body - page.span(_HINT_PIXELS)
    row = page.add(
        (0, 0, part.label, LABEL),
        (1, last, part.prompt, TEXT),
        (last + 1, page.body, part.hint, HINT),
        (page.answer, page.answer, answer, style),
        (page.marks, page.marks, float(part.marks), CENTRED),
        *beside,
        least=_PART_HEIGHT,
        padding=2,
    )
    if part.kind == "choice":
        for letter, option in zip(LETTERS, part.options, strict=False):
            page.add((1, 1, letter, _OPTION), (2, page.body, option, TEXT))
        page.keep_together(row)
    return row
