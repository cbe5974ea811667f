"""`grades/replies.json`: every raw reply and every decision of the teacher's. It holds no marks."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tdexam.errors import Place, TdexamError
from tdexam.exam.roster import Student
from tdexam.grading.replies import is_blank, readings
from tdexam.grading.scripts import Script
from tdexam.sheets import Cell, Kind

FORMAT = 1
STORE = "replies.json"
YES, NO = "yes", "no"


class Key(NamedTuple):
    """A cell that the teacher may type in: a field of `Decision`, or a script's "use"."""

    student: str
    # A part's label, or a script's number.
    item: str
    field: str


class Edit(NamedTuple):
    """`reply` is the one that the teacher was looking at."""

    key: Key
    value: str
    reply: str = ""


def use_key(number: int) -> Key:
    return Key("", str(number), "use")


@dataclass
class Store:
    """Scripts are numbered from 1. Nothing is ever removed, and `edits` are in the order made."""

    scripts: dict[int, Script] = field(default_factory=dict)
    # The scripts whose file has since been read again, and said something else.
    outdated: set[int] = field(default_factory=set)
    edits: list[Edit] = field(default_factory=list)
    # Digests of the gradebooks that hold nothing new.
    gradebooks: list[str] = field(default_factory=list)
    roster: list[Student] = field(default_factory=list)
    formats: list[str] = field(default_factory=lambda: ["md"])

    def decided(self, revision: int | None = None) -> dict[Key, Edit]:
        """The last word on each cell: now, or after so many edits."""
        return {edit.key: edit for edit in self.edits[:revision]}

    def current(self) -> dict[int, Script]:
        return {n: script for n, script in self.scripts.items() if n not in self.outdated}

    def uses(self) -> dict[int, str]:
        decided = self.decided().items()
        return {int(key.item): edit.value for key, edit in decided if key.field == "use"}

    def add(self, scripts: Sequence[Script], replace: bool = False) -> list[str]:
        """Take in one run's scripts, and say whose replies changed.

        With `replace`, the students' earlier scripts are set aside.
        """
        earlier, uses = _by_student(self.current().items()), self.uses()
        sources, changed = {script.source for script in scripts}, []
        arrived = _by_student(enumerate(scripts))
        for student in {**arrived, **earlier}:
            before = earlier.get(student, {})
            fresh = _distinct(arrived.get(student, {}).values())
            rows = [at for at, script in enumerate(fresh) if script.from_sheet and script.code]
            if len(rows) == 1:
                in_use = [old for number, old in before.items() if uses.get(number) != NO]
                fresh[rows[0]] = _corrected(fresh[rows[0]], in_use)
            contents = {_content(script): script for script in fresh}
            for number, old in before.items() if fresh else ():
                if again := contents.pop(_content(old), None):
                    self.scripts[number] = again._replace(note=again.note or old.note)
                    if replace and uses.get(number) == NO:
                        self.edits.append(Edit(use_key(number), ""))
                elif _is_outdated(old, fresh, sources):
                    self.outdated.add(number)
                    changed += [student] * bool(old.code)
                elif replace and student and uses.get(number) != NO:
                    self.edits.append(Edit(use_key(number), NO))
                    changed.append(student)
            if not fresh:
                self.outdated |= {n for n, s in before.items() if s.fault and s.source in sources}
            for script in contents.values():
                self.scripts[len(self.scripts) + 1] = script
        return list(dict.fromkeys(changed))


def _by_student(scripts: Iterable[tuple[int, Script]]) -> dict[str, dict[int, Script]]:
    grouped: dict[str, dict[int, Script]] = {}
    for number, script in scripts:
        grouped.setdefault(script.student, {})[number] = script
    return grouped


def _is_outdated(old: Script, fresh: Sequence[Script], sources: set[str]) -> bool:
    """A file corrects itself, and a reply sheet corrects earlier ones. A broken one never does."""
    if not old.code and old.source in sources:
        return True
    sound = [script for script in fresh if script.code]
    return any(new.source == old.source or (new.from_sheet and old.from_sheet) for new in sound)


def gist(reply: Cell | None) -> object:
    """What is left of a reply however it was typed or saved."""
    if reply is None or is_blank(reply.text):
        return None if reply is None else ""
    if reply.kind is Kind.UNSTORED:
        return reply
    return next(iter(readings(reply.text)), reply.text.casefold())


