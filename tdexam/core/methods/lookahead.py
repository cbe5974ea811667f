"""What a method bootstraps from. This is where TD(0), SARSA and Q-learning differ."""

from collections.abc import Mapping

from tdexam.core.steps import Symbol
from tdexam.core.work import Line, Work, key_of
from tdexam.errors import TdexamError
from tdexam.notation.expressions import Const, Expr, Op, apply

ANY_ACTION = "·"


def state_value(work: Work, line: Line) -> Expr:
    """The next state's value (Sutton & Barto, eq. 6.2)."""
    return work.read(("V", line.move.to))


def action_taken(work: Work, line: Line) -> Expr:
    """The value of the action that is taken next (eq. 6.7)."""
    if line.next_action is None:
        raise TdexamError("this method needs the next action. Add `; next action up`.")
    return work.read(("Q", line.move.to, line.next_action))


def on_policy(work: Work, line: Line) -> Expr:
    return action_taken(work, line) if work.by_action else state_value(work, line)


def best_action(work: Work, line: Line) -> Expr:
    """The best next action's value, whichever is taken (eq. 6.8)."""
    state = line.move.to
    return work.step("best", Symbol("best", (state, ANY_ACTION)), values=values_of(work.row(state)))


def expected_action(work: Work, line: Line) -> Expr:
    """The mean next action value under the policy (eq. 6.9)."""
    state = line.move.to
    row, symbol = work.row(state), Symbol("expected", (state, ANY_ACTION))
    keys = [key_of(("policy", state, action)) for action in row]
    if not any(key in work.givens for key in keys):
        return work.step("expected", symbol, values=values_of(row), actions=Const(len(row)))
    work.rules[0] = "stated-policy"
    chances = [work.givens[key] for key in keys]
    work.check_chances(chances, f"the policy in {state}", line.move)
    return work.write("weighted", symbol, work.weigh(chances, list(row.values())))


def other_table(work: Work, line: Line) -> Expr:
    """The table being updated selects, and the other evaluates (eq. 6.10).

    A tie goes to the action given first.
    """
    state, own = line.move.to, line.move.table
    rival = "Q" if own == "Q2" else "Q2"
    selecting, evaluating = work.row(state, own), work.row(state, rival)
    selected = work.write("greedy", Symbol("selected"), argmax(selecting, "first_argmax"))
    *others, (_, other) = evaluating.items()
    for action, value in reversed(others):
        other = apply("if", [apply("=", [selected, Const(action)]), value, other])
    names = {"other": other, "values": values_of(selecting), "other_values": values_of(evaluating)}
    step = work.step("evaluated", Symbol(rival, (state, "a*")), **names)
    step.shows = None if step.formula is other else step.formula
    return step


def values_of(row: Mapping[str, Expr]) -> Expr:
    return Op("list", list(row.values()))


def argmax(row: Mapping[str, Expr], op: str = "argmax") -> Expr:
    return Op(op, [x for action, value in row.items() for x in (Const(action), value)])
