"""Finds the settings, tables and clauses of a row that the engine never reads."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from tdexam.bank.model import Oversight
from tdexam.core.scenario import SETTINGS, TABLES, Change, Given, Move, Scenario, axes_of
from tdexam.core.steps import Step, needed_for
from tdexam.core.trace import Trace, solve
from tdexam.core.work import Work
from tdexam.errors import TdexamError
from tdexam.notation.expressions import Const, Ref, refs
from tdexam.variants.sampling import picker, sample
from tdexam.variants.variant import Variant

_MORE_DRAWS = 20
# A what-if's name, or "" for the row itself; and a setting, or a table as `_table` writes it.
_Item = tuple[str, str]


def unused(variant: Variant) -> Iterator[Oversight]:
    """Report what no way of solving the row reads, and no cell names."""
    works, unread = variant.trace.works, _to_be_read(variant)
    for item in _every_read(variant) if unread else ():
        unread.pop(item, None)
        if not unread:
            break
    for (run, _), (ref, _, place) in unread.items():
        what = f"the table {ref.name}" if ref.args else ref.key
        reason, remedy = "", "Use it, print it in the story, or remove it."
        if method := works[run].method.name:
            reason = f": {method} does not read it here"
            remedy = f"Check the method, {'' if run else 'print it in the story, '}or remove it."
            if ref.name in ("policy", "sampling") and works[run].method.off_policy:
                remedy = "To learn off-policy, add `behaviour(A, up) = ...` entries. Or remove it."
        yield Oversight(f"{what} is never used{reason}. {remedy}", place)
    for clause, move in _unread_clauses(variant):
        message = (
            f"`{clause}` is never used: {variant.trace.work.method.name} does not read it here."
        )
        yield Oversight(f"{message} Check the method, or remove it.", move.place)


def _table(name: str, args: tuple[object, ...]) -> str:
    """Name a setting or a table. A bandit's Q(a) is of another table than Q(A, up)."""
    return f"{name}()" if args == ("*",) or axes_of(Ref(name, list(map(str, args)))) else name


def _to_be_read(variant: Variant) -> dict[_Item, Given]:
    problem, work = variant.problem, variant.trace.work
    named = {_table(ref.name, ref.args) for expr, _ in problem.expressions for ref in refs(expr)}
    items: dict[_Item, Given] = {}
    # Starting values are part of a problem even where, as in a sample average, they drop out.
    values = "Q" if work.by_action else "V"
    are_idle = work.moves and (not work.table or any(entry[0] == values for entry in work.table))
    for key, given in problem.givens.items():
        item = _table(given.ref.name, given.ref.args)
        idle = are_idle and item == f"{values}()" and isinstance(given.formula, Const)
        is_table = given.ref.name in TABLES and given.ref.args and "table" not in problem.story
        if (key in SETTINGS or is_table) and not idle and item not in named:
            items.setdefault(("", item), given)
    for run, change in problem.what_ifs.items():
        items |= {(run, k): g for k, g in change.givens.items() if k not in problem.givens}
    return items


def _read(variant: Variant, trace: Trace) -> Iterator[_Item]:
    """List what the plan's steps rest on, and the settings that decided which steps there are."""
    problem = variant.problem
    steps = set(needed_for(step for step in trace.plan.steps.values() if step.kind != "given"))
    steps.update(step for work in trace.works.values() for step in work.givens.shaping.values())
    exprs = [expr for expr, _ in problem.expressions]
    with suppress(TdexamError):
        exprs += [ask.expr for ask in variant.asks]
    for expr in exprs:
        with suppress(TdexamError):
            steps.update(trace.goal(expr).steps)
    for step in steps:
        if step.kind == "given" and step.symbol.args:
            yield "", _table(step.symbol.name, step.symbol.args)
    for name, run in trace.works.items():
        own = problem.what_ifs[name].givens if name else {}
        for key in filter(partial(_reads, run, steps), SETTINGS):
            yield name if key in own else "", key


def _reads(run: Work, steps: set[Step], key: str) -> bool:
    with suppress(TdexamError):
        return key in run.givens.shaping or (key in run.givens and run.givens[key] in steps)
    return False


def _every_read(variant: Variant) -> Iterator[_Item]:
    """Solve the variant, then its traps, then other draws, only for as long as is needed."""
    problem, scenario, pick = variant.problem, variant.scenario, picker("unused")
    yield from _read(variant, variant.trace)
    ways: list[tuple[Scenario, tuple[Change, ...]]] = [
        (scenario.with_numbers({key: word}), ())
        for key, draw in problem.drawn.items()
        for word in (draw.words if key in SETTINGS else ())
    ]
    for each, changes in ways + [(scenario, (trap.change,)) for trap in problem.traps or ()]:
        with suppress(TdexamError):
            yield from _read(variant, solve(each, changes))
    with suppress(TdexamError):
        looped = _read(variant, solve(_looped(variant)))
        yield from (item for item in looped if item[1] in SETTINGS)
    for _ in range(_MORE_DRAWS if problem.walker or variant.plan.shaped_by else 0):
        with suppress(TdexamError):
            if isinstance(drawn := sample(problem, pick), Variant):
                yield from _read(drawn, drawn.trace)


def _with_moves(scenario: Scenario, moves: tuple[Move, ...]) -> Scenario:
    return scenario._replace(situation=replace(scenario.situation, moves=moves, plans={}))


def _looped(variant: Variant) -> Scenario:
    """Make the last line a loop that is taken twice: a lone or final step uses no λ and no ε."""
    situation, work = variant.scenario.situation, variant.trace.work
    if not work.episodes or not work.table:
        return variant.scenario
    last = work.moves[-1]
    state = last.state if last.to in work.terminal else last.to
    action = next(iter(situation.actions.get(state, ())), last.action)
    loop = last._replace(state=state, to=state, action=action, next_action=action)
    return _with_moves(variant.scenario, (loop, loop))


def _unread_clauses(variant: Variant) -> Iterator[tuple[str, Move]]:
    """Find the clauses that the episode's table does not print, and that change no step."""
    problem, work = variant.problem, variant.trace.work
    situation = variant.scenario.situation
    is_printed = {
        "next_action": bool(work.episodes) and "episode" not in problem.tells,
        "table": bool(situation.entries["Q2"]),
    }
    for field, clause in (("next_action", "next action"), ("table", "update Q2")):
        usual = Move._field_defaults[field]
        move = next((move for move in problem.moves if getattr(move, field) != usual), None)
        if move and not is_printed[field]:
            moves = tuple(move._replace(**{field: usual}) for move in situation.moves)
            stated, without = (_with_moves(variant.scenario, m) for m in (situation.moves, moves))
            ways = [(), *((mistake.change,) for mistake in variant.applicable_mistakes)]
            if all(_steps(stated, changes) == _steps(without, changes) for changes in ways):
                yield clause, move


def _steps(scenario: Scenario, changes: tuple[Change, ...]) -> list[object] | None:
    try:
        return list(solve(scenario, changes).plan.steps)
    except TdexamError:
        return None
