"""Methods that work from a model (Sutton & Barto, chapter 4), or count one from data (6.3)."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from tdexam.core.equations import Equation, eliminate
from tdexam.core.methods.lookahead import state_value, values_of
from tdexam.core.optimal import optimal_policy
from tdexam.core.plan import check_size
from tdexam.core.scenario import Move
from tdexam.core.steps import Symbol
from tdexam.core.work import Line, Work, key_of
from tdexam.errors import TdexamError
from tdexam.notation.expressions import ONE, ZERO, Const, Expr, apply, tidy, total
from tdexam.notation.numbers import Fraction


class _Outcome(NamedTuple):
    chance: Expr
    reward: Expr
    line: Line


# For each state, the outcomes of each action. Lines with no action have the action "".
_Model = dict[str, dict[str, list[_Outcome]]]
# Makes a state's value from its actions' values.
_Combine = Callable[[Work, str, dict[str, Expr]], Expr]


def policy_evaluation(work: Work) -> None:
    """V(s) = Σ π(a|s) Σ p·[R + γV(s′)] (eqs. 4.4 and 4.5)."""
    _plan(work, _stated_model(work), _under_policy)


def value_iteration(work: Work) -> None:
    """V(s) = max Σ p·[R + γV(s′)] (eqs. 4.1 and 4.10)."""
    _plan(work, _stated_model(work), _best)


def batch_td(work: Work) -> None:
    """TD(0) replayed to convergence finds the values of the model that the data count out."""
    visits = Counter(move.state for move in work.moves)
    alike: dict[tuple[str, str, object], list[Line]] = {}
    for episode in work.episodes:
        for line in episode:
            if line.k <= len(work.moves):
                alike.setdefault((line.move.state, line.move.to, line.move.reward.key), []).append(
                    line
                )
    model: _Model = {}
    for (state, _, _), lines in alike.items():
        chance = Const(Fraction(len(lines), visits[state]))
        outcome = _Outcome(chance, _reward(work, lines[0].move), lines[0])
        model.setdefault(state, {"": []})[""].append(outcome)
    _solve(work, model, _under_policy)


def _reward(work: Work, move: Move) -> Expr:
    return work.formula("reward", R=work.amount(move.reward, move))


def _stated_model(work: Work) -> _Model:
    leaving = {m.state for m in work.moves if m.to != m.state or m.reward.key != ZERO.key}
    if "sweeps" not in work.givens:
        # Textbooks also write a terminal state as one that only loops, for no reward.
        work.terminal |= {move.state for move in work.moves} - leaving
    model: _Model = {}
    for k, move in enumerate(work.moves, 1):
        if move.state not in work.terminal:
            line = Line(k, move, move.to in work.terminal)
            outcome = _Outcome(work.amount(move.chance or ONE, move), _reward(work, move), line)
            model.setdefault(move.state, {}).setdefault(move.action or "", []).append(outcome)
    for state, actions in model.items():
        for action, outcomes in actions.items():
            of = f"{action} in {state}" if action else state
            work.check_chances([o.chance for o in outcomes], of, outcomes[-1].line.move)
            for _, _, line in outcomes:
                if not line.ends and line.move.to not in model and "sweeps" not in work.givens:
                    raise TdexamError(
                        f"no line starts in {line.move.to}, so its value cannot be found. "
                        f"Correct the name, add its lines, or add `terminal = {line.move.to}`.",
                        line.move.place,
                    )
    return model


def _policy(work: Work, state: str, actions: list[str]) -> list[Expr]:
    if len(actions) == 1:
        return [ONE]
    chances: list[Expr] = [work.givens[key_of(("policy", state, action))] for action in actions]
    move = next(move for move in work.moves if move.state == state)
    work.check_chances(chances, f"the policy in {state}", move)
    return chances


def _under_policy(work: Work, state: str, row: dict[str, Expr]) -> Expr:
    return work.weigh(_policy(work, state, list(row)), list(row.values()))


def _best(work: Work, state: str, row: dict[str, Expr]) -> Expr:
    return row[""] if list(row) == [""] else work.formula("best", values=values_of(row))


def _target(work: Work, outcome: _Outcome, following: Expr | None = None) -> Expr:
    following = following or work.next(outcome.line, state_value)
    return work.formula("target", R=outcome.reward, next=following)


def _action_value(work: Work, outcomes: list[_Outcome]) -> Expr:
    return work.weigh([o.chance for o in outcomes], [_target(work, o) for o in outcomes])


def _row(work: Work, model: _Model, state: str, sweep: str = "") -> dict[str, Expr]:
    """Each action's value, from the values that the table holds now."""
    row = {}
    for action, outcomes in model[state].items():
        row[action] = _action_value(work, outcomes)
        if action:
            row[action] = work.write(
                "action_value", Symbol("Q", (state, action), sweep), row[action]
            )
            work.table["Q", state, action] = row[action]
    return row


