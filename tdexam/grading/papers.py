"""Marks a submission against its paper, with the exam's rulings and the teacher's decisions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tdexam.exam.papers import Needs, Printer
from tdexam.exam.record import IssuedPaper, Record, first_slots, rulings_of, slots_of
from tdexam.grading import replies
from tdexam.grading.replies import Unreadable
from tdexam.grading.store import Edit
from tdexam.notation.numbers import Fraction
from tdexam.paper import Answer, Paper, Part, Question
from tdexam.report import Decision, Mark, MarkedReply, Slot
from tdexam.sheets import Cell
from tdexam.variants.marking import EARNING, Judgement, judge
from tdexam.variants.variant import Variant

_ZERO = Fraction(0)
_ABSENT = Unreadable("The file has no row or column for this part.")
_DECIDE = "Type what it means under Read as, or a mark under Override."
_NO_WORK = (
    "It follows from the earlier replies, but it could be had without work: it is 0, a printed "
    "number, an earlier reply or a guess. It scores 0 unless you override that."
)


class Task(NamedTuple):
    """A paper to mark, its replies, and the teacher's edits by label and field."""

    paper: IssuedPaper
    replies: Mapping[str, Cell]
    edits: Mapping[tuple[str, str], Edit]


def out_of(paper: IssuedPaper, rulings: Mapping[Slot, str]) -> Fraction:
    marks = (part["marks"] for slot, part in slots_of(paper).items() if rulings.get(slot) != "void")
    return sum((Fraction(str(each)).limit_denominator(10**6) for each in marks), _ZERO)


def words_by_label(record: Record) -> dict[str, set[str]]:
    """The words that may be typed for each part that is answered in words."""
    first = record["papers"][0]
    pairs = zip(first["questions"], Printer(record).paper(first, Needs())[0].questions, strict=True)
    parts = {issued["problem"]: question.parts for issued, question in pairs}
    words: dict[str, set[str]] = {}
    for question in (question for paper in record["papers"] for question in paper["questions"]):
        for issued, part in zip(question["parts"], parts[question["problem"]], strict=False):
            if part.kind in ("word", "words"):
                words.setdefault(issued["label"], set()).update(part.replies)
    return words


