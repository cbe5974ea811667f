"""Each method against a result that is published, or is worked in the comment beside it."""

from fractions import Fraction

import pytest

from tdexam.core.scenario import Change, Given
from tdexam.core.trace import solve
from tdexam.errors import TdexamError
from tdexam.notation.expressions import Const
from tdexam.notation.parser import parse
from tests.banks import variant


def lines(text):
    return text.replace(" | ", "\n")


def results(method, given, episode, *quantities, **columns):
    trace = variant(method, lines(given), lines(episode), **columns).trace
    return [trace[quantity] for quantity in quantities]


def numbers(text):
    return [Fraction(each) for each in text.split()]


CHAIN = "A -> B; reward 0 | B -> end; reward 1"
LOOP = "A -> B; reward 1 | B -> A; reward 2 | A -> end; reward 4"
Q = "Q(A, l) = 1 | Q(A, r) = 0 | Q(B, l) = 2 | Q(B, r) = 6 | alpha = 0.5 | gamma = 0.5"
Q_STEP = "A -> B; action l; reward 1; next action l"


@pytest.mark.parametrize(
    ("method", "settings", "expected"),
    [
        ("TD(0)", "order = forward", "0 0.5"),
        ("TD(0)", "updates = offline", "0 0.5"),
        ("TD(0)", "order = reverse", "0.25 0.5"),
        ("TD(0)", "episodes = 2", "0.25 0.75"),
        ("batch TD", "order = forward", "1 1"),
        ("TD(lambda)", "lambda = 0.5", "0.25 0.5"),
    ],
)
def test_forward_offline_reversed_and_batch_are_different_things(method, settings, expected):
    given = f"alpha = 0.5 | gamma = 1 | V(*) = 0 | {settings}"
    assert results(method, given, CHAIN, "final(A)", "final(B)") == numbers(expected)


def test_offline_adds_increments_made_from_the_held_table():
    # Errors from the held table are 1 + 2 - 0 = 3, 2 + 0 - 2 = 0 and 4 - 0 = 4.
    given = "alpha = 0.5 | gamma = 1 | V(A) = 0 | V(B) = 2 | updates = offline"
    assert results("TD(0)", given, LOOP, "delta(2)", "final(A)") == numbers("0 3.5")


def test_a_terminal_state_counts_as_zero_whatever_the_table_lists():
    given = "alpha = 0.1 | gamma = 1 | V(B) = 0.8 | V(C) = 9 | terminal = C"
    asked = ("next(1)", "final(B)", "V(C)", "final(C)")
    assert results("TD(0)", given, "B -> C; reward 1", *asked) == numbers("0 0.82 9 0")


def test_no_float_residue():
    given = "alpha = 1 | gamma = 1 | V(A) = 0.3 | V(B) = 0.2"
    assert results("TD(0)", given, "A -> B; reward 0.1", "delta(1)") == [0]


def test_the_expected_error_weighs_each_outcome():
    model = "W -> end; reward 10; chance 0.2 | W -> end; reward 0; chance 0.8"
    found = results("expected TD error", "gamma = 1 | V(W) = 5", model, "delta(2)", "mean_delta")
    assert found == numbers("-5 -3")


@pytest.mark.parametrize(
    ("method", "more", "target"),
    [
        ("SARSA", "epsilon = 0.2", "2"),  # 1 + 0.5 × 2
        ("Q-learning", "epsilon = 0.2", "4"),  # 1 + 0.5 × 6
        ("Expected SARSA", "epsilon = 0.2", "3.8"),  # 1 + 0.5 × (0.9 × 6 + 0.1 × 2)
        ("Expected SARSA", "policy(B, l) = 0.75 | policy(B, r) = 0.25", "2.5"),
        ("Double Q-learning", "Q2(B, l) = 50 | Q2(B, r) = 8", "5"),  # Q selects r: 1 + 0.5 × 8
    ],
)
def test_control_methods_differ_in_what_they_bootstrap_from(method, more, target):
    assert results(method, f"{Q} | {more}", Q_STEP, "target(1)") == numbers(target)


def test_double_q_learning_can_update_its_second_table():
    # Q2 selects l, which Q values at 2: 10 + 0.5 × (1 + 0.5 × 2 - 10) = 6.
    given = f"{Q} | Q2(A, l) = 10 | Q2(B, l) = 50 | Q2(B, r) = 8"
    asked = ("final_Q2(A, l)", "final(A, l)")
    assert results("Double Q-learning", given, f"{Q_STEP}; update Q2", *asked) == numbers("6 1")


def test_greedy_gives_every_action_of_a_tie():
    given = "alpha = 1 | gamma = 1 | Q(A, l) = 0 | Q(A, m) = 1 | Q(A, r) = 3"
    found = results(
        "Q-learning", given, "A -> end; action l; reward 3", "greedy(A)", "change(A, l)"
    )
    assert found == [{"l", "r"}, "rises"]


