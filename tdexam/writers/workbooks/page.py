"""A sheet filled from the top down like a page: rows of cells, paragraphs, tables and pictures."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from io import BytesIO
from itertools import accumulate, groupby, product
from math import ceil
from typing import NamedTuple

from xlsxwriter.utility import xl_rowcol_to_cell

from tdexam.notation.text import END, Span, Text, plain
from tdexam.paper import Block, Figure, Table
from tdexam.writers import Output
from tdexam.writers.workbooks import book as books
from tdexam.writers.workbooks.book import BOXED, HEADER, TALLEST_ROW, TEXT, Area, Book, Style
from tdexam.writers.workbooks.entry import NUMERIC, show_decimals, unmatched

# Widths are in pixels, and heights in points.
_LABEL, _BODY, _ANSWER, _MARKS = 40, 480, 116, 44
_FEWEST_COLUMNS, _MOST_COLUMNS, _NARROWEST = 6, 13, 42
# Past this many, neighbouring boxes share a column.
_MOST_BOXES = 500
_LINE, _GAP, _SQUARE = 20, 6, 30
# Inside the margins, in points, with a little to spare.
_PRINTED = {"A4": (516, 730), "Letter": (533, 680)}
# A figure's lettering is a little larger than a cell's.
_PICTURE_SCALE = 0.9
_ROWS_UNDER_A_HEADER = 30
_PARAGRAPH_CHARACTERS = 1_500
_SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=[。\n])")

_HIDDEN = Style({"hidden": True})
_WALL = BOXED.but(bg_color="#343B45")
_AXIS = books.NOTE.but(align="center", bold=True)
_BODIES = {
    "data": BOXED,
    "grid": BOXED.but(border_color=books.GREY),
    "fill": BOXED.but(italic=True, font_color=books.GREY),
    "working": BOXED.but(align="left", indent=1),
}


class Formula(NamedTuple):
    """A formula, its `value` for viewers that do not calculate, and text to make `room` for."""

    text: str
    value: str | float
    room: str = ""


Content = Text | str | float | Formula
# The first and last column, and what they hold.
Placed = tuple[int, int, Content, Style]


class Page:
    """A sheet whose columns are the labels, the `body`, `answer`, `marks` and any `margin`.

    The body has as many columns as the widest table needs, and text is merged across them.
    With `boxes` to type in, `answer` is the first of several columns that look like one: all but
    the last are a pixel wide. A cell that ends at `answer` takes them all.
    """

    def __init__(
        self,
        book: Book,
        output: Output,
        name: str,
        blocks: Iterable[Block],
        margin: int = 0,
        boxes: int = 0,
    ) -> None:
        self.output, self.labels = output, output.templates.labels
        self.words = output.templates.words("workbooks")
        tables = [block for block in blocks if isinstance(block, Table)]
        widest = max((len(table.header) for table in tables), default=0)
        self.body = min(max(_FEWEST_COLUMNS, widest), _MOST_COLUMNS)
        thin = boxes and min(boxes, _MOST_BOXES) + 1
        self.answer, self.marks = self.body + 1, self.body + 2 + thin
        # Rightwards, since LibreOffice's Enter looks for the next unlocked cell column by column.
        self._box_columns = (self.answer + 2 + at * (thin - 1) // boxes for at in range(boxes))
        self._numeric: list[Area] = []
        self._has_boxes = bool(boxes)
        self.book, self.sheet = book, book.add_sheet(name)
        self._column = max(_NARROWEST, _BODY // self.body, *map(_square_width, tables))
        widths = [_LABEL, *[self._column] * self.body, *[1] * thin, _ANSWER, _MARKS]
        widths += [margin] * bool(margin)
        self._edges = [0, *accumulate(widths)]
        self.last = len(widths) - 1
        self._heights: list[float] = []
        self._kept: list[tuple[int, int]] = []
        self._formulas: dict[tuple[int, int], tuple[Formula, Style]] = {}
        self._hidden = 0
        column = 0
        for pixels, alike in groupby(widths):
            first, column = column, column + len(list(alike))
            self.sheet.set_column_pixels(first, column - 1, pixels)
        self.sheet.set_default_row(_LINE)
        self.sheet.hide_gridlines(2)
        if boxes:
            self.sheet.hide_row_col_headers()  # Those of the thin columns make a black bar.

    @property
    def row(self) -> int:
        """The next row to be filled."""
        return len(self._heights)

    def span(self, pixels: int) -> int:
        """How many body columns make this width."""
        return ceil(pixels / self._column)

    def box(self, style: Style, last: int = 0) -> Placed:
        """A cell to type in. It starts in a column of its own, where AutoComplete finds nothing."""
        return next(self._box_columns), last or self.answer, "", style

    def fits(self, cell: Placed) -> bool:
        """Whether the cell's text takes one line."""
        first, last, content, style = cell
        text = content.room if isinstance(content, Formula) else content
        return _fitted(text, self._edges[last + 1] - self._edges[first], style)[2] <= _LINE

    def add(self, *cells: Placed, least: float = _LINE, padding: int = 0) -> int:
        """Fill the next row, tall enough for its text, and return its number."""
        row, tall, edges = len(self._heights), least - padding, self._edges
        merged = []
        for first, last, content, style in cells:
            if last == self.answer:
                last = self.marks - 1
            if style is NUMERIC:
                self._numeric.append((row, first, row, last))
            text = content.room if type(content) is Formula else content
            string, flowing, needed = _fitted(text, edges[last + 1] - edges[first], style)
            if needed > tall:
                tall = needed
            if string and text is content:
                content = string
            if flowing and last > first:
                start = last if style.properties.get("align") == "right" else first
                self.put(row, start, content, flowing)
            elif last > first or needed > TALLEST_ROW:
                merged.append((first, last, content, style))
            else:
                self.put(row, first, content, style)
        rows = ceil((tall + padding) / TALLEST_ROW)
        for _ in range(rows):
            self.gap((tall + padding) / rows)
        for first, last, content, style in merged:
            # merge_range() visits every cell of the range four times, which slows a paper down.
            self.sheet.merge.append([row, first, row + rows - 1, last])
            # Only a border needs the style in every cell of the range.
            if "border" in style.properties:
                around = self.book.format(style)
                for at in product(range(row, row + rows), range(first, last + 1)):
                    self.sheet.write_blank(*at, None, around)
            self.put(row, first, content, style)
        return row

    def put(self, row: int, column: int, content: Content, style: Style = TEXT) -> None:
        if content and isinstance(content, str):
            if not self._has_boxes and column and content[0].isdigit():
                content = unmatched(content)  # A solution's inputs share its columns.
            self.sheet.write_string(row, column, content, self.book.format(style))
        elif isinstance(content, Formula):
            self._formulas[row, column] = content, style
        else:
            self.book.write(self.sheet, row, column, content, style)

    def gap(self, points: float = _GAP) -> None:
        if points != _LINE:
            self.sheet.set_row(len(self._heights), points)
        self._heights.append(points)

    def keep_together(self, first: int, rows: int = 0) -> None:
        """Print the rows from `first` to here, or this many, on one page if they fit on one."""
        self._kept.append((first, first + rows if rows else self.row))

    def hide(self, content: Content) -> str:
        """Put a value in the second of two hidden columns, and return its address."""
        self.put(self._hidden, self.last + 2, content, _HIDDEN)
        self._hidden += 1
        return address(self._hidden - 1, self.last + 2)

    def write_formulas(self, addresses: Sequence[str] | None = None) -> None:
        """Write the formulas, which have waited since `{3}` may stand for a cell further down."""
        for (row, column), ((text, value, _), style) in self._formulas.items():
            formula = text if addresses is None else text.format(*addresses)
            self.sheet.write_formula(row, column, formula, self.book.format(style), value)
        self._formulas.clear()

    def paragraph(self, text: Text, style: Style = TEXT) -> None:
        is_short = sum([len(span.text) for span in text]) <= _PARAGRAPH_CHARACTERS
        for piece in filter(None, [text] if is_short else _pieces(text)):
            self.add((1, self.marks, piece, style), padding=6)

    def table(self, table: Table) -> None:
        """A table too wide or too long for a page comes in pieces, each with its headings."""
        is_grid, body = table.kind == "grid", _body_style(table)
        top = _AXIS if is_grid else HEADER
        side = top if is_grid or table.kind == "fill" else BOXED
        # What leads in to a table is printed with it: that line, a gap and the headings.
        self.keep_together(self.row - 1, 3 + min(len(table.rows), _ROWS_UNDER_A_HEADER))
        for columns in self._across(table):
            for start in range(0, len(table.rows), _ROWS_UNDER_A_HEADER):
                self.gap()
                first = self.add(*[(a, b, table.header[i], top) for i, a, b in columns])
                for row in table.rows[start : start + _ROWS_UNDER_A_HEADER]:
                    cells = [
                        (a, b, row[i] or "", _WALL if row[i] is None else body if i else side)
                        for i, a, b in columns
                    ]
                    self.add(*cells, least=_SQUARE if is_grid else _LINE)
                self.keep_together(first)
        self.gap()

    def _across(self, table: Table) -> Iterator[list[tuple[int, int, int]]]:
        """For each piece of a table: each column's index, and its first and last sheet column."""
        if table.kind == "working":
            yield [(0, 1, 1), (1, 2, self.answer)]
            return
        spans = [
            min(self.span(_column_width(heading, cells)), self.body // 3)
            for heading, *cells in zip(table.header, *table.rows, strict=True)
        ]
        if table.kind == "grid":
            spans = [1] * len(spans)
        piece = [(0, 1, spans[0])]
        for index, span in enumerate(spans[1:], 1):
            if piece[-1][2] + span > self.body + (index == len(spans) - 1 and span > 1):
                yield piece
                piece = piece[:1]
            first = piece[-1][2] + 1
            piece.append((index, first, first + span - 1))
        yield piece

    def picture(self, figure: Figure) -> None:
        from xlsxwriter.image import Image

        from tdexam.figures.raster import png

        image = Image(BytesIO(png(figure)))
        room = self._edges[self.marks] - self._edges[1]
        scale = min(figure.width * _PICTURE_SCALE, room) / image.width
        options = {
            "x_scale": scale * image.x_dpi / 96,
            "y_scale": scale * image.y_dpi / 96,
            "y_offset": _GAP,
            "description": figure.alt,
        }
        first = self.row
        self.sheet.insert_image(first, 1, image, options)
        self.add(least=image.height * scale * 3 / 4 + 2 * _GAP)
        self.keep_together(first)

    def finish(self, footer: str) -> None:
        """Set the sheet up for printing, with this footer."""
        self.write_formulas()
        show_decimals(self.book, self.sheet, self._numeric)
        count = self.words("footer", page="{page}", pages="{pages}")
        books.set_printing(self.sheet, self.output.page, footer, count)
        across, down = _PRINTED[self.output.page]
        if self.last > self.marks:
            self.sheet.set_landscape()
            across, down = down + 30, across - 35
        if self._hidden:
            self.sheet.set_column(self.last + 1, self.last + 2, None, None, {"hidden": True})
            self.sheet.print_area(0, 0, self.row - 1, self.last)
        shrunk = max(1, self._edges[-1] * 3 / 4 / across)
        self.sheet.center_horizontally()
        self.sheet.set_h_pagebreaks(list(self._breaks(down * shrunk)))

    def _breaks(self, room: float) -> Iterator[int]:
        tops = [0, *accumulate(self._heights)]
        ends = tops[1:]
        for first, after in self._kept:
            end = tops[min(after, self.row)]
            if end - tops[first] <= room:
                ends[first] = max(ends[first], end)
        top = 0.0
        for row, end in enumerate(ends):
            if end - top > room:
                top = tops[row]
                yield row


@lru_cache(maxsize=2048)
def address(row: int, column: int) -> str:
    return str(xl_rowcol_to_cell(row, column))


@lru_cache(maxsize=2048)
def _fitted(text: Text | str | float, pixels: int, style: Style) -> tuple[str, Style | None, float]:
    """The text as a string unless it needs rich runs; a style for it to flow in; and its height.

    One line with no box around it needs no merging, since it can flow over its empty neighbours.
    """
    if isinstance(text, float):
        return "", None, 0
    string = text if isinstance(text, str) else plain(text)
    needed = books.height(string, pixels, style)
    properties = style.properties
    boxed = "bg_color" in properties or "border" in properties
    flows = needed <= _LINE and not boxed and properties.get("align") != "center"
    is_rich = not isinstance(text, str) and any(END in span.text for span in text)
    return "" if is_rich else string, style.but(text_wrap=False) if flows else None, needed


def _column_width(heading: Text | None, cells: Iterable[Text | None]) -> int:
    """The width of a column's cells on one line, and of its heading's longest word."""
    words = plain(heading or ()).split()
    widths = [books.width(word, HEADER) for word in words]
    return max([1, *widths, *(books.width(plain(cell)) for cell in cells if cell)])


def _body_style(table: Table) -> Style:
    is_large_grid = table.kind == "grid" and len(table.header) > _FEWEST_COLUMNS + 2
    return _BODIES[table.kind].but(font_size=8) if is_large_grid else _BODIES[table.kind]


def _square_width(table: Table) -> int:
    """The width that a grid's squares need. They are single cells, to keep the world's shape."""
    squares = (cell for row in table.rows for cell in row if cell and table.kind == "grid")
    words = {word for square in squares for word in plain(square).split()}
    widths = [books.width(word, _body_style(table)) for word in words]
    return min(max(widths, default=0), _BODY // _FEWEST_COLUMNS)


def _pieces(text: Text) -> Iterator[Text]:
    """A long paragraph as several, so that a printed page can end between them."""
    piece: list[Span] = []
    length = 0
    for span in text:
        is_whole = END in span.text or length + len(span.text) <= _PARAGRAPH_CHARACTERS // 2
        for index, sentence in enumerate(
            [span.text] if is_whole else _SENTENCE_END.split(span.text)
        ):
            if index and length + len(sentence) > _PARAGRAPH_CHARACTERS:
                yield tuple(piece)
                piece, length = [], 0
            piece.append(Span(sentence))
            length += len(sentence)
    yield tuple(piece)
