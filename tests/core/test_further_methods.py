"""Policy iteration, changing step sizes, linear control, counted models, off-policy learning and
policy gradients, against values worked by hand and against plain loops."""

import math
import random
from fractions import Fraction as F
from itertools import pairwise

import pytest

import tdexam
from tests.banks import variant

SEEDS = pytest.mark.parametrize("seed", range(10))


def solved(method, given, lines, *asked, **columns):
    trace = variant(method, given.replace(" | ", "\n"), lines.replace(" | ", "\n"), **columns).trace
    return [trace[each] for each in asked]


# Under (a, stay): V(B) = 0, and V(A) = 1. Going from B pays 8, and A's b leads to B.
CHOICES = (
    "A -> end; action a; reward 1 | A -> B; action b; reward 0 | "
    "B -> B; action stay; reward 0 | B -> end; action go; reward 8"
)
START = "gamma = 0.5 | policy(*) = 0 | policy(A, a) = 1 | policy(B, stay) = 1"


def test_policy_iteration_round_by_round():
    asked = ["after(1, A)", "after(1, A, b)", "greedy(1, A)", "greedy(1, B)", "after(2, A)"]
    asked += ["after(2, B)", "greedy(2, A)", "after(3, A)", "after(9, A)", "final(A)", "greedy(A)"]
    assert solved("policy iteration", START, CHOICES, *asked) == [
        1,
        0,
        "a",
        "go",
        1,
        8,
        "b",
        4,
        4,
        4,
        "b",
    ]


def test_rounds_stop_policy_iteration_early():
    given = f"{START} | rounds = 2"
    assert solved("policy iteration", given, CHOICES, "final(A)", "greedy(A)") == [1, "b"]


@pytest.mark.parametrize(
    ("policy", "chosen"),
    [("0; 0; 1", "c"), ("0; 1; 0", "b"), ("1; 0; 0", "b"), ("0.5; 0; 0.5", "b")],
)
def test_a_tie_keeps_the_current_action_or_takes_the_first(policy, chosen):
    lines = " | ".join(
        f"A -> end; action {a}; reward {r}" for a, r in zip("abc", (1, 3, 3), strict=True)
    )
    given = " | ".join(
        f"policy(A, {a}) = {p}" for a, p in zip("abc", policy.split(";"), strict=True)
    )
    assert solved("policy iteration", f"gamma = 1 | {given}", lines, "greedy(1, A)") == [chosen]


@SEEDS
def test_policy_iteration_and_value_iteration_agree(seed):
    draw, lines = random.Random(seed), []
    for state, action in ((s, a) for s in "ABCD" for a in "lr"):
        p = F(draw.randint(1, 9), 10)
        for to, chance in zip(draw.sample([*"ABCD", "end"], 2), (p, 1 - p), strict=True):
            lines.append(
                f"{state} -> {to}; action {action}; chance {chance}; reward {draw.randint(-5, 5)}"
            )
    given, asked = f"gamma = {F(draw.randint(1, 9), 10)}", [f"final({s})" for s in "ABCD"]
    iterated = solved("policy iteration", f"{given} | policy(*) = 0.5", "\n".join(lines), *asked)
    assert iterated == solved("value iteration", given, "\n".join(lines), *asked)


def test_the_best_action_after_each_sweep():
    given = "gamma = 0.5 | sweeps = 2 | V(*) = 0"
    best = solved("value iteration", given, CHOICES, "greedy(1, A)", "greedy(2, A)")
    assert best == [{"a"}, {"b"}]


@SEEDS
def test_one_over_count_is_the_sample_average(seed):
    draw = random.Random(seed)
    pulls = [(draw.choice("AB"), draw.randint(-9, 9)) for _ in range(9)] + [("A", 1)]
    lines = " | ".join(f"{state} -> end; reward {reward}" for state, reward in pulls)
    rewards = [reward for state, reward in pulls if state == "A"]
    for method in ("TD(0)", "every-visit MC", "lambda-return"):
        given = "gamma = 1 | lambda = 0.5 | alpha = 1 / count | V(*) = 77"
        assert solved(method, given, lines, "final(A)") == [F(sum(rewards), len(rewards))]


