"""Who sits an exam: a roster file, or so many numbered or lettered papers."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import count as count_from
from pathlib import Path

from tdexam import limits
from tdexam.errors import Faults, Place, TdexamError
from tdexam.sheets import Header, Row, Sheet, column_letters, one_line, read_rows, read_sheets

# Moodle leaves "ID number" blank for some students or all, so each takes the first that they have.
_MOODLE_IDS = ("id number", "username", "email address")
# In order of preference. Canvas has "ID", and Moodle's grading worksheet has "Identifier".
_IDS = ("id", "student id", "student number", *_MOODLE_IDS, "sis user id", "identifier")
_FULL_NAMES = ("name", "full name", "student name", "student")
_COLUMNS = (*_IDS, *_FULL_NAMES, "first name", "last name", "sis login id")
_ALIASES = {
    "given name": "first name",
    "forename": "first name",
    "surname": "last name",
    "family name": "last name",
}

_SHORTENED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    columns: dict[str, str] = field(default_factory=dict, hash=False)
    """The roster's own columns, under their own titles and in their order."""


def read_roster(path: Path, *, encoding: str | None = None) -> list[Student]:
    """The students of a roster, or of a Moodle or Canvas export. Faults are raised together."""
    sheet, header = _class_list(read_sheets(path, encoding=encoding), path)
    present = set(header.known.values())
    id_column = next((column for column in _IDS if column in present), "id")
    faults = Faults()
    rows = read_rows(
        sheet,
        [column for column in _COLUMNS if column in {*present, "id", "name"}],
        required=[id_column],
        aliases=_ALIASES,
        # Only a misspelt "name" could pass unnoticed; the other titles are written by programs.
        near_misses=not present & {*_FULL_NAMES, *_ALIASES.values()},
        extra_only=True,
        faults=faults,
    )
    rows = [row for row in rows if not _is_canvas_extra(row)]
    if not faults.errors:
        _check_count(len(rows), Place(sheet.file))
    students, first_rows = [], dict[str, int]()
    for row in rows:
        choices = _MOODLE_IDS if id_column in _MOODLE_IDS else (id_column,)
        column = next((choice for choice in choices if row.get(choice)), id_column)
        student = Student(one_line(row.get(column)), _name(row), _own_columns(row, header))
        if fault := _id_fault(student.id, first_rows):
            faults.add(fault, row.place(column))
        first_rows.setdefault(student.id, row.number)
        students.append(student)
    faults.raise_any()
    return students


def numbered(count: int) -> list[Student]:
    """001, 002, ... Ids do not depend on the count, so neither do the papers."""
    _check_count(count)
    return [Student(f"{number:03}") for number in range(1, count + 1)]


def lettered(count: int) -> list[Student]:
    """A, B, ... Z, AA."""
    _check_count(count)
    return [Student(column_letters(index)) for index in range(count)]


def lookalikes(ids: Collection[str], known: Iterable[str]) -> dict[str, list[str]]:
    """For each new id, the known ones that it could be but for leading zeros and letter case.

    Spreadsheets change both. A known id that `ids` holds as it stands is nobody else's.
    """
    listed, known = set(ids), set(known)
    free: dict[str, list[str]] = {}
    for id in sorted(known - listed):
        free.setdefault(loose_id(id), []).append(id)
    return {id: free[loose_id(id)] for id in ids if id not in known and loose_id(id) in free}


def loose_id(id: str) -> str:
    return id.lstrip("0").casefold()


