"""Chooses the problems on a paper. Every student gets the same ones, so that marks compare."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, cycle, islice, zip_longest

from tdexam import limits
from tdexam.bank.banks import Bank
from tdexam.bank.model import DIFFICULTIES, Pick
from tdexam.errors import Faults, TdexamError, suggest
from tdexam.sheets import Row
from tdexam.variants.choices import shuffled


@dataclass(frozen=True)
class Selection:
    cells: Sequence[str] = ()
    problems: Sequence[str] = ()
    topics: Sequence[str] = ()
    difficulty: Sequence[str] = ()
    count: int | None = None
    concepts: int = 0


def matching(bank: Bank, selection: Selection) -> list[Row]:
    """The named problems, and those that pass every filter."""
    rows, faults = list(bank.problem_rows.values()), Faults()
    filters = {
        "cell": selection.cells,
        "topic": selection.topics,
        "difficulty": selection.difficulty,
    }
    for column, wanted in filters.items():
        found = filter(None, (row.get(column) for row in bank.problem_rows.values()))
        known = list(DIFFICULTIES if column == "difficulty" else dict.fromkeys(found))
        for name in wanted:
            if name.lower() not in map(str.lower, known):
                remedy = (
                    f"Use one of: {', '.join(known)}." if known else f"Fill in its {column} column."
                )
                remedy = remedy if column == "cell" else suggest(name, known, remedy)
                faults.add(f'no problem of the bank has the {column} "{name}". {remedy}')
        names = [name.lower() for name in wanted]
        rows = [row for row in rows if not wanted or row.get(column).lower() in names]
    named = []
    for name in selection.problems:
        with faults.at():
            named.append(bank.row(name))
    faults.raise_any()
    if not rows and not named:
        raise TdexamError("no problem has that cell, topic and difficulty together. Ask for less.")
    return named + (rows if any(filters.values()) or not named else [])


def choose(bank: Bank, selection: Selection, pick: Pick) -> list[str]:
    """One problem from each cell, and every other; or `count`, spread evenly over those."""
    rows = matching(bank, selection)
    named, rest = rows[: len(selection.problems)], rows[len(selection.problems) :]
    order = [cell.lower() for cell in selection.cells] or list(bank.shared.cells)
    slots = [[row] for row in named]
    for cell in dict.fromkeys(order):
        if own := [row for row in rest if row.get("cell").lower() == cell and row not in named]:
            slots.append(own)
    slots += [[row] for row in rest if not row.get("cell") and row not in named]
    count = len(slots) if selection.count is None else selection.count
    if not 0 < count + selection.concepts <= limits.QUESTIONS or min(count, selection.concepts) < 0:
        raise TdexamError(
            f"a paper has 1 to {limits.QUESTIONS} questions, not {count + selection.concepts}. "
            "Set --count."
        )
    turns = list(islice(cycle(_turns(slots, pick)), count))
    chosen = []
    for index, slot in enumerate(slots):
        chosen += [row.get("id") for row in islice(cycle(shuffled(slot, pick)), turns.count(index))]
    return chosen + _concepts(bank, rows, selection.concepts, pick)


def _turns(slots: Sequence[Sequence[Row]], pick: Pick) -> Iterable[int]:
    """The slots in the order in which they get a question: each topic in turn."""
    by_topic: dict[str, list[int]] = {}
    for index in shuffled(range(len(slots)), pick):
        by_topic.setdefault(slots[index][0].get("topic"), []).append(index)
    return [index for index in chain(*zip_longest(*by_topic.values())) if index is not None]


def _concepts(bank: Bank, rows: Sequence[Row], count: int, pick: Pick) -> list[str]:
    if not count:
        return []
    taken = {row.get("id") for row in rows}
    cards = [
        c.get("id") for c in bank.cards_for(rows) if c.get("wrong") and c.get("id") not in taken
    ]
    if count > len(cards):
        raise TdexamError(
            f"this selection has {len(cards)} cards with wrong options, so it cannot give {count} "
            "concept questions. Ask for fewer, or fill in the Cards sheet's wrong column."
        )
    return shuffled(cards, pick)[:count]