def test_a_step_size_by_episode_in_a_what_if_and_through_another_given():
    # α is 1/2, then 1/3: 0 → 3 → 4. With α = 1/4 throughout: 0 → 1.5 → 2.625.
    given = "gamma = 1 | episodes = 2 | V(A) = 0 | c = 1 | rate = c / (episode + 1) | alpha = rate"
    columns = {"what if": "flat: alpha = 0.25\nmean: alpha = 1 / count"}
    asked = ("final(A)", "flat.final(A)", "mean.final(A)")
    assert solved("TD(0)", given, "A -> end; reward 6", *asked, **columns) == [4, F("2.625"), 6]


def test_only_a_step_size_may_change():
    with pytest.raises(tdexam.TdexamError, match="only a step size can depend on count"):
        solved("TD(0)", "alpha = 1 | gamma = 1 / count | V(*) = 0", "A -> B; reward 1")


def test_a_step_size_that_grows_past_1_is_refused():
    with pytest.raises(tdexam.TdexamError, match="alpha is 2"):
        solved("TD(0)", "alpha = count | gamma = 1 | episodes = 2 | V(*) = 0", "A -> B; reward 1")


def test_linear_q_learning_takes_the_best_of_a_states_own_actions():
    # Q(s, a) = 2, Q(t, b) = −2 and Q(t, c) = −1. Only the filling gives t a feature for a.
    given = (
        "alpha = 0.1 | gamma = 0.5 | weight(1) = 2 | weight(2) = -1 | feature(*) = 0 | "
        "feature(s, a, 1) = 1 | feature(t, b, 2) = 2 | feature(t, c, 2) = 1"
    )
    line, asked = "s -> t; action a; reward 3; next action b", ("target(1)", "final_weight(1)")
    assert solved("linear Q-learning", given, line, *asked) == [F("2.5"), F("2.05")]
    assert solved("linear SARSA", given, line, *asked) == [2, 2]


def episodes(draw):
    paths = [[*draw.choices("ABC", k=draw.randint(1, 6)), "end"] for _ in range(3)]
    return [
        [(s, draw.choice("lr"), draw.randint(-5, 5), to) for s, to in pairwise(p)] for p in paths
    ]


def written(episodes, actions=True):
    steps = (step for episode in episodes for step in episode)
    return " | ".join(
        f"{s} -> {to}; reward {r}" + f"; action {a}" * actions for s, a, r, to in steps
    )


@SEEDS
@pytest.mark.parametrize("alpha", ["0.3", "1 / count"])
@pytest.mark.parametrize(
    ("linear", "tabular"),
    [
        ("linear SARSA", "SARSA"),
        ("linear Q-learning", "Q-learning"),
        ("linear MC", "every-visit MC"),
    ],
)
def test_one_hot_linear_methods_are_tabular(seed, alpha, linear, tabular):
    draw, by_action = random.Random(seed), "MC" not in linear
    names = [f"{s}, {a}" for s in "ABC" for a in "lr"] if by_action else list("ABC")
    start = {name: draw.randint(-5, 5) for name in names}
    lines, asked = written(episodes(draw), by_action), [f"final({name})" for name in names]
    shared = f"alpha = {alpha} | gamma = 0.8"
    table = " | ".join(f"{'VQ'[by_action]}({name}) = {x}" for name, x in start.items())
    hot = " | ".join(
        f"weight({i}) = {start[n]} | feature({n}, {i}) = 1" for i, n in enumerate(names)
    )
    expected = solved(tabular, f"{shared} | {table}", lines, *asked)
    assert solved(linear, f"{shared} | {hot} | feature(*) = 0", lines, *asked) == expected


def test_a_counted_model_and_its_optimal_values():
    lines = (
        "A -> B; action go; reward 1 | B -> end; action go; reward 8 | "
        "A -> end; action go; reward 2 | "
        "A -> B; action go; reward 6 | B -> end; action go; reward 4 | "
        "A -> end; action quit; reward 4"
    )
    asked = (
        "chance(A, go, B)",
        "chance(A, quit, B)",
        "mean_reward(A, go)",
        "final(A)",
        "greedy(A)",
    )
    # Going is worth 3 + 0.5 × 2/3 × 6.
    assert solved("counted model", "gamma = 0.5", lines, *asked) == [F(2, 3), 0, 3, 5, {"go"}]


