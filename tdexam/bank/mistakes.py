"""Reads the Mistakes sheet, and a problem's `traps` and `what if`: the other ways to solve it."""

import re
from collections.abc import Collection, Mapping

from tdexam.bank import statements
from tdexam.bank.model import Mistake
from tdexam.bank.statements import Names
from tdexam.core.kinds import VARIABLES
from tdexam.core.methods import method_name
from tdexam.core.scenario import NUMBER_SETTINGS, SETTINGS, Change, Given
from tdexam.errors import Faults, Place, TdexamError, suggest
from tdexam.notation.expressions import Expr, refs
from tdexam.notation.parser import parse, split
from tdexam.sheets import Row

_WHAT_IF = re.compile(r"([^\W\d]\w*) ?: ?(.+)")


def read_mistake(row: Row, faults: Faults) -> Mistake:
    feedback, methods = (), frozenset[str]()
    with faults.at(row.place("feedback")):
        feedback = statements.fixed_text(row.get("feedback") or row.get("id")).fill({})  # type: ignore[assignment]
    with faults.at(row.place("methods")):
        listed = split(row.get("methods").replace("\n", ";"))
        methods = frozenset(method_name(name) for name in listed if name)
    if not row.get("instead"):
        faults.add("say what is done instead, as in target = R + next.", row.place("instead"))
    change = _change(row.lines("instead"), (), faults)
    return Mistake(row.get("id"), change, feedback, methods, row.place("instead"))


def _change(lines: list[tuple[str, Place]], givens: Collection[str], faults: Faults) -> Change:
    """Read statements that each replace one of `givens`, a kind of step's formula, or a setting."""
    changed: dict[str, Given] = {}
    formulas: dict[str, Expr] = {}
    seen: set[str] = set()
    for line, place in lines:
        with faults.at(place):
            for source in filter(None, split(statements.statement(line))):
                name, _, formula = (piece.strip() for piece in source.partition("="))
                if name.lower() in VARIABLES and (name not in givens or name == "terminal"):
                    formulas[name.lower()] = _formula(name.lower(), formula)
                    statements.once(name.lower(), seen, place, faults)
                    continue
                ref, expr = statements.assignment(source)
                if ref.key not in givens and ref.key not in SETTINGS:
                    remedy = suggest(ref.key, [*VARIABLES, *SETTINGS, *givens])
                    raise TdexamError(f'"{ref.key}" is no kind of step or setting. {remedy}')
                Names([*givens, *NUMBER_SETTINGS]).check([expr])
                statements.once(ref.key, seen, place, faults)
                changed[ref.key] = Given(ref, expr, place)
    return Change(changed, formulas)


def _formula(kind: str, source: str) -> Expr:
    formula, known = parse(source), [*sorted(VARIABLES[kind]), *NUMBER_SETTINGS]
    for ref in refs(formula):
        if ref.key not in known:
            raise TdexamError(f'{kind} has no "{ref.key}". {suggest(ref.key, known)}')
    return formula


def read_traps(
    row: Row, mistakes: Mapping[str, Mistake], givens: Collection[str], faults: Faults
) -> tuple[Mistake, ...] | None:
    """Ids from the Mistakes sheet, or the problem's own: `p = a / b ::: feedback`."""
    if row.get("traps").lower() in ("", "none"):
        return () if row.get("traps") else None
    traps: list[Mistake] = []
    for line, place in row.lines("traps"):
        with faults.at(place):
            if "=" in line:
                instead, _, feedback = line.partition(":::")
                if not feedback.strip():
                    raise TdexamError("add the feedback for the student, after :::")
                change = _change([(instead, place)], givens, faults)
                text = statements.fixed_text(feedback).fill({})
                name = f"{row.get('id')}/{len(traps) + 1}"
                traps.append(Mistake(name, change, text, frozenset(), place))
                continue
            for name in filter(None, re.split(r"[;,\s]+", statements.statement(line))):
                if name.lower() not in mistakes:
                    remedy = suggest(name, mistakes, "Use an id from the Mistakes sheet.")
                    raise TdexamError(f'unknown mistake "{name}". {remedy}')
                traps.append(mistakes[name.lower()])
    return tuple(dict.fromkeys(traps))


def read_what_ifs(row: Row, givens: Collection[str], faults: Faults) -> dict[str, Change]:
    what_ifs: dict[str, Change] = {}
    for line, place in row.lines("what if"):
        with faults.at(place):
            found = _WHAT_IF.fullmatch(statements.statement(line))
            if not found or found[1] in what_ifs:
                raise TdexamError("give each rerun its own name, as in gentle: alpha = 0.1.")
            changed: dict[str, Given] = {}
            what_ifs[found[1]] = Change(changed)
            seen: set[str] = set()
            for source in filter(None, split(found[2])):
                ref, expr = statements.assignment(source)
                if ref.key not in givens and ref.key not in SETTINGS:
                    remedy = suggest(ref.key, [*givens, *SETTINGS], "Change a given or a setting.")
                    raise TdexamError(f'unknown name "{ref.key}". {remedy}')
                Names(givens).check([expr])
                statements.once(ref.key, seen, place, faults)
                changed[ref.key] = Given(ref, expr, place)
    return what_ifs