def file_stems(ids: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """A file stem for each id that is safe on any disk, and unlike the others and `taken`."""
    wanted = {id: _safe_stem(id) for id in ids}
    # all.pdf holds the whole class's papers.
    used = {_as_on_disk(stem) for stem in ("all", *taken)}
    suffixes = {_as_on_disk(stem): count_from(2) for stem in wanted.values()}
    stems = {}
    # An ordinary id has first claim to its own name, before any repaired or numbered stem.
    for id, stem in wanted.items():
        if stem == id and _as_on_disk(stem) not in used:
            stems[id] = stem
            used.add(_as_on_disk(stem))
    for id, stem in wanted.items():
        if id not in stems:
            free = stem
            while _as_on_disk(free) in used:
                free = f"{stem}-{next(suffixes[_as_on_disk(stem)])}"
            stems[id] = free
            used.add(_as_on_disk(free))
    return {id: stems[id] for id in wanted}


def _class_list(sheets: list[Sheet], path: Path) -> tuple[Sheet, Header]:
    """The sheet with ids. Several are refused, since taking one would leave students out."""
    headed = [(sheet, sheet.header(_COLUMNS, _ALIASES)) for sheet in sheets]
    with_ids = [pair for pair in headed if set(pair[1].known.values()) & set(_IDS)]
    if len(with_ids) > 1:
        names = ", ".join(f'"{sheet.name}"' for sheet, _ in with_ids)
        raise TdexamError(
            f"the sheets {names} each have a column of ids. Save the class alone in a file.",
            Place(path.name),
        )
    filled = with_ids or [pair for pair in headed if pair[1].titles]
    if not filled:
        _check_count(0, Place(path.name))
    return filled[0]


def _check_count(count: int, roster: Place | None = None) -> None:
    if count > limits.STUDENTS:
        raise TdexamError(
            f"{count:,} students are more than the limit of {limits.STUDENTS:,}. Split the class.",
            roster,
        )
    if count < 1 and roster:
        raise TdexamError('there are no students. List one on each row, under "id".', roster)
    if count < 1:
        raise TdexamError("an exam needs at least one paper. Ask for 1 or more.")


def _is_canvas_extra(row: Row) -> bool:
    """Whether it is Canvas's row about the assignments, or its made-up test student."""
    if "student" not in row.cells or "id" not in row.cells:
        return False
    name = row.get("student").casefold()
    if not row.get("id"):
        return name in ("", "points possible")
    made_up = name in ("student, test", "test student")
    return made_up and "sis login id" in row.cells and not row.get("sis user id")


def _id_fault(id: str, first_rows: dict[str, int]) -> str:
    if not id:
        return "the id is blank. Give the student an id, or delete the row."
    if not any(letter.isalnum() for letter in id):
        return f'the id "{id[:40]}" has no letter or digit. Mend it, or delete the row.'
    if _SHORTENED_NUMBER.fullmatch(id):
        return (
            f'a spreadsheet has shortened this id to "{id}" and lost its last digits. '
            "Export the roster again, and use it without saving it from a spreadsheet."
        )
    if id in first_rows:
        return f'the id "{id}" is also in row {first_rows[id]}. Give each student their own id.'
    return ""


def _name(row: Row) -> str:
    full = next((row.get(column) for column in _FULL_NAMES if row.get(column)), "")
    first, last = row.get("first name"), row.get("last name")
    # Beside just one of the two, "name" is the other half.
    if ("first name" in row.cells) != ("last name" in row.cells) and (first or last) not in full:
        return one_line(f"{first or full} {last or full}")
    return one_line(full or f"{first} {last}")


def _own_columns(row: Row, header: Header) -> dict[str, str]:
    return {
        title: row.get(header.known[index]) if index in header.known else row.extra[title]
        for index, title in header.titles.items()
    }


def _safe_stem(id: str) -> str:
    kept = "".join(
        letter if unicodedata.category(letter)[0] in "LMN" or letter in " ._-@+" else "_"
        for letter in unicodedata.normalize("NFC", id)
    )
    # A leading dot hides a file, a leading hyphen reads as an option, and Windows drops a last dot.
    cut = kept.lstrip(" .-").encode()[: limits.FILE_STEM_BYTES].decode(errors="ignore")
    stem = cut.rstrip(" .") or "_"
    return f"_{stem}" if _DEVICE.match(stem) or stem.startswith("__MACOSX") else stem


def _as_on_disk(stem: str) -> str:
    """What is left of a name on a disk that ignores letter case and how accents are composed."""
    return unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", stem).upper().casefold())
