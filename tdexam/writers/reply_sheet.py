"""The blank sheet into which the replies of an exam on paper are typed."""

import csv
from collections.abc import Sequence
from pathlib import Path

from tdexam.report import ReplyRow
from tdexam.writers.gradebook.grades import inert
from tdexam.writers.workbooks.book import HEADER, RULE, TYPED, open_book

_PLAIN = TYPED.but(text_wrap=False, border_color=RULE)
_KNOWN = _PLAIN.but(bg_color="#FFFFFF", align="left", indent=1)
_ABSENT = _PLAIN.but(bg_color=RULE)


def write_reply_sheet(
    rows: Sequence[ReplyRow], labels: Sequence[str], versions: Sequence[str], path: Path
) -> None:
    """A workbook, or a CSV file. With `versions`, the third column is for a paper's letter."""
    header = ["student", "name", "version" if versions else "code", *labels]
    if path.suffix.lower() == ".csv":
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            body = ([*map(inert, row[:3]), *[""] * len(labels)] for row in rows)
            csv.writer(file).writerows([header, *body])
        return
    with open_book(path) as book:
        sheet = book.add_sheet("Replies")
        # Whole columns are Text, so that a row added below keeps 0042 and 1/2 as typed.
        typed = book.workbook.add_format({"num_format": "@"})
        for at, title in enumerate(header):
            sheet.set_column_pixels(at, at, (110, 190, 105, 70)[min(at, 3)], typed)
            book.write(sheet, 0, at, title, HEADER)
        sheet.freeze_panes(1, 1)
        for number, row in enumerate(rows, 1):
            for at, text in enumerate(row[:3]):
                book.write(sheet, number, at, text, _PLAIN if versions and not text else _KNOWN)
            for at, label in enumerate(labels, 3):
                book.write(sheet, number, at, "", _PLAIN if label in row.labels else _ABSENT)
        if 0 < len(",".join(versions)) < 255:
            sheet.data_validation(1, 2, 20_000, 2, {"validate": "list", "source": list(versions)})
