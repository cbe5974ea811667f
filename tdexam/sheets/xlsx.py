"""The cells of an .xlsx workbook.

Grading reads one workbook for each student, and neither library suits that. openpyxl takes
several times as long and needs a second pass to see a formula with no stored result; calamine
drops the format that keeps an id's zeros, and aborts the process on one far cell.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from tdexam.sheets.archive import elements
from tdexam.sheets.cells import BLANK, Cell, Kind, Located, number_cell, text_cell

# Built-in formats have a number and no code (ECMA-376 part 1, section 18.8.30).
_DATE_FORMATS = (*range(14, 23), *range(27, 37), *range(45, 48), *range(50, 59), *range(71, 82))
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


class _Shared(NamedTuple):
    strings: list[Cell]
    formats: list[str]
    from_1904: bool


def xlsx_sheets(archive: ZipFile) -> Iterator[tuple[str, Iterator[Located]]]:
    book = next(part for kind, part in _links(archive, "").values() if kind == "officeDocument")
    links = _links(archive, book)
    parts = dict(links.values())
    sheets, from_1904 = [], False
    for element in elements(archive, book, "sheet", "workbookPr"):
        if element.tag == "sheet":
            link = next(value for key, value in element.items() if key.endswith("}id"))
            sheets.append((element.attrib["name"], *links.get(link, ("", ""))))
        from_1904 |= element.get("date1904") in ("1", "true")
    present = {kind: part for kind, part in parts.items() if part in archive.NameToInfo}
    strings = (
        elements(archive, present["sharedStrings"], "si") if "sharedStrings" in present else ()
    )
    formats = _formats(archive, present["styles"]) if "styles" in present else []
    shared = _Shared([_string(string) for string in strings], formats, from_1904)
    for name, kind, part in sheets:
        if kind == "worksheet":
            yield name, _cells(archive, part, shared)


def _links(archive: ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """The kind and path of each part that this one refers to."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    return {
        link.attrib["Id"]: (
            posixpath.basename(link.attrib["Type"]),
            posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/"),
        )
        for link in elements(archive, listing, "Relationship")
    }


def _formats(archive: ZipFile, part: str) -> list[str]:
    """The number format of each cell style."""
    codes = {str(number): "yyyy-mm-dd" for number in _DATE_FORMATS}
    styles: list[str] = []
    for table in elements(archive, part, "numFmts", "cellXfs"):
        if table.tag == "numFmts":
            codes |= {entry.attrib["numFmtId"]: entry.get("formatCode", "") for entry in table}
        else:
            styles = [style.get("numFmtId", "0") for style in table]
    return [codes.get(style, "") for style in styles]


def _cells(archive: ZipFile, part: str, shared: _Shared) -> Iterator[Located]:
    number = 0
    for row in elements(archive, part, "row"):
        # Rows and cells may leave out their position, and then follow the one before.
        number = int(row.get("r", number + 1))
        column = -1
        for element in row:
            address = element.get("r")
            column = _column(address.rstrip("0123456789")) if address else column + 1
            if len(element) and (cell := _cell(element, shared)).text:
                yield number - 1, column, cell


@lru_cache(maxsize=256)
def _column(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(letters)
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters))) - 1


def _cell(element: Element, shared: _Shared) -> Cell:
    kind, value = element.get("t", "n"), element.findtext("v")
    if (inline := element.find("is")) is not None:
        return _string(inline)
    if not value:
        formula = element.findtext("f")
        stored_as_empty = kind == "str" and value is not None
        return BLANK if formula is None or stored_as_empty else Cell(f"={formula}", Kind.UNSTORED)
    match kind:
        case "s":
            return shared.strings[int(value)]
        case "n":
            style = int(element.get("s", 0))
            number_format = shared.formats[style] if style < len(shared.formats) else ""
            return number_cell(float(value), number_format, shared.from_1904)
        case "b":
            return Cell("TRUE" if value in ("1", "true") else "FALSE")
        case "d":
            return Cell(value.removesuffix("T00:00:00"), Kind.DATE)
        case "e":
            return Cell(value, Kind.ERROR)
    return _unescaped(value)


def _string(element: Element) -> Cell:
    """Plain text or styled runs, without the phonetic guides that Japanese Excel adds."""
    runs = [element, *element.findall("r")]
    return _unescaped("".join(run.findtext("t", "") for run in runs))


def _unescaped(text: str) -> Cell:
    return text_cell(_ESCAPE.sub(lambda found: chr(int(found[1], 16)), text))
