"""Reads back what the teacher typed in the gradebook.

A cell counts as typed where it differs from what that copy of the gradebook was written with.
So a copy that was left open, and saved over a newer one, undoes nothing.
"""

import hashlib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from tdexam.errors import Faults, Place, TdexamError
from tdexam.exam.record import IssuedPaper
from tdexam.grading.replies import readings
from tdexam.grading.store import NO, YES, Edit, Key, Store, use_key
from tdexam.notation.numbers import Fraction, exact
from tdexam.report import show_marks
from tdexam.sheets import BLANK, Cell, Kind, Sheet, column_letters, read_bytes
from tdexam.writers.gradebook.columns import DECISIONS, GRADEBOOK, IDENTITY, REVISION

_TITLES = {title: key for key, title in (IDENTITY | DECISIONS).items()}
_USES = {"": "", YES: YES, "y": YES, NO: NO, "n": NO}
_REVISION = re.compile(REVISION.format(r"([0-9]+)"))


def gradebooks_in(folder: Path) -> dict[Path, str]:
    """The digest of each gradebook, including any that was saved in another format."""
    paths = sorted(folder.glob(f"{GRADEBOOK}*"))
    return {
        path: hashlib.sha256(path.read_bytes()).hexdigest()[:24]
        for path in paths
        if path.suffix.lower() in (".xlsx", ".xls", ".ods") and path.is_file()
    }


def read_decisions(path: Path, store: Store, papers: Mapping[str, IssuedPaper]) -> None:
    """Add the gradebook's new decisions to the store. `papers` are by code."""
    try:
        sheets = read_bytes(str(path), path.read_bytes())
    except TdexamError as error:
        error.message += " Or move it away: what was typed before the last run is kept."
        raise
    marks: dict[tuple[str, str], Fraction] = {}
    for script in store.scripts.values():
        for question in papers[script.code]["questions"] if script.code in papers else ():
            for part in question["parts"]:
                marks[script.student, part["label"]] = Fraction(str(part["marks"]))
    faults, typed = Faults(), dict[Key, tuple[Edit, Place]]()
    for sheet in sheets:
        with faults.at():
            for edit, cell, place in _changed_cells(sheet, store):
                with faults.at(place):
                    edit = edit._replace(value=_checked(edit.key, cell, store, marks))
                    other, where = typed.setdefault(edit.key, (edit, place))
                    if other.value != edit.value:
                        message = f'{where.sheet}!{where.cell} says "{other.value}". Keep only one.'
                        raise TdexamError(message)
    edits = {key: edit for key, (edit, _) in typed.items()}
    for key, (edit, place) in typed.items():
        with faults.at(place):
            edits |= _rivals(key, edits, store) if key.field == "use" and edit.value == YES else {}
    faults.raise_any()
    now = store.decided()
    store.edits += [edit for key, edit in edits.items() if edit != now.get(key, Edit(key, ""))]


def _changed_cells(sheet: Sheet, store: Store) -> Iterator[tuple[Edit, Cell, Place]]:
    header, grid = sheet.header(_TITLES), sheet.grid()
    columns = {_TITLES[title]: at for at, title in header.known.items()}
    above = (cell.text for row in grid[: header.number] for cell in row)
    stamp = next(filter(None, map(_REVISION.search, above)), None)
    fields = [field for field in DECISIONS if field in columns]
    needed = {"number", "use"} if "use" in fields else {"student", "part", "reply", "override"}
    if missing := needed - columns.keys():
        if stamp and len(grid) > header.number:
            title = (IDENTITY | DECISIONS)[min(missing)]
            message = f'there is no column "{title}". Put it back, so that no decision is lost.'
            raise TdexamError(message, Place(sheet.file, sheet.name))
        return
    # Without its stamp there is no telling a cleared cell from one that was never filled.
    written = store.decided(int(stamp[1]) if stamp else 0)
    for number, row in enumerate(grid[header.number :], header.number + 1):
        cells = {key: row[at] if at < len(row) else BLANK for key, at in columns.items()}
        for field in fields:
            student, item = ("", "number") if field == "use" else (cells["student"].text, "part")
            key, cell = Key(student, cells[item].text, field), cells[field]
            before = written[key].value if key in written else ""
            if cell.text.strip() != before:
                address = f"{column_letters(columns[field])}{number}"
                place = Place(sheet.file, sheet.name, address, DECISIONS[field])
                yield Edit(key, "", cells.get("reply", BLANK).text), cell, place


def _checked(key: Key, cell: Cell, store: Store, marks: Mapping[tuple[str, str], Fraction]) -> str:
    text = cell.text.strip()
    if cell.kind not in (Kind.TEXT, Kind.NUMBER):
        raise TdexamError(f"the cell holds a {cell.kind.value} ({text[:40]}). Type it again.")
    if key.field == "use":
        if not key.item.isdecimal() or int(key.item) not in store.scripts:
            raise TdexamError("this row is about no file that was read. Clear the cell.")
        if text.casefold() not in _USES:
            raise TdexamError(f'"{text[:40]}" is not understood. Type {YES} or {NO}, or clear it.')
        return _USES[text.casefold()]
    if (key.student, key.item) not in marks:
        raise TdexamError(
            f'student "{key.student}" has no reply to a part "{key.item}". '
            "Clear the cell, and type only in a row that shows a part."
        )
    if key.field != "override" or not text:
        return text
    most, found = marks[key.student, key.item], readings(text.replace("%", "?"))
    if not found or not 0 <= found[0] <= most:
        message = f'"{text[:40]}" is not a mark. Type a number from 0 to {show_marks(most)}.'
        raise TdexamError(message)
    return show_marks(found[0]) if "/" in exact(found[0]) else exact(found[0])


def _rivals(key: Key, edits: Mapping[Key, Edit], store: Store) -> dict[Key, Edit]:
    """Choosing a script sets aside the student's others, but not one that arrives later."""
    chosen = store.scripts[int(key.item)]
    if not chosen.code:
        raise TdexamError(f"this file cannot be marked. Type {NO} to set it aside, or clear it.")
    others = [use_key(n) for n, each in store.current().items() if each.student == chosen.student]
    others = [other for other in others if other != key]
    if any(other in edits and edits[other].value == YES for other in others):
        raise TdexamError(f"two of {chosen.student}'s files say {YES}. Keep only one.")
    return {other: Edit(other, NO) for other in others}
