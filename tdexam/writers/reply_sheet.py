"""The blank sheet into which the replies of an exam on paper are typed."""

import csv
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from tdexam import limits
from tdexam.report import ReplyRow
from tdexam.writers.gradebook.grades import inert
from tdexam.writers.workbooks.book import HEADER, RULE, open_book
from tdexam.writers.workbooks.entry import NUMERIC, TYPED, add_decoys, show_decimals, unmatched

_PLAIN = TYPED.but(text_wrap=False, border_color=RULE)
_KNOWN = _PLAIN.but(bg_color="#FFFFFF", align="left", indent=1)
_REPLY = NUMERIC.but(border_color=RULE)
_ABSENT = _REPLY.but(bg_color=RULE)


def write_reply_sheet(
    rows: Sequence[ReplyRow],
    labels: Sequence[str],
    versions: Sequence[str],
    path: Path,
    words: Mapping[str, Collection[str]],
) -> None:
    """A workbook, or a CSV file. With `versions`, the third column is for a paper's letter.

    `words` are those that may be typed under each label.
    """
    header = ["student", "name", "version" if versions else "code", *labels]
    if path.suffix.lower() == ".csv":
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            body = ([*map(inert, row[:3]), *[""] * len(labels)] for row in rows)
            csv.writer(file).writerows([header, *body])
        return
    with open_book(path) as book:
        sheet = book.add_sheet("Replies")
        # Whole columns are formatted, so that a row added below keeps 0042 and 3/8 too.
        text_column, reply_column = (
            book.workbook.add_format({"num_format": style.properties["num_format"]})
            for style in (TYPED, NUMERIC)
        )
        for at, (title, pixels) in enumerate(zip(header, (110, 190, 105), strict=False)):
            sheet.set_column_pixels(at, at, pixels, text_column)
            book.write(sheet, 0, at, title, HEADER)
        for at, label in enumerate(labels, 3):
            sheet.set_column_pixels(at, at, 80, reply_column)
            book.write(sheet, 0, at, unmatched(label), HEADER)
        show_decimals(book, sheet, [(1, 3, limits.SHEET_ROWS, len(header) - 1)])
        sheet.freeze_panes(1, 1)
        for number, row in enumerate(rows, 1):
            for at, text in enumerate(row[:3]):
                book.write(sheet, number, at, text, _PLAIN if versions and not text else _KNOWN)
            for at, label in enumerate(labels, 3):
                book.write(sheet, number, at, "", _REPLY if label in row.labels else _ABSENT)
        worded = {at: words[label] for at, label in enumerate(labels, 3) if label in words}
        add_decoys(sheet, len(rows) + 1, len(header), worded)
        if 0 < len(",".join(versions)) < 255:
            sheet.data_validation(1, 2, 20_000, 2, {"validate": "list", "source": list(versions)})
