"""A submission: one student's raw replies, from a returned workbook or a row of a reply sheet."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from tdexam import limits
from tdexam.errors import TdexamError
from tdexam.exam.roster import loose_id
from tdexam.grading.answer_cells import mark_completed, read_replies
from tdexam.grading.returns import Opener, ReturnedFile
from tdexam.sheets import BLANK, Cell, CellKind, Grid, Header, Sheet, header_key, read_bytes
from tdexam.templates import Templates

# A process that only reads files starts sooner without the engine.
if TYPE_CHECKING:
    from tdexam.exam.record import IssuedPaper, IssuedPart, Record

_CODE = re.compile("[A-Z]{4}-[A-Z]{4}")
_LABEL = re.compile("[0-9]{1,3}[a-z]{1,2}")
_FIELDS = ("student", "name", "version", "code")
_ALIASES = {"student id": "student", "id": "student", "paper code": "code"}
_FOREIGN = (
    "this is neither a paper, which has a paper code, nor a reply sheet, which has a column "
    '"student" and a column for each part.'
)
_EMPTY = (
    "every yellow cell is empty. Look in the file for replies typed elsewhere, or ask whether "
    "another copy was meant."
)


class Submission(NamedTuple):
    """With no `code` it cannot be marked, and `fault` says why; with both, it awaits the teacher.

    `source` stands for the file's whole path. A label that `replies` lacks was not in the file.
    """

    source: str
    file: str
    student: str = ""
    name: str = ""
    code: str = ""
    replies: Mapping[str, Cell] = {}
    from_sheet: bool = False
    fault: str = ""
    note: str = ""


class Issued(NamedTuple):
    """What it takes to recognise a paper."""

    student: str
    parts: Mapping[str, "IssuedPart"]
    replaced: bool


def _parts_of(paper: "IssuedPaper") -> dict[str, "IssuedPart"]:
    return {part["label"]: part for question in paper["questions"] for part in question["parts"]}


def labels_of(paper: "IssuedPaper") -> tuple[str, ...]:
    return tuple(_parts_of(paper))


def issued_by_code(record: "Record") -> dict[str, Issued]:
    return {
        paper["code"]: Issued(paper["student"], _parts_of(paper), replaced)
        for replaced, papers in ((True, record["replaced"]), (False, record["papers"]))
        for paper in papers
    }


class SubmissionReader:
    """Turns each returned file into submissions. `students` are the ids that are known."""

    def __init__(
        self, record: "Record", students: Iterable[str], encoding: str | None = None
    ) -> None:
        self._papers, self._versions = issued_by_code(record), record["versions"]
        self._students, self._encoding = set(students), encoding
        self._current = {p.student: code for code, p in self._papers.items() if not p.replaced}
        self._redrawn = {paper.student for paper in self._papers.values() if paper.replaced}
        self._labels = sorted({label for paper in self._papers.values() for label in paper.parts})
        words = Templates(record["templates"]).words("labels")
        self._titles = {key: header_key(words(key)) for key in (*_FIELDS, "answer")}
        self._working = Templates(record["templates"]).words("workbooks")("sheets.working")
        self._aliases = {words(key): key for key in _FIELDS} | _ALIASES
        self._padded: dict[str, list[str]] = {}
        for student in self._students:
            self._padded.setdefault(loose_id(student), []).append(student)
        self.opener = Opener()

    def prepare(self) -> Callable[[ReturnedFile], list[Submission]]:
        return self.read

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"opener": Opener()}

    def read(self, found: ReturnedFile) -> list[Submission]:
        def submission(name: str) -> Submission:
            path = found.source + name.removeprefix(found.name)
            return Submission(hashlib.sha256(path.encode(errors="replace")).hexdigest()[:16], name)

        try:
            files = self.opener.files(found)
        except TdexamError as error:
            return [submission(found.name)._replace(fault=error.message)]
        submissions = []
        for name, read in files:
            try:
                submissions += self._submissions(
                    submission(name), read_bytes(name, read(), encoding=self._encoding)
                )
            except TdexamError as error:
                cell = f"{error.place.cell}: " if error.place and error.place.cell else ""
                submissions.append(submission(name)._replace(fault=cell + error.message))
        return submissions

    def _submissions(self, blank: Submission, sheets: Sequence[Sheet]) -> list[Submission]:
        if papers := self._papers_in(blank, sheets):
            return papers
        submissions, recognised = list[Submission](), False
        for sheet in sheets:
            header = sheet.header([*_FIELDS, *self._labels], self._aliases)
            columns = set(header.known.values())
            if "student" in columns and columns - set(_FIELDS):
                recognised = True
                submissions += self._rows(blank._replace(from_sheet=True), sheet, header)
        if not submissions:
            raise TdexamError("this reply sheet has no replies in it." if recognised else _FOREIGN)
        return submissions

    def _papers_in(self, blank: Submission, sheets: Sequence[Sheet]) -> list[Submission]:
        """A paper's other sheets are the student's working, whatever they look like."""
        grids = [sheet.grid() for sheet in sheets]
        found = {at: self._fields(grid) for at, grid in enumerate(grids)}
        found = {at: f for at, f in found.items() if _CODE.fullmatch(f.get("code", "").upper())}
        found = {at: f for at, f in found.items() if sheets[at].name != self._working} or found
        others = [grid for at, grid in enumerate(grids) if at not in found]
        submissions = [
            self._paper(blank, grids[at], others, fields) for at, fields in found.items()
        ]
        # A student who worked on a copy of the sheet leaves the first one empty.
        return [
            submission for submission in submissions if not _is_empty(submission)
        ] or submissions[:1]

    def _fields(self, grid: Grid) -> dict[str, str]:
        """What stands to the right of each label at the top of a paper."""
        keys, fields = {self._titles[key]: key for key in _FIELDS}, dict[str, str]()
        for row in grid[: limits.TITLE_ROWS]:
            filled = [cell.text for cell in row if cell.text]
            if len(filled) > 1 and (key := keys.get(header_key(filled[0]))):
                fields.setdefault(key, _one_line(filled[1]))
        return fields

    def _student(self, typed: str) -> tuple[str, str]:
        """The id meant, and a note if that is not what was typed: spreadsheets drop zeros."""
        alike = self._padded.get(loose_id(typed), [])
        if typed in self._students or len(alike) != 1:
            return typed, ""
        return alike[0], "the id differs from the class list's in leading zeros or letter case."

    def _paper(
        self, submission: Submission, grid: Grid, others: Sequence[Grid], fields: Mapping[str, str]
    ) -> Submission:
        code, typed = fields["code"].upper(), fields.get("student", "")
        if code not in self._papers:
            whose = f" (student {typed})" if typed else ""
            return submission._replace(fault=f"paper {code}{whose} is from another exam.")
        paper, (student, note) = self._papers[code], self._student(typed)
        replies = read_replies(grid, others, paper.parts, self._titles["answer"])
        submission = submission._replace(
            code=code, replies={k: _kept(v) for k, v in replies.items()}
        )
        submission = submission._replace(fault=_EMPTY * _is_empty(submission))
        if not self._versions:
            swapped = student not in ("", paper.student)
            fault = f"the paper is {paper.student}'s, but its id has been changed to {typed}."
            return submission._replace(
                student=paper.student, fault=fault * swapped or submission.fault
            )
        if not student:
            whose = f" (the name is {fields['name']})" if "name" in fields else ""
            fault = f"no student id is typed in{whose}. Type it in, and grade the file again."
            return Submission(submission.source, submission.file, fault=fault)
        return submission._replace(student=student, name=fields.get("name", ""), note=note)

    def _rows(self, blank: Submission, sheet: Sheet, header: Header) -> Iterator[Submission]:
        grid = sheet.grid([*_FIELDS, *self._labels, *self._aliases])
        columns = self._columns(header)
        titles = grid[header.number - 1]
        body = [(n, row) for n, row in enumerate(grid, 1) if n > header.number and row != titles]
        # Some programs end every row but the header with a delimiter.
        width = max(len(titles), min((len(row) for _, row in body if row), default=0))
        down = {
            key: [row[at] if at < len(row) else BLANK for _, row in body]
            for key, at in columns.items()
        }
        if not isinstance(sheet.content, str):
            down = {key: mark_completed(cells) for key, cells in down.items()}
        for index, (number, row) in enumerate(body):
            cells = {key: column[index] for key, column in down.items()}
            fields = {key: _one_line(cells.pop(key, BLANK).text) for key in _FIELDS}
            if not any(cell.text for cell in cells.values()):
                continue
            submission = self._row(
                blank._replace(file=f"{blank.file}, row {number}"), fields, cells
            )
            spills = len(row) > width or any(cell.text for cell in row[len(titles) :])
            if spills and isinstance(sheet.content, str) and not submission.fault:
                fault = "the row has more cells than the header. Put a decimal comma in quotes."
                submission = submission._replace(fault=fault)
            yield submission

    def _columns(self, header: Header) -> dict[str, int]:
        """Where each field and part is. A part of another exam counts, so that it is noticed."""
        columns: dict[str, int] = {}
        for at, title in header.titles.items():
            key = header.known.get(at) or header_key(title)
            if key in columns and key not in _FIELDS:
                raise TdexamError(f'two columns are headed "{key}". Delete or rename one of them.')
            if at in header.known or _LABEL.fullmatch(key):
                columns[key] = at if header_key(title) == key else columns.get(key, at)
        return columns

    def _row(
        self, submission: Submission, fields: Mapping[str, str], cells: Mapping[str, Cell]
    ) -> Submission:
        (student, note), code = self._student(fields["student"]), fields["code"].upper()
        if not student:
            return submission._replace(fault="the row has replies but no student.")
        if not self._versions and student not in self._current:
            return submission._replace(fault=f'no paper was issued to a student "{student}".')
        if code and code not in self._papers:
            return submission._replace(
                fault=f"paper {code} (student {student}) is from another exam."
            )
        submission = submission._replace(student=student, name=fields["name"], note=note)
        owner = fields["version"].upper() if self._versions else student
        if not code and owner not in self._current:
            versions = ", ".join(list(self._current)[:10])
            return submission._replace(fault=f'the column "version" must hold one of {versions}.')
        code = code or self._current[owner]
        paper = self._papers[code]
        replies = {label: _kept(cells[label]) for label in paper.parts if label in cells}
        submission = submission._replace(code=code, replies=replies)
        if owner and paper.student != owner:
            return submission._replace(fault=f"paper {code} is {paper.student}'s, not {owner}'s.")
        if not fields["code"] and owner in self._redrawn:
            return submission._replace(
                fault=f"{owner}'s paper was redrawn, and the row does not say which one was sat. "
                f'Put its code in a column "code" (the new one is {code}).'
            )
        if strays := [key for key, cell in cells.items() if cell.text and key not in replies]:
            return submission._replace(fault=f"the paper has no part {', '.join(strays[:10])}.")
        return submission


def _is_empty(submission: Submission) -> bool:
    replies = submission.replies.values()
    return bool(replies) and all(not each.text or each.kind is CellKind.STRAY for each in replies)


def _one_line(field: str) -> str:
    return " ".join(field[: limits.REPLY_CHARACTERS].split())


def _kept(reply: Cell) -> Cell:
    """Enough of a reply to show, and to tell that it is too long."""
    return Cell(reply.text.strip()[: limits.REPLY_CHARACTERS + 1], reply.kind)
