"""Finds the misspelt states and actions that would pass for new ones, and so change a key."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, permutations

from tdexam.bank.model import Oversight, Problem
from tdexam.core.quantities import CHANGES
from tdexam.core.scenario import END, axes_of
from tdexam.errors import Place, near_miss, suggest
from tdexam.notation.expressions import ZERO, Const, Expr, Op, Ref, words_of
from tdexam.notation.numbers import Fraction

_WORD = re.compile(r"\d+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+|-(?=\d)|[^\w\s-]")
# Accents, brackets and a closing stop.
_IMMATERIAL = re.compile(r"[\u0300-\u036f()\[\]]|[.:]$")
# The Cyrillic capitals that look like Latin ones.
_LIKE_LATIN = str.maketrans(
    "\u0410\u0412\u0421\u0415\u041d\u041a\u041c\u041e\u0420\u0422\u0425", "ABCEHKMOPTX"
)
_ENDINGS = {"terminal", "term", "terminate", "terminated", "t", "done", "finish", "finished"}
_ENDINGS |= {"end", "ends", "ended", "edn", "ned", "gameover", "absorbing"}
_LIKE_DIGITS = str.maketrans("oOlI", "0011")


def misspelt(problem: Problem) -> list[Oversight]:
    names = _Names(problem)
    return [*names.alike(), *names.entries(), *names.endings(), *names.mentions()]


def _as_digits(name: str) -> str:
    return name[0] + name[1:].translate(_LIKE_DIGITS)


def _shared_start(one: str, other: str) -> int:
    return next((at for at, letter in enumerate(one) if letter != other[at]), len(one))


@lru_cache(maxsize=8192)
def _words(name: str) -> list[str]:
    """Split a name into words and numbers, without case, accents, punctuation or "state"."""
    letters = unicodedata.normalize("NFKD", re.sub(r"^'(.+)'$", r"\1", name)).translate(_LIKE_LATIN)
    words = [word.casefold() for word in _WORD.findall(_IMMATERIAL.sub("", letters))]
    kept = [word for word in words if word not in ("the", "state")] or words
    kept = kept[1:] if len(kept) == 2 and kept[0] == "s" and kept[1].isdigit() else kept
    return [word.lstrip("0") or "0" for word in kept]


def is_misspelling(name: str, other: str, one_letter: bool = True) -> bool:
    """Say whether two names are likely one. s1 and s2, roomA and roomB, dock and lock are not.

    Without `one_letter`, neither are short words that differ in one letter, as lake and lane do.
    """
    ours, theirs = _words(name), _words(other)
    if "".join(ours) == "".join(theirs):
        return [w for w in ours if w.isdigit()] == [w for w in theirs if w.isdigit()]
    if _as_digits(name) == _as_digits(other):
        return True
    differing = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) != len(theirs) or len(differing) != 1 or not "".join(differing[0]).isalpha():
        return False
    short, long = sorted(differing[0], key=len)
    head = _shared_start(short, long)
    tail = _shared_start(short[head:][::-1], long[head:][::-1])
    was, now = short[head : len(short) - tail], long[head : len(long) - tail]
    if len(was) == 2 and was == now[::-1]:
        return len(long) > 3 or name.islower()
    if len(now) == 1:
        return len(long) > 5 or (len(long) > 3 and head > 0 and (one_letter or not was))
    two_edits = len(long) > 6 and head > 1 and 0 < len(long) - len(short) <= 2
    return two_edits and bool(near_miss(short, [long], 0.75))


class _Names:
    """The states and actions that a row's lines name, beside those that its tables name."""

    def __init__(self, problem: Problem) -> None:
        lines, world = problem.given_lines, problem.world
        moves = problem.moves + (world.moves if world else ())
        self._problem, self._moves, self._world = problem, moves, world
        self._entries = [line for line in lines if axes_of(line.ref)]
        self._has_default = any("*" in line.ref.args for line in lines)
        self._moving: dict[str, dict[str, Place | None]] = {"state": {}, "action": {}, "index": {}}
        self._counts = Counter[str]()
        for move in moves:
            for kind, name in (
                *(("state", state) for state in (move.state, move.to)),
                *(("action", action) for action in (move.action, move.next_action)),
            ):
                if name and name != END:
                    self._moving[kind].setdefault(name, move.place)
                    self._counts[name] += 1
        # For each name, the entries that it is in, with a gap in its place.
        self._listed: dict[str, dict[str, dict[object, Place]]] = {k: {} for k in self._moving}
        for ref, _, place in self._entries:
            for at, (kind, name) in enumerate(zip(axes_of(ref), ref.names, strict=True)):
                if name not in ("*", END):
                    around = (ref.name, ref.names[:at], ref.names[at + 1 :])
                    self._listed[kind].setdefault(name, {})[around] = place

    def alike(self) -> Iterator[Oversight]:
        """Report each pair of like names that the row does not tell apart."""
        for kind, moving in self._moving.items():
            listed = self._listed[kind]
            places = moving | {
                n: next(iter(e.values())) for n, e in listed.items() if n not in moving
            }
            for earlier, name in _like_pairs(list(places)):
                if kind == "state" and earlier not in moving:
                    continue
                ours, theirs = listed.get(name, {}), listed.get(earlier, {})
                harmless = name in moving or (kind != "state" and not self._has_default)
                if ours and theirs and (harmless or ours.keys() & theirs.keys()):
                    continue
                if is_misspelling(name, earlier) and (
                    name not in moving
                    or is_misspelling(name, earlier, one_letter=False)
                    or self._is_stray(earlier, name)
                ):
                    where = "world" if self._world else "episode"
                    yield Oversight(
                        f'the {where if earlier in moving else "table"} has "{earlier}", not '
                        f'"{name}". Write them alike; or, if they are two, give each its own '
                        "entry in given.",
                        places[name],
                    )

    def _is_stray(self, earlier: str, name: str) -> bool:
        """Say whether the lines break between two names, or have one often and the other once."""
        moves, pair = self._moves, {earlier, name}
        if any({one.to, two.state} == pair for one, two in pairwise(moves)):
            return True
        fewer, more = sorted(self._counts[each] for each in pair)
        return fewer == 1 < more and not any({move.state, move.to} == pair for move in moves)

    def entries(self) -> Iterator[Oversight]:
        """Report entries that are written backwards, or that have no place in a grid."""
        states, actions = self._moving["state"], self._moving["action"]
        grid = self._world if self._world and self._world.kind == "grid" else None
        known = (
            {"state": {*states, *grid.walls, *grid.terminal, END}, "action": {*actions}}
            if grid
            else {}
        )
        for ref, _, place in self._entries:
            first, last = ref.names[0], ref.names[-1]
            if (
                first not in states
                and first not in ("*", last)
                and last not in actions
                and (last in states or (last == "*" and first in actions))
            ):
                message = f"{ref.key} has its state last. Write {ref.name}({last}, {first})."
                yield Oversight(message, place)
                continue
            for kind, name in zip(axes_of(ref), ref.names, strict=True):
                if kind in known and name != "*" and name not in known[kind]:
                    remedy = suggest(name, self._moving[kind])
                    yield Oversight(f'the grid has no {kind} "{name}". {remedy}', place)

    def mentions(self) -> Iterator[Oversight]:
        """Report the unknown names that raise no error: `visits(X)`, and `greedy(A) = "x"`."""
        known = {kind: [*self._moving[kind], *self._listed[kind]] for kind in ("state", "action")}
        known |= {"greedy": known["action"], "change": list(CHANGES)}
        for expr, place in self._problem.expressions if self._moves else ():
            for kind, name in _mentioned(expr):
                if kind in known and name not in (*known[kind], "*", END, ""):
                    remedy = suggest(name, dict.fromkeys(known[kind]), "Correct the name.")
                    yield Oversight(f'the row has no "{name}". {remedy}', place)

    def endings(self) -> Iterator[Oversight]:
        """Report terminal states that end nothing, and states that only sound terminal."""
        problem, draw = self._problem, self._problem.drawn.get("terminal")
        settings: list[tuple[Expr | None, Place | None]] = [
            (each["terminal"].formula, each["terminal"].place)
            for each in (problem.givens, *(change.givens for change in problem.what_ifs.values()))
            if "terminal" in each
        ]
        settings += [(option, draw.place) for option in draw.options] if draw else []
        starts = {move.state for move in self._moves}
        dead_ends = {m.to: m.place for m in self._moves if m.to not in starts and m.to != END}
        declared: set[str] = set()
        for setting, place in settings:
            if isinstance(setting, Const):
                declared |= setting.constant
                if not (self._world and setting.constant == self._world.terminal):
                    yield from self._unreached(setting.constant, dead_ends, place)
        world = self._world
        last = {world.states[-1]: world.place} if world and world.kind != "grid" else {}
        for state, place in (dead_ends | last).items():
            if state not in declared and self._is_meant_to_end(state):
                yield Oversight(
                    f'"{state}" is an ordinary state here, so its value would be bootstrapped '
                    f"from. Write end, or add `terminal = {state}` to given; or rename the state.",
                    place,
                )

    def _unreached(
        self, terminal: frozenset[str], dead_ends: Collection[str], place: Place | None
    ) -> Iterator[Oversight]:
        states = self._moving["state"]
        # Of `terminal = win; lose`, one episode reaches only one.
        all_end = bool(dead_ends) and terminal.issuperset(dead_ends)
        for name in sorted(terminal - {*states, END}):
            like = [s for s in states if s not in terminal and is_misspelling(name, s)]
            if like or not (all_end or name in self._listed["state"]):
                remedy = suggest(name, like or dead_ends, "Correct the name, or remove it.")
                yield Oversight(f'no line reaches the terminal state "{name}". {remedy}', place)

    def _is_meant_to_end(self, state: str) -> bool:
        word = "".join(_words(state)).removesuffix("state") or state
        if word == "t" and {"s", "u"} & {name.lower() for name in self._moving["state"]}:
            return False
        says_so = word == "terminal" or is_misspelling(word, "terminal")
        if not says_so and (self._world or word not in _ENDINGS or state in self._listed["state"]):
            return False
        return any(
            ref.names[:1] == (state,) and (formula is None or formula.key != ZERO.key)
            for ref, formula, _ in self._problem.givens.values()
        )


def _mentioned(expr: Expr) -> Iterator[tuple[str, str]]:
    if isinstance(expr, Ref) and expr.name == "visits":
        yield from (("state", arg) for arg in expr.args if isinstance(arg, str))
    elif isinstance(expr, Op):
        for left, right in permutations(expr.args) if expr.op in ("=", "<>") else ():
            if isinstance(left, Ref) and left.args and isinstance(right, Const):
                words = () if isinstance(right.constant, Fraction) else words_of(right.constant)
                yield from ((left.name, word) for word in sorted(words))
        for arg in expr.args:
            yield from _mentioned(arg)


def _like_pairs(names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Pair the names that could be one, in the order given. Numbered names are many and unlike."""
    groups: dict[str, list[str]] = {}
    for name in names:
        digits = "".join(word for word in _words(name) if word.isdigit())
        for key in (digits, f"={_as_digits(name)}"):
            group = groups.setdefault(key, [])
            yield from ((earlier, name) for earlier in group)
            group.append(name)
