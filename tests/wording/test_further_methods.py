"""What a question on the further methods prints, and what a row that slips is told."""

import pytest

import tdexam
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import plain
from tdexam.paper import Table
from tdexam.variants.marking import judge
from tests.banks import papers, variant, write_bank

STEPS = "A -> B; action up; reward 1 | B -> end; action down; reward 2"
BARE = "A -> B; reward 1 | B -> end; reward 2"
CHOICE = STEPS + " | A -> end; action down; reward 0"
MIXED = CHOICE + " | A -> end; reward 3"
LEARNS = "alpha = 0.5 | gamma = 1 | "
OFF = LEARNS + "V(*) = 0 | policy(*) = 0.5"
CRITIC = LEARNS + "V(*) = 0 | H(*) = 0"
COIN = "gamma = 1 | policy(*) = 0.5"
LINEAR = LEARNS + "weight(1) = 1 | feature(A, up, 1) = 1"


def row(method, given, episode, ask, **columns):
    cells = {"id": "x", "method": method, "given": given, "episode": episode, "ask": ask} | columns
    return {column: text.replace(" | ", "\n") for column, text in cells.items()}


def story(*cells, **columns):
    """A question's sentences, and its tables."""
    blocks = papers(row(*cells, traps="none", **columns))[0].questions[0].story
    tables = [block for block in blocks if isinstance(block, Table)]
    return " ".join(plain(block) for block in blocks if block not in tables), tables


def test_a_step_size_that_prints_its_numbers_is_not_followed_by_their_names():
    given = "first = 0.8 | alpha = first / episode | gamma = 1 | V(*) = 0"
    for words in ("", "The step size is {alpha=}."):
        text, _ = story("TD(0)", given, BARE, "final(A)", story=words)
        assert "α = 0.8 / episode" in text and "first" not in text


def test_a_story_can_tell_all_the_entries_of_a_derived_line():
    given = LEARNS + "V(*) = 0 | p = 0.7 | policy(*, up) = p | policy(*, down) = 1 - p"
    given += " | behaviour(*) = 0.5"
    words = {"story": "It goes up with probability {p}."}
    assert "0.3" in story("TD(0)", given, STEPS, "final(B)", **words)[0]
    text, _ = story("TD(0)", given, STEPS, "final(B)", tells="policy(*, down)", **words)
    assert "0.3" not in text


def test_a_world_prints_the_rewards_of_a_told_model_and_names_the_unknown_one():
    text, tables = story(
        "value iteration",
        "gamma = 0.5 | far one of 20; 30 | R so that final(B1, left) = final(B1, right)",
        "B1 -> A1; action left; reward 4 | B1 -> C1; action right; reward R | "
        "C1 -> D1; action right; reward far",
        "R",
        world="grid 1 by 4 | goal A1; reward 4 | goal D1; reward far | step reward R",
        story="{world} Left and right are equally good.",
        tells="episode",
    )
    assert "Every other move pays R." in text
    assert [table.kind for table in tables] == ["grid"]


def test_a_grid_to_fill_in_has_no_empty_row():
    world = "grid 2 by 2 | walls A2 | goal B2; reward 1"
    _, tables = story("value iteration", "gamma = 0.5", "", "greedy(*)", world=world)
    assert [list(map(plain, each)) for each in tables[-1].rows] == [["1", "1a", "1b"]]


@pytest.mark.parametrize(
    ("method", "given", "episode", "ask", "place", "remedy"),
    [
        ("REINFORCE", LEARNS + "H(A, up) = 0", STEPS, "final_H(A, up)", "(given)", "H(B, down) ="),
        ("REINFORCE", LEARNS + "H(A, up) = 0", BARE, "final_H(A, up)", "line 1", "; action up"),
        ("actor-critic", CRITIC, STEPS, "final_H(A, up)", "(given)", "beta = "),
        ("actor-critic", CRITIC + " | beta = -1", STEPS, "final(A)", "line 5", "above 0"),
        ("REINFORCE", CRITIC + " | beta = 0.1", STEPS, "final_H(A, up)", "line 5", "never used"),
        ("policy iteration", "gamma = 1", CHOICE, "final(A)", "(given)", "policy(A, up) ="),
        ("policy iteration", "gamma = 1", BARE, "greedy(A)", "line 1", "; action up"),
        ("policy iteration", COIN, MIXED, "final(A)", "line 4", "; action up"),
        ("policy iteration", COIN + " | rounds = 1", CHOICE, "after(2, A)", "(ask)", "no round 2"),
        ("counted model", "gamma = 1", MIXED, "final(A)", "line 4", "; action up"),
        ("value iteration", "gamma = 1 | rounds = 2", CHOICE, "final(A)", "line 2", "never used"),
        ("TD(0)", OFF, STEPS, "final(A)", "line 4", "add `behaviour("),
        ("TD(0)", OFF + " | behaviour(*) = 0.9", CHOICE, "final(A)", "(episode)", "sum to 1.8"),
        ("linear Q-learning", LINEAR, STEPS, "final_weight(1)", "line 1", "Give feature(B, "),
    ],
)
def test_a_slip_is_located_and_has_a_remedy(tmp_path, method, given, episode, ask, place, remedy):
    errors = tdexam.check(write_bank(tmp_path, row(method, given, episode, ask)), draws=1).errors
    assert [each for each in map(str, errors) if place in each and remedy in each], errors


def test_a_slip_in_one_of_two_chances_is_followed_through_to_the_other_action():
    """With π(up) taken as 0.4, the other has 0.6, and moves by 0.5 × 2 × (0 − 0.6)."""
    given = "alpha = 0.5\ngamma = 1\nH(A, up) = 1\nH(A, down) = 0"
    ask = "policy(A, up)\nfinal_H(A, down)"
    drawn = variant("REINFORCE", given, "A -> end; action up; reward 2", ask=ask)
    verdicts = [each.verdict for each in judge(drawn, [Fraction("0.4"), Fraction("-0.6")])]
    assert verdicts == ["wrong", "follow_through"]


@pytest.mark.parametrize(
    ("replies", "verdicts"),
    [
        (("2", "1", "0.1"), ["correct"] * 3),
        (("3", "1.5", "0.15"), ["wrong", "follow_through", "follow_through"]),
    ],
)
def test_a_slip_in_the_td_error_is_followed_into_both_critic_and_actor(replies, verdicts):
    """δ is 2. The value becomes 0.5 × δ, and the preference 0.1 × δ × 0.5."""
    given = "alpha = 0.5\nbeta = 0.1\ngamma = 1\nV(A) = 0\nH(A, up) = 0\nH(A, down) = 0"
    ask = "delta(1)\nfinal(A)\nfinal_H(A, up)"
    drawn = variant("actor-critic", given, "A -> end; action up; reward 2", ask=ask)
    assert [each.verdict for each in judge(drawn, list(map(Fraction, replies)))] == verdicts