def _plan(work: Work, model: _Model, combine: _Combine) -> None:
    work.rules = ["swept" if "sweeps" in work.givens else "exact"]
    if "sweeps" not in work.givens:
        _solve(work, model, combine)
        return
    in_place = work.givens.setting("backups") == "in-place"
    sweeps = work.givens.setting("sweeps")
    check_size(sweeps * len(work.moves))
    for sweep in range(1, sweeps + 1):
        work.enter("sweep", sweep)
        work.held = work.table if in_place else dict(work.table)
        for state in model:
            value = combine(work, state, _row(work, model, state, str(sweep)))
            work.table["V", state] = work.write("backup", Symbol("V", (state,), str(sweep)), value)
        work.after_episode.append(dict(work.table))
    work.held = work.table


def _solve(work: Work, model: _Model, combine: _Combine) -> None:
    """Work back from the ends while that is possible; what is left is a set of equations."""
    work.enter("backwards")
    left = {
        state: {o.line.move.to for each in actions.values() for o in each if not o.line.ends}
        for state, actions in model.items()
    }
    while ready := [
        state for state, successors in left.items() if left.keys().isdisjoint(successors)
    ]:
        for state in ready:
            value = combine(work, state, _row(work, model, state))
            work.table["V", state] = work.write("backup", Symbol("V", (state,)), value)
            del left[state]
    if left:
        _solve_together(work, {state: model[state] for state in left}, combine is _best)


def _solve_together(work: Work, model: _Model, optimal: bool) -> None:
    work.enter("equations")
    followed: dict[str, dict[str, Expr]] = {}
    if optimal:
        best = optimal_policy(
            {
                state: {a: _decided(work, _equation(work, model, o)) for a, o in actions.items()}
                for state, actions in model.items()
            }
        )
        followed = {state: {best[state]: ONE} for state in model}
    else:
        for state, actions in model.items():
            followed[state] = dict(zip(actions, _policy(work, state, list(actions)), strict=True))
    outcomes = {
        state: [
            outcome._replace(chance=tidy("*", [chance, outcome.chance]))
            for action, chance in actions.items()
            for outcome in model[state][action]
        ]
        for state, actions in followed.items()
    }

    def keep(value: Expr) -> Expr:
        return work.write("scratch", Symbol("scratch"), value)

    equations = {}
    for state in model:
        constant, row = _equation(work, model, outcomes[state])
        equations[state] = (keep(constant), {to: keep(x) for to, x in row.items()})
    holds_if = None
    if optimal and any(len(actions) > 1 for actions in model.values()):
        # The same values again, so that testing them does not depend on the test.
        tried = eliminate(equations, ONE, keep, lambda _, x: keep(x))
        work.table |= {("V", state): step for state, step in tried.items()}
        gains = [keep(_gain(work, model[state], tried[state])) for state in model]
        holds_if = apply("<=", [keep(tidy("max", gains)), ZERO])
    values = eliminate(
        equations, ONE, keep, lambda s, x: work.write("solved", Symbol("V", (s,)), x)
    )
    work.table |= {("V", state): step for state, step in values.items()}
    for state, step in values.items():
        step.shows = _action_value(work, outcomes[state])
        step.names, step.holds_if = {"optimal": Const(optimal)}, holds_if
    work.enter("actions")
    for state in model:
        _row(work, model, state)


def _gain(work: Work, actions: dict[str, list[_Outcome]], value: Expr) -> Expr:
    """How much more than a state's value its best action is worth."""
    worth = [_action_value(work, outcomes) for outcomes in actions.values()]
    return tidy("max", worth) - value


def _equation(work: Work, model: _Model, outcomes: list[_Outcome]) -> Equation:
    """A mean target as a constant plus a multiple of each unknown value."""
    constants = []
    row: dict[str, list[Expr]] = {}
    for outcome in outcomes:
        chance = work.formula("chance", p=outcome.chance, outcomes=Const(len(outcomes)))
        unknown = not outcome.line.ends and outcome.line.move.to in model
        constant = _target(work, outcome, ZERO if unknown else None)
        constants.append(chance * constant)
        if unknown:
            slope = _target(work, outcome, ONE) - constant
            row.setdefault(outcome.line.move.to, []).append(chance * slope)
    return total(constants), {to: total(terms) for to, terms in row.items()}


def _decided(work: Work, equation: Equation) -> Equation:
    constant, row = equation
    return work.plan.decide(constant), {to: work.plan.decide(x) for to, x in row.items()}
