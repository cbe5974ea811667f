"""Reads the `given` column."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod

from tdexam import limits
from tdexam.bank import statements
from tdexam.bank.model import Draw, GivenLine, Statement
from tdexam.core.givens import RATES, rate_bound
from tdexam.core.methods import METHODS
from tdexam.core.scenario import END, TABLES, Given, Move, axes_of
from tdexam.core.work import Method
from tdexam.errors import Faults, Place, TdexamError, suggest
from tdexam.notation.expressions import Const, Expr, Op, Ref, as_text, evaluate, refs
from tdexam.notation.parser import parse
from tdexam.sheets import Row

_LINE = re.compile(statements.NAME + r"\s*(.*)")
_SO_THAT = re.compile(r"so that (.*)", re.I)


@dataclass
class ParsedGivens:
    givens: dict[str, Given] = field(default_factory=dict)
    draws: dict[str, Draw] = field(default_factory=dict)
    equations: dict[str, Statement] = field(default_factory=dict)
    wildcards: dict[str, list[str]] = field(default_factory=dict)
    # The entries of every line with a `*`, whatever their values.
    starred: dict[str, list[str]] = field(default_factory=dict)


def read_lines(row: Row, faults: Faults) -> list[GivenLine]:
    lines: dict[str, GivenLine] = {}
    for source, place in row.lines("given"):
        with faults.at(place):
            found = _LINE.fullmatch(statements.statement(source))
            if not found:
                raise _unreadable(source)
            ref = statements.target(found[1])
            if ref.key in lines:
                raise TdexamError(f"{ref.key} is given twice. Remove one of the lines.")
            lines[ref.key] = GivenLine(ref, None, place)
            lines[ref.key] = GivenLine(ref, _how(ref, found[2], place), place)
    return list(lines.values())


def _unreadable(source: str) -> TdexamError:
    return TdexamError(
        f'cannot read "{source[:60]}". Write one statement on a line: '
        "`R = 2`, `R from 1 to 5`, `R one of 1; 2` or `R so that ...`."
    )


def _how(ref: Ref, source: str, place: Place) -> Expr | Draw | Statement:
    how: Expr | Draw | None
    if found := _SO_THAT.fullmatch(source):
        equation = parse(found[1])
        if not isinstance(equation, Op) or equation.op != "=" or "*" in ref.args:
            raise TdexamError("so that solves one equation for one name. Write, say, delta(1) = 0.")
        return Statement(equation.args[0] - equation.args[1], found[1], place)
    if source.startswith("="):
        how = statements.value_of(ref.key, source[1:].strip())
    elif not (how := statements.draw(ref.key, source, place)):
        raise _unreadable(f"{ref.key} {source}")
    if ref.key in RATES:
        ends = how.options or (how.low, how.high) if isinstance(how, Draw) else (how,)
        for end in ends:
            check = rate_bound(ref.key, end, place)
            if isinstance(end, Const) and not evaluate(check.holds, {}):
                raise TdexamError(check.message.format(as_text(end.constant)))
    return how


def methods_of(lines: Sequence[GivenLine]) -> list[Method]:
    """List the row's method, or those that it draws from."""
    hows = [line.how for line in lines if line.ref.key == "method" and line.how]
    options = [each for how in hows for each in (how.options if isinstance(how, Draw) else [how])]
    return [METHODS[each.constant] for each in options if isinstance(each, Const)]