class Marker:
    def __init__(self, record: Record, needs: Needs) -> None:
        self._printer, self._needs, self._rulings = Printer(record), needs, rulings_of(record)
        # Many students share one version of a hall's exam, so its paper is worded once.
        self._keeps, self._kept = record["versions"], dict[str, tuple[Paper, list[Variant]]]()

    def mark(self, task: Task) -> tuple[Paper, list[tuple[MarkedReply, ...]]]:
        """The paper, and the marked replies to each question."""
        code = task.paper["code"]
        paper, variants = self._kept.get(code) or self._printer.paper(task.paper, self._needs)
        if self._keeps:
            self._kept[code] = paper, variants
        slots = first_slots(question["problem"] for question in task.paper["questions"])
        questions = zip(slots, variants, paper.questions, strict=True)
        return paper, [tuple(self._question(task, *each)) for each in questions]

    def _question(
        self, task: Task, first: Slot, variant: Variant, question: Question
    ) -> Iterator[MarkedReply]:
        meant = [self._meant(task, variant, *each) for each in enumerate(question.parts)]
        read = [None if isinstance(x, Unreadable) else x for x in meant]
        judged = judge(variant, read)
        if any(j.verdict == "unrepaired" for j in judged) and self._is_ruled(task, first, question):
            judged = [Judgement("correct") if j.verdict == "unrepaired" else j for j in judged]
        for index, (part, reply) in enumerate(zip(question.parts, meant, strict=True)):
            mark = self._mark(_raw(task, part), variant, index, part, judged[index])
            concern = _NO_WORK if mark.verdict == "no_work" else ""
            # What the teacher typed under Read as leaves no doubt.
            if part.kind == "number" and mark.verdict != "correct" and not _reading(task, part):
                reply = _doubt(task.replies.get(part.label), variant, read, judged, index) or reply
            if isinstance(reply, Unreadable):
                mark = mark._replace(verdict="unreadable", earned=None)
                concern = f"{reply.reason} {_DECIDE}"
            line = MarkedReply(first._replace(part=index), mark, part.show(), Decision(), concern)
            yield self._decided(task, line)

    def _is_ruled(self, task: Task, first: Slot, question: Question) -> bool:
        """Whether the teacher has voided, credited or given marks for one of its parts."""
        overrides = (task.edits.get((part.label, "override")) for part in question.parts)
        slots = (first._replace(part=index) for index in range(len(question.parts)))
        return any(each and Fraction(each.value or 0) for each in overrides) or any(
            slot in self._rulings for slot in slots
        )

    def _meant(
        self, task: Task, variant: Variant, index: int, part: Part
    ) -> Answer | Unreadable | None:
        cell = _reading(task, part) or task.replies.get(part.label)
        if cell is None:
            return _ABSENT
        if fault := replies.cell_fault(cell):
            return fault
        if replies.is_blank(cell.text):
            return None
        if part.kind == "choice":
            chosen = replies.read_choice(cell.text, part)
            return chosen if isinstance(chosen, Unreadable) else variant.options[index][chosen]
        key = variant.answers[index]
        if isinstance(key, Fraction):
            return replies.read_number(cell, key)
        own = [*variant.words(index), *key]
        said = {self._printer.symbols.say(word): word for word in own}
        return replies.read_words(cell.text, {word: word for word in own} | said)

    def _mark(self, raw: str, variant: Variant, index: int, part: Part, judged: Judgement) -> Mark:
        verdict, mistakes, followed = judged
        if followed is not None:
            followed = variant.as_replied(index, followed)
        if isinstance(followed, frozenset) and part.kind != "choice":
            followed = frozenset(map(self._printer.symbols.say, followed))
        return Mark(
            part.label,
            raw,
            verdict,
            part.marks if verdict in EARNING else _ZERO,
            part.marks,
            tuple(mistake.id for mistake in mistakes),
            tuple(mistake.feedback for mistake in mistakes),
            "" if followed is None else part.show(followed),
        )

    def _decided(self, task: Task, line: MarkedReply) -> MarkedReply:
        """Apply the teacher's decisions. A ruling for the class comes before an override."""
        mark, concern, ruling = line.mark, line.concern, self._rulings.get(line.slot)
        if not (task.edits or ruling):
            return line
        edits = [task.edits.get((mark.label, field)) for field in Decision._fields]
        decision = Decision(*(edit.value if edit else "" for edit in edits))
        if decision.override:
            earned = min(Fraction(decision.override), mark.out_of)
            mark, concern = mark._replace(verdict="overridden", earned=earned), ""
        for edit, effect in zip(edits, ("still stands", "no longer applies"), strict=False):
            if edit and edit.value and edit.reply != mark.reply:
                stale = f'The reply was "{edit.reply}" when you typed {edit.value}, which {effect}.'
                concern = f"{concern} {stale}".strip()
        if ruling == "void":
            mark, concern = mark._replace(verdict="void", earned=_ZERO, out_of=_ZERO), ""
        elif ruling:
            mark, concern = mark._replace(verdict="credited", earned=mark.out_of), ""
        if mark.earned == mark.out_of:
            mark = mark._replace(mistakes=(), feedback=(), followed="")
        mark = mark._replace(comment=decision.comment)
        return line._replace(mark=mark, decision=decision, concern=concern)


def _doubt(
    cell: Cell | None,
    variant: Variant,
    read: Sequence[Answer | None],
    judged: Sequence[Judgement],
    index: int,
) -> Unreadable | None:
    """Why the teacher must decide, if another reading would earn this mark or a later one."""
    value = read[index]
    if cell is None or not isinstance(value, Fraction):
        return None
    expected = [
        x for x in (variant.answers[index], judged[index].followed) if isinstance(x, Fraction)
    ]
    decimals = variant.asks[index].decimals
    for other, condition in replies.other_readings(cell, value, expected, decimals):
        again = judge(variant, [*read[:index], other, *read[index + 1 :]])
        pairs = zip(judged, again, strict=True)
        if any(new.verdict in EARNING and old.verdict not in EARNING for old, new in pairs):
            return Unreadable(f"A mark is earned if {condition}.")
    return None


def _reading(task: Task, part: Part) -> Cell | None:
    """What the teacher read this very reply as."""
    edit = task.edits.get((part.label, "reading"))
    return Cell(edit.value) if edit and edit.value and edit.reply == _raw(task, part) else None


def _raw(task: Task, part: Part) -> str:
    return task.replies[part.label].text if part.label in task.replies else ""
