"""One sheet, and where its header is."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from tdexam import limits
from tdexam.errors import Place
from tdexam.sheets import delimited
from tdexam.sheets.cells import BLANK, Cell, Grid

# Marks a hidden row of one of our own workbooks, which is there only to hold AutoComplete off.
DECOY_ROW = "(ignore this row)"
_DECOY = Cell(DECOY_ROW)


class Header(NamedTuple):
    """A header's row number, and by column index its titles and the known columns among them."""

    number: int
    titles: dict[int, str]
    known: dict[int, str]


@dataclass(frozen=True)
class Sheet:
    file: str
    name: str
    content: Grid | str = field(repr=False)
    """A workbook's cells, or a CSV file's text: how that splits depends on the header sought."""

    def grid(self, columns: Iterable[str] = ()) -> Grid:
        """The cells. A CSV file is split at the delimiter that reveals most of these columns."""
        grid = self.content
        if isinstance(grid, str):
            grid = delimited.all_rows(grid, self._split(columns, {})[0], self.file)
        return [[] if _DECOY in row else row for row in grid]

    def header(self, columns: Iterable[str], aliases: Mapping[str, str] = {}) -> Header:
        """The row near the top that names most of these columns. An empty sheet has no titles."""
        return self._split(columns, aliases)[1]

    def body(self, grid: Grid, header: Header) -> Iterator[tuple[int, list[Cell], bool]]:
        """Each filled row under the header: its number, its cells, and whether it spills over.

        A row of a CSV file spills when a delimiter in one of its cells was not quoted.
        """
        titles, below = grid[header.number - 1], enumerate(grid[header.number :], header.number + 1)
        # Lists that were pasted one under another repeat their header.
        rows = [(number, cells) for number, cells in below if cells and cells != titles]
        # Some programs end every row but the header with a delimiter.
        width = max(len(titles), min((len(cells) for _, cells in rows), default=0))
        for number, cells in rows:
            spills = len(cells) > width or any(cell.text for cell in cells[len(titles) :])
            padded = cells + [BLANK] * (len(titles) - len(cells))
            yield number, padded, spills and isinstance(self.content, str)

    def _split(self, columns: Iterable[str], aliases: Mapping[str, str]) -> tuple[str, Header]:
        spellings = {**aliases, **{column: column for column in columns}}
        known = {header_key(spelling): column for spelling, column in spellings.items()}
        if not isinstance(self.content, str):
            return "", _find_header(self.content, known)
        splits = [
            (delimiter, _find_header(delimited.opening_rows(self.content, delimiter), known))
            for delimiter in delimited.delimiters(self.content)
        ]
        return max(splits, key=lambda split: (_matches(split[1]), len(split[1].titles)))


@lru_cache(maxsize=2048)
def header_key(title: str) -> str:
    """A title without what people vary: letter case, spaces, underscores, hyphens, a colon."""
    return re.sub(r"[\s_\-‐-―]", "", title.casefold()).rstrip(":*")


def place_in(file: str, sheet: str, cell: str = "", column: str = "", line: int = 0) -> Place:
    """A place that names the sheet only where the file's name does not."""
    return Place(
        file, "" if file.lower().endswith(delimited.SUFFIXES) else sheet, cell, column, line
    )


def _matches(header: Header) -> int:
    return len(set(header.known.values()))


def _find_header(grid: Grid, known: Mapping[str, str]) -> Header:
    candidates = []
    for number, cells in enumerate(grid[: limits.TITLE_ROWS + 1], 1):
        titles = {index: cell.text.strip() for index, cell in enumerate(cells) if cell.text}
        keys = {index: header_key(title) for index, title in titles.items()}
        named = {index: known[key] for index, key in keys.items() if key in known}
        candidates.append(Header(number, titles, named))
    # Where no row names a column, the first with several cells is likelier than a title.
    best = max(
        candidates,
        key=lambda header: (_matches(header), min(len(header.titles), 1 if header.known else 2)),
        default=Header(1, {}, {}),
    )
    return best._replace(titles=_distinct(best.titles))


def _distinct(titles: dict[int, str]) -> dict[int, str]:
    """Titles that can be keys: a repeated one is followed by its column's number."""
    seen: dict[str, int] = {}
    for index, title in titles.items():
        while title in seen:
            title = f"{title} ({index + 1})"
        seen[title] = index
    return {index: title for title, index in seen.items()}
