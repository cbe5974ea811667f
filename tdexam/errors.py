"""What a user did wrong, where, and how to put it right."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePath
from typing import NamedTuple


class Place(NamedTuple):
    """Somewhere in a spreadsheet, as precisely as is known."""

    file: str
    sheet: str = ""
    cell: str = ""
    column: str = ""
    line: int = 0

    def __str__(self) -> str:
        within = "!".join(filter(None, [self.sheet, self.cell]))
        if self.column:
            within = f"{within} ({self.column})".strip()
        line = f"line {self.line}" if self.line else ""
        return ", ".join(filter(None, [self.file, within, line]))


class TdexamError(Exception):
    """A fault in a bank, roster, option or file. The message says how to mend it."""

    def __init__(self, message: str, place: Place | PurePath | None = None) -> None:
        self.message = message
        self.place = Place(str(place)) if isinstance(place, PurePath) else place
        super().__init__(message, self.place)

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message

    def at(self, place: Place | None) -> "TdexamError":
        """Give the error a place, unless it has a more exact one already."""
        self.place = self.place or place
        self.args = (self.message, self.place)
        return self


class SeveralErrors(TdexamError):
    """One error on each line of the message, each with its own place."""

    def at(self, place: Place | None) -> TdexamError:
        return self


class Faults:
    """Collects errors, so that a file's faults are reported together."""

    def __init__(self) -> None:
        self.errors: list[TdexamError] = []

    def add(self, message: str, place: Place | None = None) -> None:
        self.errors.append(TdexamError(message, place))

    @contextmanager
    def at(self, place: Place | None = None) -> Iterator[None]:
        """Record an error raised in the block, and go on after the block."""
        try:
            yield
        except TdexamError as error:
            self.errors.append(error.at(place))

    def raise_any(self) -> None:
        if len(self.errors) == 1:
            raise self.errors[0]
        if self.errors:
            raise SeveralErrors("\n".join(dict.fromkeys(map(str, self.errors))))


def near_miss(word: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    """The known word that this one most likely misspells."""
    from difflib import get_close_matches

    folded = {name.casefold(): name for name in known}
    found = get_close_matches(word.casefold()[:80], folded, n=1, cutoff=cutoff)
    return folded[found[0]] if found else None


def suggest(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """A remedy for an unknown word: the likely spelling, or else the choices."""
    known = list(known)
    if match := near_miss(word, known):
        return f'Did you mean "{match}"?'
    return otherwise or f"Use one of: {', '.join(known[:30])}."


def first_few(names: Sequence[str], shown: int = 10) -> str:
    """Names for a message: `A, B and 12 more`."""
    return ", ".join(names[:shown]) + f" and {len(names) - shown:,} more" * (len(names) > shown)