def test_counts_can_be_asked_where_the_model_has_no_values():
    given, line = "gamma = 1", "A -> B; action go; reward 1"
    assert solved("counted model", given, line, "chance(A, go, B)") == [1]
    with pytest.raises(tdexam.TdexamError, match="no line starts in B"):
        solved("counted model", given, line, "final(A)")


POLICIES = "policy(*, l) = 0.8 | policy(*, r) = 0.2 | behaviour(*) = 0.5"


def test_off_policy_td_bootstraps_and_scales_the_whole_error():
    # ρ = 1.6 and δ = 2 + 0.5 × 6 − 1; then ρ = 0.4 and δ = 0 + 0.5 × 4.2 − 6.
    given = f"alpha = 0.5 | gamma = 0.5 | V(A) = 1 | V(B) = 6 | {POLICIES}"
    lines = "A -> B; action l; reward 2 | B -> A; action r; reward 0"
    asked = ("ratio(1)", "ratio(2)", "final(A)", "final(B)")
    assert solved("TD(0)", given, lines, *asked) == [F("1.6"), F("0.4"), F("4.2"), F("5.22")]


@SEEDS
@pytest.mark.parametrize("every", [False, True])
def test_importance_sampling_against_a_plain_loop(seed, every):
    played = [*episodes(random.Random(seed)), [("A", "l", 1, "B"), ("B", "r", 2, "end")]]
    pairs = []
    for episode in played:
        starts = [t for t, step in enumerate(episode) if step[0] == "A"]
        for t in starts if every else starts[:1]:
            rho = math.prod(F(8, 5) if a == "l" else F(2, 5) for _, a, _, _ in episode[t:])
            pairs.append((rho, sum(r * F(1, 2) ** k for k, (_, _, r, _) in enumerate(episode[t:]))))
    method, top = f"{'every' if every else 'first'}-visit MC", sum(rho * g for rho, g in pairs)
    for sampling, bottom in (("ordinary", len(pairs)), ("weighted", sum(rho for rho, _ in pairs))):
        given = f"gamma = 0.5 | sampling = {sampling} | {POLICIES}"
        assert solved(method, given, written(played), "final(A)") == [top / bottom]


def test_weighted_sampling_gives_0_where_no_episode_has_weight():
    given = "gamma = 1 | sampling = weighted | policy(A, l) = 0 | behaviour(A, l) = 0.5 | V(A) = 9"
    assert solved("first-visit MC", given, "A -> end; action l; reward 5", "final(A)") == [0]


@SEEDS
@pytest.mark.parametrize(
    ("method", "more"),
    [
        ("TD(0)", "alpha = 0.3"),
        ("first-visit MC", "sampling = weighted"),
        ("every-visit MC", "alpha = 0.3"),
        ("every-visit MC", "x = 0"),
    ],
)
def test_equal_policies_make_importance_sampling_ordinary(seed, method, more):
    played, asked = episodes(random.Random(seed)), ("final(A)", "final(B)", "final(C)")
    given = f"gamma = 0.9 | V(A) = 1 | V(B) = 2 | V(C) = 3 | {more}"
    off = solved(method, f"{given} | policy(*) = 0.5 | behaviour(*) = 0.5", written(played), *asked)
    assert off == solved(method, given, written(played, actions=False), *asked)


def test_reinforce_discounts_a_later_steps_update():
    # G is 2 and then 4. B's update has γ¹: 0.1 × 0.5 × 4 × (1 − 1/2).
    lines = "A -> B; action l; reward 0 | B -> end; action r; reward 4"
    asked = ("final_H(A, l)", "final_H(B, r)", "final_H(B, l)", "policy(B, r)", "greedy(B)")
    found = solved("REINFORCE", "alpha = 0.1 | gamma = 0.5 | H(*) = 0", lines, *asked)
    assert found == [F("0.1"), F("0.1"), F("-0.1"), F("0.5"), {"r"}]