def test_returns_of_sutton_and_barto_exercise_3_8():
    episode = "a -> b; reward -1 | b -> c; reward 2 | c -> d; reward 6 | d -> e; reward 3"
    asked = [f"return({k})" for k in range(1, 6)]
    found = results("return", "gamma = 0.5", f"{episode} | e -> end; reward 2", *asked)
    assert found == numbers("2 6 8 4 2")


@pytest.mark.parametrize(
    ("method", "given", "value"),
    [
        ("first-visit MC", "V(A) = 99", "7"),
        ("every-visit MC", "V(A) = 99", "5.5"),
        ("every-visit MC", "V(*) = 1 | alpha = 0.5", "4"),  # 1, then 4, then 4
    ],
)
def test_monte_carlo(method, given, value):
    assert results(method, f"gamma = 1 | {given}", LOOP, "final(A)") == numbers(value)


@pytest.mark.parametrize(("kind", "traces"), [("accumulating", "1.16 0.4"), ("replacing", "1 0.4")])
def test_traces_fade_by_gamma_lambda(kind, traces):
    given = f"alpha = 0.5 | gamma = 0.8 | lambda = 0.5 | V(*) = 0 | trace = {kind}"
    assert results("TD(lambda)", given, LOOP, "trace(3, A)", "trace(3, B)") == numbers(traces)


def test_n_step_returns_take_gamma_to_the_n():
    given = "alpha = 1 | gamma = 0.5 | n = 2 | V(A) = 8 | V(B) = 0"  # 1 + 0.5 × 2 + 0.25 × 8
    assert results("n-step TD", given, LOOP, "target(1)", "return(1)") == numbers("4 3")


def test_the_random_walk_of_sutton_and_barto_example_6_2():
    found = results(
        "policy evaluation", "gamma = 1", "", "final(A)", "final(D)", world="walk A; B; C; D; E"
    )
    assert found == numbers("1/6 4/6")


@pytest.mark.parametrize(
    ("more", "values"), [("", "-14 -20 -22"), (" | sweeps = 2", "-1.75 -2 -2")]
)
def test_the_grid_of_sutton_and_barto_example_4_1(more, values):
    world = "grid 4 by 4\ngoal A1; D4; reward -1\nstep reward -1"
    given, asked = (
        f"gamma = 1 | V(*) = 0 | policy(*) = 1/4{more}",
        ("final(B1)", "final(C1)", "final(D1)"),
    )
    assert results("policy evaluation", given, "", *asked, world=world) == numbers(values)


def test_the_grid_of_russell_and_norvig_figure_17_3():
    # They charge the step on entering a terminal square too, so its reward here is 0.04 less.
    world = lines("grid 3 by 4 | wall B2 | goal D1; reward 0.96 | pit D2; reward -1.04")
    world += lines(" | step reward -0.04 | slip 0.2")
    asked = ("final(A3)", "final(C1)", "final(D3)", "greedy(C3)")
    *values, action = results("value iteration", "gamma = 1", "", *asked, world=world)
    assert [round(float(value), 3) for value in values] == [0.705, 0.918, 0.388]
    assert action == {"left"}


@pytest.mark.parametrize(
    ("method", "model"),
    [
        ("policy evaluation", "A -> B; reward 1 | B -> A; reward 1"),
        ("batch TD", "A -> B; reward 1 | B -> A; reward 1"),
        ("value iteration", "A -> A; action stay; reward 1 | A -> end; action go; reward 5"),
        ("value iteration", "A -> A; action stay; reward 0 | A -> end; action go; reward -5"),
        ("value iteration", "A -> A; action stay; reward -1"),
    ],
)
def test_a_model_with_no_finite_value_says_so(method, model):
    with pytest.raises(TdexamError, match="no finite value"):
        results(method, "gamma = 1", model, "final(A)")


def test_one_solve_gives_the_key_a_counterfactual_a_mistake_and_follow_through():
    given = lines("alpha = 0.5 | gamma = 0.5 | V(A) = 1 | V(B) = 4")
    scenario = variant("TD(0)", given, "A -> B; reward 2").scenario
    gentle = Change({"alpha": Given(parse("alpha"), Const(Fraction("0.1")))})
    no_discount = Change(formulas={"target": parse("R + next")})
    assert solve(scenario)["final(A)"] == Fraction("2.5")
    assert solve(scenario, (gentle,))["final(A)"] == Fraction("1.3")
    assert solve(scenario, (no_discount,))["final(A)"] == Fraction("3.5")
    assert solve(scenario, pins={parse("delta(1)"): Fraction(10)})["final(A)"] == 6
    worked = [
        step.kind for step in solve(scenario).steps if step.kind in ("target", "delta", "new")
    ]
    assert worked == ["target", "delta", "new"]


def test_a_pin_reaches_a_what_if_that_shares_the_step():
    given = lines("alpha = 0.5 | gamma = 1 | V(*) = 0")
    rerun = {"what if": "backward: order = reverse"}
    scenario = variant("TD(0)", given, lines(CHAIN), **rerun).scenario
    assert solve(scenario, pins={parse("final(B)"): Fraction(8)})["backward.final(A)"] == 4
