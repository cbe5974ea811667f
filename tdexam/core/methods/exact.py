"""Solves a model's Bellman equations exactly."""

from tdexam.core.equations import Equation, eliminate
from tdexam.core.methods.models import (
    Combine,
    Model,
    Outcome,
    action_value,
    action_values,
    best_of,
    following,
    outcome_target,
    stated_policy,
)
from tdexam.core.optimal import optimal_policy
from tdexam.core.steps import Symbol
from tdexam.core.work import Work
from tdexam.notation.expressions import ONE, ZERO, Const, Expr, apply, tidy, total


def solve_exactly(work: Work, model: Model, combine: Combine, round: int = 0) -> None:
    """Work back from the ends while that is possible; what is left is a set of equations.

    A `round` of policy iteration numbers the values, and has one heading.
    """
    work.enter("evaluation" if round else "backwards", round)
    lower = str(round or "")
    left = {
        state: {o.line.move.to for each in actions.values() for o in each if not o.line.ends}
        for state, actions in model.items()
    }
    while ready := [
        state for state, successors in left.items() if left.keys().isdisjoint(successors)
    ]:
        for state in ready:
            value = combine(work, state, action_values(work, model, state))
            work.table["V", state] = work.write("backup", Symbol("V", (state,), lower), value)
            del left[state]
    if left:
        work.enter("evaluation" if round else "equations", round)
        _solve_together(work, {state: model[state] for state in left}, combine is best_of, lower)


def _solve_together(work: Work, model: Model, optimal: bool, lower: str) -> None:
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
            followed[state] = dict(
                zip(actions, stated_policy(work, state, list(actions)), strict=True)
            )
    outcomes = {state: following(model[state], followed[state]) for state in model}

    keep = work.scratch
    equations = {}
    for state in model:
        constant, row = _equation(work, model, outcomes[state])
        equations[state] = (keep(constant), {to: keep(x) for to, x in row.items()})
    chooses = optimal and any(len(actions) > 1 for actions in model.values())
    if chooses:
        # The same values again, so that testing them does not depend on the test.
        tried = eliminate(equations, ONE, keep, lambda _, x: keep(x))
        work.table |= {("V", state): step for state, step in tried.items()}
        gains = [keep(_gain(work, model[state], tried[state])) for state in model]
        work.assumed = apply("<=", [keep(tidy("max", gains)), ZERO])
    values = eliminate(
        equations, ONE, keep, lambda s, x: work.write("solved", Symbol("V", (s,), lower), x)
    )
    work.table |= {("V", state): step for state, step in values.items()}
    for state, step in values.items():
        step.shows = action_value(work, outcomes[state])
        step.names = {"optimal": Const(chooses)}
    work.enter("actions")
    for state in model:
        action_values(work, model, state)


def _gain(work: Work, actions: dict[str, list[Outcome]], value: Expr) -> Expr:
    """How much more than a state's value its best action is worth."""
    worth = [action_value(work, outcomes) for outcomes in actions.values()]
    return tidy("max", worth) - value


def _equation(work: Work, model: Model, outcomes: list[Outcome]) -> Equation:
    """A mean target as a constant plus a multiple of each unknown value."""
    constants = []
    row: dict[str, list[Expr]] = {}
    for outcome in outcomes:
        chance = work.formula("chance", p=outcome.chance, outcomes=Const(len(outcomes)))
        unknown = not outcome.line.ends and outcome.line.move.to in model
        constant = outcome_target(work, outcome, ZERO if unknown else None)
        constants.append(chance * constant)
        if unknown:
            slope = outcome_target(work, outcome, ONE) - constant
            row.setdefault(outcome.line.move.to, []).append(chance * slope)
    return total(constants), {to: total(terms) for to, terms in row.items()}


def _decided(work: Work, equation: Equation) -> Equation:
    constant, row = equation
    return work.plan.decide(constant), {to: work.plan.decide(x) for to, x in row.items()}
