"""A table on a sheet: a header that stays in view, and the rows under it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tdexam.writers.workbooks.book import HEADER, RULE, TEXT, Book, Scalar, Style, Worksheet

LEFT = TEXT.but(text_wrap=False, bottom=4, bottom_color=RULE, align="left", indent=1)
MIDDLE = LEFT.but(align="center", indent=0)


class Column(NamedTuple):
    """A column of a table. With `whole`, its style is also that of the empty cells below."""

    title: str
    pixels: int
    style: Style = MIDDLE
    whole: bool = False


def write_table(
    book: Book,
    sheet: Worksheet,
    columns: Sequence[Column],
    rows: Iterable[Iterable[Scalar | tuple[Scalar, Style]]],
    header: Style = HEADER,
    top: int = 0,
    frozen: int = 1,
) -> None:
    """Write the header in row `top`, and then the cells, in their own style or their column's."""
    for at, (title, pixels, style, whole) in enumerate(columns):
        sheet.set_column_pixels(at, at, pixels, book.format(style) if whole else None)
        book.write(sheet, top, at, title, header)
    sheet.freeze_panes(top + 1, frozen)
    for number, row in enumerate(rows, top + 1):
        for at, cell in enumerate(row):
            if isinstance(cell, tuple):
                book.write(sheet, number, at, *cell)
            elif cell != "" or not columns[at].whole:
                book.write(sheet, number, at, cell, columns[at].style)