def _content(script: Script) -> tuple[object, ...]:
    if not script.code:
        return script.source, script.file.rpartition(", row ")[2] * script.from_sheet, script.fault
    return script.code, script.fault, frozenset((k, gist(v)) for k, v in script.replies.items())


def _filled(script: Script) -> dict[str, Cell]:
    return {label: reply for label, reply in script.replies.items() if reply.text}


def _distinct(scripts: Iterable[Script]) -> list[Script]:
    """Copies count once. Reply sheets that agree make one script: markers share out questions."""
    found: dict[tuple[object, ...], Script] = {}
    for script in scripts:
        content = _content(script)
        if first := found.get(content):
            note = f"the same replies are in {script.file}."
            found[content] = first._replace(note=note) if script.code else first
        elif mate := next((key for key, other in found.items() if _agree(other, script)), None):
            other = found.pop(mate)
            script = script._replace(
                source=f"{other.source} {script.source}",
                file=f"{other.file}; {script.file}",
                replies={**other.replies, **script.replies, **_filled(other)},
            )
            found[_content(script)] = script
        else:
            found[content] = script
    return list(found.values())


def _agree(one: Script, other: Script) -> bool:
    if one.code != other.code or not all(s.from_sheet and not s.fault for s in (one, other)):
        return False
    # Two rows of one sheet are likelier to be a mistyped id.
    both = _filled(one).keys() & _filled(other).keys()
    return one.source != other.source and all(
        gist(one.replies[label]) == gist(other.replies[label]) for label in both
    )


def _corrected(row: Script, earlier: Sequence[Script]) -> Script:
    """A blank cell takes back only what the same sheet said before."""
    for old in earlier:
        if old.from_sheet and old.code == row.code and not old.fault:
            if old.source == row.source:
                return row._replace(replies={**old.replies, **row.replies})
            replies = {**row.replies, **old.replies, **_filled(row)}
            if replies != row.replies:
                sources = sorted({*old.source.split(), *row.source.split()})
                return row._replace(replies=replies, source=" ".join(sources))
    return row


def write_store(store: Store, path: Path) -> None:
    """JSON with one script or edit on each line."""

    def script(number: int, each: Script) -> dict[str, Any]:
        replies = {
            label: reply.text if reply.kind is Kind.TEXT else [reply.text, reply.kind.name]
            for label, reply in each.replies.items()
        }
        return each._asdict() | {"replies": replies, "outdated": number in store.outdated}

    def listed(name: str, items: Iterable[Any]) -> Iterator[str]:
        yield f',\n "{name}": ['
        for index, item in enumerate(items):
            yield f"{',' * bool(index)}\n  {json.dumps(item, ensure_ascii=False)}"
        yield "\n ]"

    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f'{{\n "format": {FORMAT},\n "feedback": {json.dumps(store.formats)}')
        file.writelines(listed("gradebooks", store.gradebooks))
        file.writelines(listed("roster", map(vars, store.roster)))
        edits = (e.key._asdict() | {"value": e.value, "reply": e.reply} for e in store.edits)
        file.writelines(listed("decisions", edits))
        file.writelines(listed("scripts", (script(*each) for each in store.scripts.items())))
        file.write("\n}\n")


def read_store(path: Path) -> Store:
    if not path.exists():
        return Store()
    try:
        stored = json.loads(path.read_text(encoding="utf-8-sig"))
        if stored["format"] > FORMAT:
            raise TdexamError("a newer tdexam wrote these grades. Upgrade it.", Place(str(path)))
        store = Store(gradebooks=stored["gradebooks"], formats=stored["feedback"])
        store.roster = [Student(**each) for each in stored["roster"]]
        for each in stored["decisions"]:
            key = Key(each["student"], each["item"], each["field"])
            store.edits.append(Edit(key, each["value"], each["reply"]))
        for number, each in enumerate(stored["scripts"], 1):
            store.outdated |= {number} if each.pop("outdated") else set()
            replies = {
                label: Cell(reply) if isinstance(reply, str) else Cell(reply[0], Kind[reply[1]])
                for label, reply in each["replies"].items()
            }
            store.scripts[number] = Script(**each | {"replies": replies})
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        message = (
            f"the stored replies are damaged ({error}). Restore the file from a backup, "
            "or move it away and grade all the returned files again."
        )
        raise TdexamError(message, Place(str(path))) from None
    return store