@SEEDS
def test_reinforce_against_a_plain_loop(seed):
    draw = random.Random(seed)
    played, baseline = episodes(draw), {s: draw.randint(-2, 2) for s in "ABC"}
    h = {(s, a): draw.randint(-9, 9) / 10 for s in "ABC" for a in "lr"}
    given = [f"H({s}, {a}) = {x}" for (s, a), x in h.items()]
    given += ["alpha = 0.2", "gamma = 0.9", *(f"V({s}) = {x}" for s, x in baseline.items())]
    for episode in played:
        for t, (s, taken, _, _) in enumerate(episode):
            g = sum(r * 0.9**k for k, (_, _, r, _) in enumerate(episode[t:]))
            pi = {a: math.exp(h[s, a]) / sum(math.exp(h[s, b]) for b in "lr") for a in "lr"}
            for a in "lr":
                h[s, a] += 0.2 * 0.9**t * (g - baseline[s]) * ((a == taken) - pi[a])
    asked = [f"final_H({s}, {a})" for s, a in h]
    found = solved("REINFORCE", "\n".join(given), written(played), *asked)
    assert list(map(float, found)) == pytest.approx(list(h.values()))


CRITIC = "alpha = 0.5 | beta = 0.2 | gamma = 0.5 | V(A) = 2 | V(B) = 4 | H(*) = 0"
THERE_AND_BACK = (
    "A -> B; action r; reward 5 | B -> A; action l; reward -1 | A -> end; action l; reward 14"
)


def test_actor_critic_bootstraps_from_the_latest_values():
    # δ₀ = 5 + 0.5 × 4 − 2, so V(A) = 4.5. δ₁ = −1 + 0.5 × 4.5 − 4. δ₂ = 14 − 4.5. V takes no γᵗ.
    asked = ("delta(1)", "new(1)", "delta(2)", "delta(3)", "final(B)", "final(A)")
    found = solved("actor-critic", CRITIC, THERE_AND_BACK, *asked)
    assert found == [5, F("4.5"), F("-2.75"), F("9.5"), F("2.625"), F("9.25")]


def test_actor_critic_discounts_a_later_steps_preferences():
    # B has γ¹: 0.2 × 0.5 × (−2.75) × 0.5. Step 1 leaves A at ±0.5, so 1 − π(l) is 0.731059, and
    # step 3 adds 0.2 × 0.25 × 9.5 × 0.731059 to −0.5.
    asked = ("final_H(B, l)", "final_H(B, r)", "final_H(A, l)", "final_H(A, r)")
    found = solved("actor-critic", CRITIC, THERE_AND_BACK, *asked)
    assert list(map(float, found)) == pytest.approx([-0.1375, 0.1375, -0.152747, 0.152747], 1e-5)


@SEEDS
@pytest.mark.parametrize("beta", ["0.2", "0.2 / count"])
def test_actor_critic_against_a_plain_loop(seed, beta):
    draw = random.Random(seed)
    played, v = episodes(draw), {s: draw.randint(-2, 2) for s in "ABC"}
    h = {(s, a): draw.randint(-9, 9) / 10 for s in "ABC" for a in "lr"}
    given = [f"H({s}, {a}) = {x}" for (s, a), x in h.items()]
    given += ["alpha = 0.3", f"beta = {beta}", "gamma = 0.9", *(f"V({s}) = {v[s]}" for s in v)]
    visits = dict.fromkeys(v, 0)
    for episode in played:
        discount = 1
        for s, taken, r, to in episode:
            visits[s] += 1
            size = 0.2 / visits[s] if "count" in beta else 0.2
            delta = r + 0.9 * v.get(to, 0) - v[s]
            v[s] += 0.3 * delta
            pi = {a: math.exp(h[s, a]) / sum(math.exp(h[s, b]) for b in "lr") for a in "lr"}
            for a in "lr":
                h[s, a] += size * discount * delta * ((a == taken) - pi[a])
            discount *= 0.9
    asked = [*(f"final({s})" for s in v), *(f"final_H({s}, {a})" for s, a in h)]
    found = solved("actor-critic", "\n".join(given), written(played), *asked)
    assert list(map(float, found)) == pytest.approx([*v.values(), *h.values()])
