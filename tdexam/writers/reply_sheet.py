"""The blank sheet into which the replies of an exam on paper are typed."""

import csv
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from tdexam import limits
from tdexam.report import ReplyRow
from tdexam.writers.gradebook.grades import inert
from tdexam.writers.workbooks.book import RULE, open_book
from tdexam.writers.workbooks.entry import (
    FRACTIONS,
    NUMERIC,
    TEXTS,
    TYPED,
    add_decoys,
    show_decimals,
    unmatched,
)
from tdexam.writers.workbooks.tables import Column, write_table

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
        columns = [
            Column(*each, TEXTS, True) for each in zip(header, (110, 190, 105), strict=False)
        ]
        columns += [Column(unmatched(label), 80, FRACTIONS, True) for label in labels]
        cells = (
            [(text, _PLAIN if versions and not text else _KNOWN) for text in row[:3]]
            + [("", _REPLY if label in row.labels else _ABSENT) for label in labels]
            for row in rows
        )
        write_table(book, sheet, columns, cells)
        show_decimals(book, sheet, [(1, 3, limits.SHEET_ROWS, len(header) - 1)])
        worded = {at: words[label] for at, label in enumerate(labels, 3) if label in words}
        add_decoys(sheet, len(rows) + 1, len(header), worded)
        if 0 < len(",".join(versions)) < 255:
            sheet.data_validation(1, 2, 20_000, 2, {"validate": "list", "source": list(versions)})
