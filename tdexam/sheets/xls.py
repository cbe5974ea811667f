"""The cells of an Excel 97-2003 workbook."""

from collections.abc import Iterator
from io import StringIO
from typing import Any

import xlrd  # type: ignore[import-untyped]

from tdexam.sheets.cells import Cell, CellKind, Located, number_cell, text_cell


def xls_sheets(data: bytes) -> Iterator[tuple[str, Iterator[Located]]]:
    book = xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        ragged_rows=True,
        on_demand=True,
        logfile=StringIO(),
    )
    for index, name in enumerate(book.sheet_names()):
        yield name, _cells(book, book.sheet_by_index(index))
        book.unload_sheet(index)


def _cells(book: Any, sheet: Any) -> Iterator[Located]:
    for row in range(sheet.nrows):
        for column, kind in enumerate(sheet.row_types(row)):
            filled = kind not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK)
            if filled and (cell := _cell(book, sheet.cell(row, column))).text:
                yield row, column, cell


def _cell(book: Any, cell: Any) -> Cell:
    match cell.ctype:
        case xlrd.XL_CELL_TEXT:
            return text_cell(cell.value)
        case xlrd.XL_CELL_BOOLEAN:
            return Cell("TRUE" if cell.value else "FALSE")
        case xlrd.XL_CELL_ERROR:
            return Cell(xlrd.error_text_from_code.get(cell.value, "#N/A"), CellKind.ERROR)
        case xlrd.XL_CELL_DATE:
            return number_cell(cell.value, "yyyy-mm-dd", bool(book.datemode))
    number_format = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
    return number_cell(float(cell.value), number_format or "")
