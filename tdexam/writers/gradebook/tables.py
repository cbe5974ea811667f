"""A sheet that holds one table, which can be sorted and filtered."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from tdexam.notation.numbers import Fraction
from tdexam.writers.workbooks.book import (
    CREATED,
    HEADER,
    NOTE,
    RULE,
    TALLEST_ROW,
    TEXT,
    TITLE,
    Book,
    Style,
    Worksheet,
    height,
    set_printing,
)

Content = str | int | float | Fraction | None
# The title and the note come first, and then the header.
FIRST_ROW = 3

LEFT = TEXT.but(text_wrap=False, bottom=4, bottom_color=RULE, align="left", indent=1)
WRAPPED = LEFT.but(text_wrap=True)
MIDDLE = LEFT.but(align="center", indent=0)
SHARE = MIDDLE.but(num_format="0%")
HEADING = TITLE.but(text_wrap=False, font_size=16)


class Column(NamedTuple):
    title: str
    pixels: int
    style: Style = MIDDLE


@contextmanager
def open_long_book(path: Path, title: str) -> Iterator[Book]:
    """Rows go to disk as they are written, so each sheet must be written from the top down.

    Held in memory, the replies of 3,000 students would take 300 MB.
    """
    packed = BytesIO()
    with TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True) as scratch:
        workbook = Workbook(packed, {"constant_memory": True, "tmpdir": scratch})
        workbook.set_properties({"title": title, "created": CREATED})
        yield Book(workbook)
        try:
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None
    path.write_bytes(packed.getvalue())


def add_table(
    book: Book,
    name: str,
    note: str,
    columns: Sequence[Column],
    rows: Sequence[Sequence[Content]],
    page: str,
    stamp: str = "",
) -> Worksheet:
    sheet, last = book.add_sheet(name), len(columns) - 1
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    set_printing(sheet, page, name, "{page} / {pages}")
    book.write(sheet, 0, 0, name, HEADING)
    book.write(sheet, 0, last, stamp, NOTE.but(align="right", text_wrap=False))
    sheet.set_row(0, 28)
    spanned = columns[:10]
    sheet.merge_range(1, 0, 1, len(spanned) - 1, "", book.format(NOTE))
    book.write(sheet, 1, 0, note, NOTE.but(valign="top"))
    sheet.set_row(1, height(note, sum(column.pixels for column in spanned), NOTE) + 6)
    for at, column in enumerate(columns):
        sheet.set_column_pixels(at, at, column.pixels)
        book.write(sheet, FIRST_ROW - 1, at, column.title, HEADER.but(valign="top"))
    # The filter's buttons sit at the foot of the header, under the titles.
    sheet.set_row(FIRST_ROW - 1, 15 + max(height(c.title, c.pixels, HEADER) for c in columns))
    sheet.freeze_panes(FIRST_ROW, 1)
    sheet.repeat_rows(FIRST_ROW - 1)
    sheet.autofilter(FIRST_ROW - 1, 0, FIRST_ROW - 1 + len(rows), last)
    formats = [book.format(column.style) for column in columns]
    wrapped = [(at, c.pixels) for at, c in enumerate(columns) if c.style is WRAPPED]
    for number, row in enumerate(rows, FIRST_ROW):
        for at, content in enumerate(row):
            if content is None or content == "":
                sheet.write_blank(number, at, None, formats[at])
            elif isinstance(content, str):
                sheet.write_string(number, at, content, formats[at])
            else:
                sheet.write_number(number, at, float(content), formats[at])
        if wrapped:
            tallest = max(height(str(row[at] or ""), pixels, WRAPPED) for at, pixels in wrapped)
            sheet.set_row(number, min(tallest + 2, TALLEST_ROW))
    return sheet
