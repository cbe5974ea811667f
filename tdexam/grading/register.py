"""Who is in the class, which submission counts for each, and what is wrong with the rest."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tdexam.exam.record import IssuedPaper, Record
from tdexam.exam.roster import Student, file_stems, lookalikes
from tdexam.grading.combining import combine, file_name
from tdexam.grading.papers import Task, out_of, rulings_of, score_of
from tdexam.grading.store import NO, YES, Edit, Store, normalised
from tdexam.grading.submissions import Submission
from tdexam.notation.numbers import Fraction
from tdexam.report import Concern, MarkedReply, Received, Result

_SHOWN = 8


class Candidate(NamedTuple):
    """A student with a submission to mark. `file` is a safe file name without its ending."""

    student: Student
    file: str
    task: Task
    # Whether the teacher has yet to accept the submission.
    held: bool


def papers_by_code(record: Record) -> dict[str, IssuedPaper]:
    return {paper["code"]: paper for paper in (*record["replaced"], *record["papers"])}


def enrolled(record: Record, roster: Sequence[Student]) -> dict[str, Student]:
    """Those who were given a paper, then the rest of the roster, which has the last word."""
    papers = [] if record["versions"] else record["papers"]
    students = {p["student"]: Student(p["student"], p["name"], p["roster"]) for p in papers}
    alike = lookalikes([each.id for each in roster], students)
    for each in roster:
        id = alike[each.id][0] if len(alike.get(each.id, ())) == 1 else each.id
        students[id] = Student(id, each.name or students.get(id, each).name, each.columns)
    return students


class Register:
    def __init__(self, record: Record, store: Store) -> None:
        self._record, self._store, self._uses = record, store, store.uses()
        self._papers, self._rulings = papers_by_code(record), rulings_of(record)
        self._current = {paper["student"]: paper for paper in record["papers"]}
        self._enrolled = enrolled(record, store.roster)
        self.students = dict(self._enrolled)
        self._submissions: dict[str, dict[int, Submission]] = {}
        self._files = {number: each.submission for number, each in combine(store).items()}
        for number, submission in self._files.items():
            if submission.code and submission.code not in self._papers:
                submission = submission._replace(
                    code="", fault=f"paper {submission.code} is not in this exam."
                )
            if self._uses.get(number) != NO:
                self._submissions.setdefault(submission.student, {})[number] = submission
                if submission.student:
                    self.students.setdefault(
                        submission.student, Student(submission.student, submission.name)
                    )

    def entries(self) -> list[Candidate]:
        edits: dict[tuple[str, str], dict[tuple[str, str], Edit]] = {}
        for key, edit in self._store.decided().items():
            edits.setdefault((key.student, key.code), {})[key.item, key.field] = edit
        stems, entries = self.stems(), []
        for student in self.students.values():
            submissions = self._submissions.get(student.id, {})
            number, submission = next(iter(submissions.items()), (0, None))
            if submission and submission.code and len(submissions) == 1:
                own = edits.get((student.id, submission.code), {})
                task = Task(self._papers[submission.code], submission.replies, own)
                held = bool(submission.fault) and self._uses.get(number) != YES
                entries.append(Candidate(student, stems[student.id], task, held))
        return entries

    def stems(self) -> dict[str, str]:
        """The file stem of everyone who has had, or may have, feedback."""
        papers = [] if self._record["versions"] else self._record["papers"]
        stems = {paper["student"]: paper["file"] for paper in papers}
        ids = [submission.student for submission in self._store.submissions.values()]
        return stems | file_stems([id for id in ids if id and id not in stems], stems.values())

    def results(
        self, marked: Mapping[str, tuple[Candidate, Sequence[MarkedReply]]]
    ) -> Iterator[Result]:
        for id, student in self.students.items():
            if id in marked:
                entry, lines = marked[id]
                score = None if entry.held else score_of(lines)
                total = sum((line.mark.out_of for line in lines), Fraction(0))
            else:
                paper = self._current.get(id) or self._record["papers"][0]
                score, lines, total = None, (), out_of(paper, self._rulings)
            result = Result(id, student.name, "marked", score, total, student.columns, tuple(lines))
            if score is None:
                result = result._replace(status="pending" if id in self._submissions else "missing")
            yield result

    def concerns(self, results: Sequence[Result]) -> list[Concern]:
        """What holds up a score comes first, and the students with no file come last."""
        found = [
            Concern("", "", _sentence(submission.fault), file=submission.file)
            for submission in self._submissions.get("", {}).values()
        ]
        notes: dict[tuple[str, str], list[Result]] = {}
        for result in results:
            who, submissions = (
                (result.student, result.name),
                self._submissions.get(result.student, {}),
            )
            found += [
                Concern(result.student, result.name, *each)
                for each in self._about(result.student, submissions)
            ]
            for submission in submissions.values():
                if submission.note:
                    notes.setdefault((file_name(submission), submission.note), []).append(result)
            found += [
                Concern(*who, line.concern, line.mark.earned is None, line=line)
                for line in result.lines
                if line.concern
            ]
        for (file, note), whose in notes.items():
            first, many = whose[0], f"In {len(whose):,} rows, {note}"
            one = Concern(first.student, first.name, _sentence(note), file=file)
            found.append(Concern("", "", many, file=file) if whose[1:] else one)
        missing = [
            Concern(*r[:2], "Nothing was handed in.") for r in results if r.status == "missing"
        ]
        return sorted(found, key=lambda concern: not concern.holds) + missing

    def _about(
        self, student: str, submissions: Mapping[int, Submission]
    ) -> Iterator[tuple[str, bool, str]]:
        """Each concern's text, whether it holds up the score, and its file."""
        if len(submissions) > 1:
            files = "; ".join(submission.file for submission in submissions.values())
            yield (
                f"{len(submissions)} files differ {_difference(list(submissions.values()))}. "
                f"On the Files sheet, type {YES} beside the one to mark.",
                True,
                files,
            )
        for number, submission in submissions.items():
            if submission.fault and self._uses.get(number) != YES:
                accept = f" To mark it as it is, type {YES} beside it on the Files sheet."
                yield (
                    _sentence(submission.fault) + accept * bool(submission.code),
                    True,
                    submission.file,
                )
            paper = self._papers.get(submission.code)
            if paper and paper is not self._current.get(paper["student"]):
                yield (
                    "This paper was replaced. It is marked on its own numbers.",
                    False,
                    submission.file,
                )
        if submissions and self._store.roster and student not in self._enrolled:
            yield "This id is not on the roster.", False, next(iter(submissions.values())).file

    def files(self) -> Iterator[Received]:
        """Those that the teacher may have to choose between, or to mend, come first."""
        rows = []
        for number, submission in self._files.items():
            use, rivals = self._uses.get(number, ""), self._submissions.get(submission.student, {})
            if use == NO:
                state = "Set aside"
            elif not submission.code or (submission.fault and use != YES):
                state = _sentence(submission.fault)
            else:
                state = "Differs from another file" if len(rivals) > 1 else "Marked"
            rows.append(
                Received(number, submission.file, submission.student, submission.code, state, use)
            )
        return iter(
            sorted(rows, key=lambda row: (row.state == "Marked" and not row.use, row.student))
        )


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _difference(submissions: Sequence[Submission]) -> str:
    if len({submission.code for submission in submissions}) > 1:
        return "in their paper"
    labels = dict.fromkeys(label for submission in submissions for label in submission.replies)
    differing = [
        k for k in labels if len({normalised(each.replies.get(k)) for each in submissions}) > 1
    ]
    more = f" and {len(differing) - _SHOWN} more" * (len(differing) > _SHOWN)
    return f"at {', '.join(differing[:_SHOWN])}{more}" if differing else "in their details"
