"""Every method, by the name that a bank gives it. To add one, write it and list it here."""

import re
from functools import partial

from tdexam.core.methods import (
    linear,
    monte_carlo,
    multi_step,
    off_policy,
    one_step,
    planning,
    policy_gradient,
)
from tdexam.core.methods.lookahead import (
    action_taken,
    best_action,
    expected_action,
    other_table,
    state_value,
)
from tdexam.core.methods.policy_iteration import policy_iteration
from tdexam.core.work import Method
from tdexam.errors import TdexamError, suggest

_for_actions = partial(Method, by_action=True)
_on_episodes = partial(Method, reads="episodes")
_with_traces = partial(_on_episodes, has_traces=True, figure="traces")
_linear = partial(Method, derives=dict.fromkeys("VQ", linear.estimate))
_softmax = partial(Method, derives={"policy": policy_gradient.softmax}, figure="policy")
_planning = partial(Method, reads="model", converges=True, figure="model")


def _monte_carlo(name: str, every_visit: bool) -> Method:
    learn, corrected = (
        partial(run, every_visit=every_visit) for run in (monte_carlo.learn, off_policy.monte_carlo)
    )
    return _on_episodes(name, learn, off_policy=corrected, figure="average")


_LISTED = (
    Method(
        "TD(0)", partial(one_step.td, ahead=state_value), off_policy=off_policy.td, figure="chain"
    ),
    _for_actions("SARSA", partial(one_step.td, ahead=action_taken), figure="chain"),
    _for_actions("Q-learning", partial(one_step.td, ahead=best_action), figure="chain"),
    _for_actions("Expected SARSA", partial(one_step.td, ahead=expected_action), figure="chain"),
    _for_actions("Double Q-learning", partial(one_step.td, ahead=other_table)),
    Method("expected TD error", one_step.expected_error, "model", learns=False, figure="outcomes"),
    _on_episodes("return", monte_carlo.returns, off_policy=off_policy.returns, learns=False),
    _monte_carlo("first-visit MC", every_visit=False),
    _monte_carlo("every-visit MC", every_visit=True),
    _on_episodes("n-step TD", multi_step.n_step, has_n=True),
    _on_episodes("n-step SARSA", multi_step.n_step, by_action=True, has_n=True),
    _on_episodes("lambda-return", multi_step.lambda_return, figure="blend"),
    _with_traces("TD(lambda)", multi_step.traces),
    _with_traces("SARSA(lambda)", multi_step.traces, by_action=True),
    _linear("linear TD", partial(linear.td, ahead=state_value)),
    _linear("linear SARSA", partial(linear.td, ahead=action_taken), by_action=True),
    _linear("linear Q-learning", partial(linear.td, ahead=best_action), by_action=True),
    _linear("linear MC", linear.monte_carlo, "episodes"),
    _planning("batch TD", planning.batch_td, reads="steps"),
    _planning("policy evaluation", planning.policy_evaluation),
    _planning("value iteration", planning.value_iteration, finds_policy=True),
    _planning("policy iteration", policy_iteration, finds_policy=True),
    _planning("counted model", planning.counted_model, reads="steps", finds_policy=True),
    _softmax("REINFORCE", policy_gradient.reinforce, "episodes"),
    _softmax("actor-critic", policy_gradient.actor_critic),
)
METHODS = {method.name: method for method in _LISTED}
# A formula problem's.
NO_METHOD = Method("", lambda work: None, learns=False)


def _folded(name: str) -> str:
    """Drop the differences that do not matter in a method's name."""
    name = name.lower().replace("λ", "lambda").replace("monte carlo", "mc")
    return re.sub(r"[\s_()$\\\-]", "", name)


_SPELLINGS = {_folded(name): name for name in METHODS}


def method_name(written: str) -> str:
    """Spell a method's name as listed above, whatever its case, spaces and hyphens."""
    if name := _SPELLINGS.get(_folded(written)):
        return name
    raise TdexamError(f'unknown method "{written}". {suggest(written, METHODS)}')
