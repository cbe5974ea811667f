"""Methods that must agree, on random episodes; and each against the textbook's loop."""

import random
from collections import Counter
from fractions import Fraction
from itertools import pairwise

import pytest

from tests.banks import variant

STATES, ACTIONS = "ABCD", ("l", "r")
pytestmark = pytest.mark.parametrize("seed", range(12))


class Case:
    def __init__(self, seed):
        draw = random.Random(seed)
        self.alpha, self.gamma, self.lam = (Fraction(draw.randint(1, 10), 10) for _ in range(3))
        self.v = {s: Fraction(draw.randint(-20, 20), 4) for s in STATES}
        self.q = {(s, a): draw.randint(-5, 5) for s in STATES for a in ACTIONS}
        self.episodes = []
        for _ in range(draw.randint(1, 3)):
            path = [*draw.choices(STATES, k=draw.randint(1, 12)), "end"]
            steps = pairwise(path)
            self.episodes.append(
                [(s, draw.choice(ACTIONS), draw.randint(-5, 5), to) for s, to in steps]
            )
        self.steps = [step for episode in self.episodes for step in episode]

    def solve(self, method, *settings, episode=None):
        by_action = "SARSA" in method or "Q-" in method
        given = [f"alpha = {self.alpha}", f"gamma = {self.gamma}", *settings]
        given += [f"Q({s}, {a}) = {x}" for (s, a), x in self.q.items()] if by_action else []
        given += [f"V({s}) = {x}" for s, x in self.v.items()] if "linear" not in method else []
        lines = [
            f"{s} -> {to}; reward {r}" + f"; action {a}" * by_action for s, a, r, to in self.steps
        ]
        trace = variant(method, "\n".join(given), "\n".join(episode or lines)).trace
        if by_action:
            return {(s, a): trace[f"final({s}, {a})"] for s, a in self.q}
        return {s: trace[f"final({s})"] for s in STATES}


def test_lambda_0_and_n_1_are_td_0(seed):
    case = Case(seed)
    td = case.solve("TD(0)")
    assert case.solve("TD(lambda)", "lambda = 0") == td
    assert case.solve("lambda-return", "lambda = 0") == td
    assert case.solve("n-step TD", "n = 1") == td


def test_lambda_0_and_n_1_are_sarsa(seed):
    case = Case(seed)
    assert case.solve("SARSA(lambda)", "lambda = 0") == case.solve("SARSA")
    assert case.solve("n-step SARSA", "n = 1") == case.solve("SARSA")


def test_a_large_n_is_monte_carlo(seed):
    case = Case(seed)
    assert case.solve("n-step TD", "n = 1000") == case.solve("every-visit MC")


def test_offline_td_lambda_is_the_offline_lambda_return(seed):
    case = Case(seed)
    settings = (f"lambda = {case.lam}", "updates = offline")
    assert case.solve("TD(lambda)", *settings) == case.solve("lambda-return", *settings)


def test_expected_sarsa_with_no_exploring_is_q_learning(seed):
    case = Case(seed)
    assert case.solve("Expected SARSA", "epsilon = 0") == case.solve("Q-learning")


def test_one_hot_linear_td_is_tabular(seed):
    case = Case(seed)
    weights = [f"weight({i}) = {case.v[s]}" for i, s in enumerate(STATES, 1)]
    features = [f"feature({s}, {i}) = 1" for i, s in enumerate(STATES, 1)]
    assert case.solve("linear TD", *weights, *features, "feature(*) = 0") == case.solve("TD(0)")


def test_batch_td_evaluates_the_counted_model_and_leaves_no_mean_error(seed):
    case = Case(seed)
    visits = Counter(s for s, *_ in case.steps)
    model = [f"{s} -> {to}; reward {r}; chance 1/{visits[s]}" for s, _, r, to in case.steps]
    values = case.solve("batch TD")
    assert values == case.solve("policy evaluation", episode=model)
    errors = Counter()
    for s, _, r, to in case.steps:
        errors[s] += r + case.gamma * values.get(to, 0) - values[s]
    assert not any(errors.values())


def test_td_lambda_is_the_textbooks_loop(seed):
    case = Case(seed)
    v = dict(case.v)
    for episode in case.episodes:
        e = dict.fromkeys(STATES, 0)
        for s, _, r, to in episode:
            delta = r + case.gamma * v.get(to, 0) - v[s]
            e = {x: case.gamma * case.lam * e[x] + (x == s) for x in STATES}
            v = {x: v[x] + case.alpha * delta * e[x] for x in STATES}
    assert case.solve("TD(lambda)", f"lambda = {case.lam}") == v


def test_n_step_td_is_the_textbooks_loop(seed):
    case, n = Case(seed), 3
    v = dict(case.v)
    for episode in case.episodes:
        for t, (s, *_) in enumerate(episode):
            ahead = episode[t : t + n]
            g = sum(case.gamma**i * r for i, (_, _, r, _) in enumerate(ahead))
            v[s] += case.alpha * (g + case.gamma**n * v.get(ahead[-1][3], 0) - v[s])
    assert case.solve("n-step TD", f"n = {n}") == v


def test_q_learning_is_the_textbooks_loop(seed):
    case = Case(seed)
    q = dict(case.q)
    for s, a, r, to in case.steps:
        best = max(q.get((to, b), 0) for b in ACTIONS)
        q[s, a] += case.alpha * (r + case.gamma * best - q[s, a])
    assert case.solve("Q-learning") == q


def test_exact_value_iteration_meets_the_optimality_equation(seed):
    case = Case(seed)
    case.gamma = Fraction(9, 10)
    tries = Counter((s, a) for s, a, *_ in case.steps)
    model = [
        f"{s} -> {to}; action {a}; reward {r}; chance 1/{tries[s, a]}" for s, a, r, to in case.steps
    ]
    v, q = case.solve("value iteration", episode=model), Counter()
    for s, a, r, to in case.steps:
        q[s, a] += (r + case.gamma * v.get(to, 0)) / tries[s, a]
    assert all(v[s] == max(x for (state, _), x in q.items() if state == s) for s, _ in tries)
