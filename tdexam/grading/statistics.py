"""How the class did on each question, and the mistakes that it made."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import StatisticsError, correlation

from tdexam.notation.numbers import Fraction
from tdexam.paper import label, letters
from tdexam.report import Mark, MarkedReply, Misconception, Result, Slot, Statistic, total_of

# With fewer students a correlation is always 1 or -1.
_FEWEST = 3


def item_statistics(
    results: Sequence[Result], questions: Sequence[Slot], titles: Mapping[str, str]
) -> Iterator[Statistic]:
    """Each question and then its parts, over the students whose score is final."""
    marks: dict[Slot, dict[int | None, list[tuple[float, list[Mark]]]]] = {q: {} for q in questions}
    for result in results:
        if result.score is None:
            continue
        for first, lines in result.by_question().items():
            items, score = marks.setdefault(first, {}), float(result.score)
            items.setdefault(None, []).append((score, [line.mark for line in lines]))
            for line in lines if len(lines) > 1 else ():
                items.setdefault(line.slot.part, []).append((score, [line.mark]))
    for number, (first, items) in enumerate(marks.items(), 1):
        for part, students in items.items():
            letter = "" if part is None else letters(label(1, part))
            title = titles.get(first.problem, "")
            yield Statistic(number, first.problem, title, letter, *_measures(students))


def _measures(
    students: Sequence[tuple[float, Sequence[Mark]]],
) -> tuple[Fraction, int, float | None, float | None, int, str]:
    """The fields of a `Statistic` from `out_of` on, given each student's score and marks here."""
    out_of = total_of(students[0][1])
    earned = [sum(float(mark.earned or 0) for mark in marks) for _, marks in students]
    rest = [round(score - here, 9) for (score, _), here in zip(students, earned, strict=True)]
    facility = sum(earned) / len(earned) / float(out_of) if out_of else None
    try:
        varied = len(students) >= _FEWEST and len(set(earned)) > 1 and len(set(rest)) > 1
        discrimination = correlation(earned, rest) if varied else None
    except StatisticsError:
        discrimination = None
    blank = sum(all(mark.verdict == "blank" for mark in marks) for _, marks in students)
    made = Counter(id for _, marks in students for id in {i for m in marks for i in m.mistakes})
    commonest = min(made, key=lambda id: (-made[id], id), default="")
    return out_of, len(students), facility, discrimination, blank, commonest


def misconceptions(results: Sequence[Result]) -> list[Misconception]:
    """The mistakes made, the commonest first. A reply that fits two mistakes counts for both."""
    found: dict[str, list[tuple[str, MarkedReply]]] = {}
    for result in results:
        for line in result.lines:
            for id in line.mark.mistakes:
                found.setdefault(id, []).append((result.student, line))
    listed = [
        Misconception(
            id,
            cases[0][1].mark.feedback[cases[0][1].mark.mistakes.index(id)],
            len({student for student, _ in cases}),
            len({student for student, line in cases if len(line.mark.mistakes) == 1}),
            len(cases),
            tuple(p for p, _ in Counter(line.slot.problem for _, line in cases).most_common()),
        )
        for id, cases in found.items()
    ]
    return sorted(listed, key=lambda each: (-each.students, -each.alone, each.id))
