"""Keeps what is typed in a cell from being changed by the spreadsheet.

A file cannot turn AutoComplete off. It finishes an entry from the other text in the column: all of
it in LibreOffice, and the adjoining cells in Excel. So a paper gives each box a column of its own
(`Page.box`), and a table relies on `unmatched` and `add_decoys`.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import permutations, zip_longest

from xlsxwriter.utility import xl_range

from tdexam.sheets import DECOY_ROW
from tdexam.writers.workbooks.book import EDITABLE, Area, Book, Style, Worksheet

# Text keeps 0042 and 1/2 as they are, but does not calculate a formula.
TYPED = EDITABLE.but(num_format="@")
# Only a fraction's format takes 3/8 for a number, and not a date. Its five places are for a viewer
# that ignores `show_decimals`: it shows 0.37 as 37/100, and not as 3/8.
NUMERIC = EDITABLE.but(num_format="# ?/?????", text_wrap=False, shrink=True)
# The same for whole columns, which have no colour.
TEXTS, FRACTIONS = (Style({"num_format": s.properties["num_format"]}) for s in (TYPED, NUMERIC))

_MOST_PAIRED = 12


def show_decimals(book: Book, sheet: Worksheet, areas: Sequence[Area]) -> None:
    """Show the numbers in NUMERIC cells as decimals."""
    if areas:
        shown = book.workbook.add_format({"num_format": "0.0#########"})
        ranges = " ".join(xl_range(*area) for area in areas)
        rule = {"type": "formula", "criteria": "=1=1", "format": shown, "multi_range": ranges}
        sheet.conditional_format(*areas[0], rule)


def unmatched(text: str) -> str:
    """The text behind a space, so that no entry is the start of it. Readers drop the space."""
    return text and f" {text}"


def add_decoys(
    sheet: Worksheet, first: int, width: int, words: Mapping[int, Collection[str]]
) -> None:
    """Add hidden rows under a table, so that the words of each column stay as they are typed.

    An entry that is itself in the column is not finished: "up" does not become "up, left".
    The rows' other cells are empty, so sorting the table leaves them last.
    """
    for row, decoys in enumerate(zip_longest(*map(_decoys, words.values())), first):
        sheet.set_row(row, None, None, {"hidden": True})
        sheet.write_string(row, width, DECOY_ROW)
        for column, decoy in zip(words, decoys, strict=True):
            if decoy:
                sheet.write_string(row, column, decoy)


def _decoys(words: Collection[str]) -> Iterable[str]:
    # Without its beginnings, the decoy "down" would itself finish the option D.
    starts = {word[:end].rstrip() for word in words for end in range(1, len(word) + 1)}
    pairs = permutations(words, 2) if len(words) <= _MOST_PAIRED else ()
    return sorted(starts.union(map(", ".join, pairs)))
