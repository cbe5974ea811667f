"""Every method, by the name that a bank gives it. To add one, write it and list it here."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tdexam.core.methods import linear, monte_carlo, multi_step, one_step, planning
from tdexam.core.methods.lookahead import action_taken, best_action, expected_action, state_value
from tdexam.core.work import Work
from tdexam.errors import TdexamError, suggest


class Method(NamedTuple):
    """`reads` says what the lines are: single "steps", whole "episodes", or a "model"."""

    run: Callable[[Work], None]
    reads: str = "steps"
    by_action: bool = False
    learns: bool = True


METHODS = {
    "TD(0)": Method(partial(one_step.td, ahead=state_value)),
    "SARSA": Method(partial(one_step.td, ahead=action_taken), by_action=True),
    "Q-learning": Method(partial(one_step.td, ahead=best_action), by_action=True),
    "Expected SARSA": Method(partial(one_step.td, ahead=expected_action), by_action=True),
    "Double Q-learning": Method(one_step.double_q_learning, by_action=True),
    "expected TD error": Method(one_step.expected_error, "model", learns=False),
    "return": Method(monte_carlo.returns, "episodes", learns=False),
    "first-visit MC": Method(partial(monte_carlo.learn, every_visit=False), "episodes"),
    "every-visit MC": Method(partial(monte_carlo.learn, every_visit=True), "episodes"),
    "n-step TD": Method(multi_step.n_step, "episodes"),
    "n-step SARSA": Method(multi_step.n_step, "episodes", by_action=True),
    "lambda-return": Method(multi_step.lambda_return, "episodes"),
    "TD(lambda)": Method(multi_step.traces, "episodes"),
    "SARSA(lambda)": Method(multi_step.traces, "episodes", by_action=True),
    "linear TD": Method(linear.td),
    "batch TD": Method(planning.batch_td),
    "policy evaluation": Method(planning.policy_evaluation, "model"),
    "value iteration": Method(planning.value_iteration, "model"),
}


def folded(name: str) -> str:
    """Text without the differences that do not matter in a method's name."""
    name = name.lower().replace("λ", "lambda").replace("monte carlo", "mc")
    return re.sub(r"[\s_()$\\\-]", "", name)


_SPELLINGS = {folded(name): name for name in METHODS}


def method_name(written: str) -> str:
    """A method's name as listed above, whatever its case, spaces and hyphens."""
    if name := _SPELLINGS.get(folded(written)):
        return name
    raise TdexamError(f'unknown method "{written}". {suggest(written, METHODS)}')
