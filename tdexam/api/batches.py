"""Makes a course's sets from a plan, and on a later run only those that are missing."""

import hashlib
import json
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from tdexam.api.folders import move_in, plain_os_errors, scratch_in
from tdexam.api.making import Order, prepare
from tdexam.api.options import Location
from tdexam.api.plans import PlanRow, read_plan
from tdexam.errors import Faults, Place, TdexamError
from tdexam.workers import Progress
from tdexam.writers.index import Entry, write_index

# What each set was made from. A set's entry is saved before the set is begun, so a run that is
# killed goes on with the same seeds.
_LEDGER, _INDEX = "batch.json", "index.md"
_FORMAT = 1


class Outcome(NamedTuple):
    """`status` is "made", "skipped" (made earlier) or "changed" (and so left as it was)."""

    name: str
    status: str
    notices: list[str]


class Batched(NamedTuple):
    folder: Path
    index_file: Path
    sets: list[Outcome]


def batch(
    plan: Location,
    *,
    out: Location | None = None,
    encoding: str | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
    report: Callable[[Outcome], None] | None = None,
) -> Batched:
    """Make an exam or a practice set for each row. `report` is told of each as it is done."""
    folder = Path(out) if out else Path("output", Path(plan).stem)
    faults, ledger = Faults(), _read_ledger(folder)
    orders: list[tuple[PlanRow, Order]] = []
    for row in read_plan(Path(plan), encoding, (_LEDGER, _INDEX), faults):
        seed = (
            row.options.get("seed")
            or ledger.get(row.name, {}).get("own seed")
            or secrets.token_hex(12)
        )
        try:
            orders.append((row, prepare(row.kind, row.options | {"seed": seed})))
        except TdexamError as error:
            for line in str(error).split("\n"):
                faults.add(line, row.place)
    faults.raise_any()

    with plain_os_errors(folder):
        missing = {row.name for row, _ in orders if not _holds_files(folder / row.name)}
    ledger |= {row.name: _entry(row, order) for row, order in orders if row.name in missing}
    _save(folder, ledger)
    outcomes, done = [], 0
    total = sum(len(order.students) for row, order in orders if row.name in missing)

    def advance(count: int, _: int) -> None:
        if progress:
            progress(done + count, total)

    for row, order in orders:
        if row.name in missing:
            made = order.write(folder / row.name, workers, advance)
            done += made.papers
            _save(folder, ledger)
            outcomes.append(Outcome(row.name, "made", made.notices))
        else:
            changes = _changes(ledger.get(row.name), _entry(row, order))
            outcomes.append(Outcome(row.name, "changed" if changes else "skipped", changes))
        if report:
            report(outcomes[-1])
    return Batched(folder, folder / _INDEX, outcomes)


def _holds_files(path: Path) -> bool:
    return path.is_file() or (path.is_dir() and any(path.glob("[!.]*")))


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _entry(row: PlanRow, order: Order) -> dict[str, Any]:
    record = order.record
    problems = [each["cells"] for each in record["bank"]["Problems"]]
    return {
        "row": row.cells,
        "own seed": None if row.options.get("seed") else record["seed"],
        # A bundled bank changes with tdexam, through no doing of the teacher's.
        "bank": _digest(problems) if isinstance(row.options.get("bank"), Path) else None,
        "roster": _digest([(student.id, student.name) for student in order.students]),
        "index": [
            row.kind,
            record["title"],
            len(order.students),
            len(record["problems"]),
            record["formats"],
        ],
    }


def _changes(made: dict[str, Any] | None, now: dict[str, Any]) -> list[str]:
    if made is None:
        return ["the folder holds files that no plan made. Rename the row, or move the folder."]
    columns = [c for c in made["row"] | now["row"] if made["row"].get(c) != now["row"].get(c)]
    if columns:
        return [f"its {', '.join(columns)} changed since. To make it again, move its folder away."]
    remedies = {
        "bank": "`tdexam amend` takes corrections",
        "roster": "`tdexam extend` adds students",
    }
    return [
        f"its {key} changed since; {how}."
        for key, how in remedies.items()
        if now[key] not in (None, made[key])
    ]


def _read_ledger(folder: Path) -> dict[str, Any]:
    path = folder / _LEDGER
    with plain_os_errors(folder):
        if not path.exists():
            if (folder / _INDEX).exists():
                message = "no plan made this file, and it would be replaced. Choose another --out."
                raise TdexamError(message, Place(str(folder / _INDEX)))
            return {}
        try:
            saved = json.loads(path.read_text(encoding="utf-8"))
            if saved["format"] > _FORMAT:
                raise TdexamError("a newer tdexam wrote this. Upgrade tdexam.", Place(str(path)))
            return dict(saved["sets"])
        except (ValueError, KeyError, TypeError):
            message = "the file is damaged. Restore it, or choose another --out."
            raise TdexamError(message, Place(str(path))) from None


def _save(folder: Path, ledger: dict[str, Any]) -> None:
    entries = [
        Entry(name, *e["index"]) for name, e in ledger.items() if _holds_files(folder / name)
    ]
    with scratch_in(folder, _LEDGER) as draft:
        text = json.dumps({"format": _FORMAT, "sets": ledger}, ensure_ascii=False, indent=1)
        (draft / _LEDGER).write_text(f"{text}\n", encoding="utf-8", newline="\n")
        write_index(draft / _INDEX, entries)
        move_in(draft, folder, last=Path(_INDEX))