class _Domain:
    """Every state, action and feature that the row names, in the order first met."""

    def __init__(
        self, lines: Sequence[GivenLine], moves: Sequence[Move], exits: Iterable[str]
    ) -> None:
        states = [name for move in moves for name in (move.state, move.to)]
        actions = [a for move in moves for a in (move.action, move.next_action) if a]
        named = {"state": states, "action": actions, "index": list[str]()}
        for ref in (line.ref for line in lines if axes_of(line.ref)):
            for kind, name in zip(axes_of(ref), ref.names, strict=True):
                named[kind].append(name)
        self._by_action = any(method.by_action for method in methods_of(lines))
        # The actions of each state that has features of its own.
        self._featured: dict[str, set[str | None]] = {}
        for ref in (line.ref for line in lines if len(axes_of(line.ref)) == 3):
            self._by_action = True
            self._featured.setdefault(ref.names[0], set()).add(ref.names[1])
        for move in moves:
            self._featured.get(move.state, set()).add(move.action)
            self._featured.get(move.to, set()).add(move.next_action)
        unnamed = {"*", END, *exits}
        states = [s for s in [m.state for m in moves] + states if s not in unnamed]
        self._names = {
            kind: [name for name in dict.fromkeys(names) if name != "*"]
            for kind, names in (named | {"state": states}).items()
        }

    def covered(self, ref: Ref) -> list[Ref]:
        if ref.name not in TABLES:
            raise TdexamError(f"* stands for the entries of a table. {suggest(ref.name, TABLES)}")
        table = TABLES[ref.name]
        kinds = (
            (ref.args != ("*",) and axes_of(ref))
            or (self._by_action and table.or_axes)
            or table.axes
        )
        axes = [self._names[kind] for kind in kinds]
        names = ref.names * len(axes) if ref.args == ("*",) else ref.names
        axes = [axis if name == "*" else [name] for axis, name in zip(axes, names, strict=True)]
        if prod(map(len, axes)) > limits.GIVENS:
            raise TdexamError(f"{ref.key} covers over {limits.GIVENS:,} entries. Name fewer.")
        # Filling in the rest of the features must not give a state more actions.
        own = self._featured if len(axes) == 3 and names[1] == "*" else {}
        return [
            Ref(ref.name, each)
            for each in product(*axes)
            if each[0] not in own or not own[each[0]].isdisjoint((each[1], "*"))
        ]


def expand(
    lines: Sequence[GivenLine], moves: Sequence[Move], exits: Iterable[str], faults: Faults
) -> ParsedGivens:
    """Spell out each `*`. An entry's own line wins, then the line with fewer stars."""
    domain, result = _Domain(lines, moves, exits), ParsedGivens()
    owner = {line.ref.key: line for line in lines if "*" not in line.ref.args}
    covers: dict[str, list[Ref]] = {}
    starred = [line for line in lines if "*" in line.ref.args]
    for line in sorted(starred, key=lambda line: set(line.ref.args) == {"*"}):
        with faults.at(line.place):
            covers[line.ref.key] = [r for r in domain.covered(line.ref) if r.key not in owner]
            owner |= dict.fromkeys((ref.key for ref in covers[line.ref.key]), line)
    if len(owner) > limits.GIVENS:
        faults.add(f"there are over {limits.GIVENS:,} givens. Use fewer.", lines[-1].place)
        return result
    for line in lines:
        ref, how, place = line
        if isinstance(how, Expr | Draw):
            with faults.at(place):
                _check_order(how.exprs if isinstance(how, Draw) else [how], result, owner)
        entries = covers.get(ref.key, []) if "*" in ref.args else [ref]
        if "*" in ref.args:
            result.starred[ref.key] = [entry.key for entry in entries]
            if isinstance(how, Const):
                result.wildcards[ref.key] = result.starred[ref.key]
        for entry in entries:
            result.givens[entry.key] = Given(entry, how if isinstance(how, Expr) else None, place)
            if isinstance(how, Draw):
                result.draws[entry.key] = how
            elif isinstance(how, Statement):
                result.equations[entry.key] = how
    return result


def _check_order(exprs: Sequence[Expr], above: ParsedGivens, everywhere: Iterable[str]) -> None:
    for ref in (ref for expr in exprs for ref in refs(expr)):
        if ref.key not in above.givens and ref.key in everywhere:
            raise TdexamError(f"{ref.key} is used before it is given. Move its line above this.")


def draw_order(found: ParsedGivens, also: Iterable[Expr], faults: Faults) -> dict[str, Draw | Expr]:
    """The draws, each after the derived givens that it needs. `also` are needed after them all."""
    early: set[str] = set()
    needs = [(expr, draw.place) for draw in found.draws.values() for expr in draw.exprs]
    needs += [(expr, None) for expr in also]
    while needs:
        expr, place = needs.pop()
        for ref in refs(expr):
            given = found.givens.get(ref.key)
            if given is None or ref.key in found.equations:
                message = f"{ref.key} is not known when this is drawn. Use require instead."
                faults.add(message, place or next(iter(found.givens.values())).place)
            elif given.formula is not None and ref.key not in early:
                early.add(ref.key)
                needs.append((given.formula, place))
    return {
        key: found.draws[key] if given.formula is None else given.formula
        for key, given in found.givens.items()
        if key in found.draws or key in early
    }
