"""Draws are fair, distinct and independent of one another."""

from collections import Counter
from fractions import Fraction
from itertools import pairwise

import pytest

import tdexam
from tdexam.variants.drawing import Deck
from tests.banks import KINDS, ONE_STEP, papers, read, write_bank

KIND = {row["id"]: row for row in KINDS}


def dealt(row, count):
    deck = Deck(read(row).problem(row["id"]))
    return [deck.deal(f"student {number}") for number in range(count)], deck


def drawn(row, key, count=6):
    return {variant.trace[key] for variant in dealt(row, count)[0]}


def test_a_draw_on_which_a_trap_would_earn_the_mark_is_rejected():
    # With V(B) = 0.5 the key is 0.945, and the undiscounted 0.95 is inside its interval.
    given = "alpha = 0.1\ngamma = 0.9\nR = 0\nV(A) = 1\nV(B) one of 0.5; 5"
    row = ONE_STEP | {"given": given, "ask": "final(A)", "decimals": "2"}
    assert drawn(row | {"traps": "no-discount"}, "V(B)") == {5}
    assert drawn(row | {"traps": "none"}, "V(B)") == {Fraction("0.5"), 5}


def test_blank_traps_are_those_that_most_draws_expose():
    given = "alpha = 0.5\ngamma = 0.5\nR = 7\nV(A) = 1\nV(B) from 0 to 4"
    assert drawn(ONE_STEP | {"given": given}, "V(B)") == {2, 3, 4}  # 0 hides γ; 1 is also V(A).


def test_a_draw_on_which_rounding_each_step_loses_is_rejected():
    # 0.25 then 0 gives 0.0625, but 0.07 by way of 0.13.
    row = ONE_STEP | {"ask": "final(A)", "decimals": "2", "traps": "none"}
    row["given"] = "alpha = 0.5\ngamma = 1\nV(A) = 0\nR one of 0.25; 0.4"
    row["episode"] = "A -> end; reward R\nA -> end; reward 0"
    assert drawn(row, "R") == {Fraction("0.4")}


def test_every_variant_is_used_before_any_repeats_and_the_teacher_is_told(tmp_path):
    row = ONE_STEP | {"given": "alpha one of 0.1; 0.2\ngamma = 0.5\nR one of 3; 4\nV(*) = 1"}
    variants, deck = dealt(row | {"traps": "none"}, 9)
    keys = [(each.trace["alpha"], each.trace["R"]) for each in variants]
    assert len(set(keys[:4])) == len(set(keys[4:8])) == deck.available == 4
    assert dealt(row | {"traps": "none"}, 4)[1].available is None


def test_new_numbers_come_before_a_new_word():
    given = 'place one of "ramp"; "bridge"\nalpha = 0.5\ngamma = 0.5\nR from 3 to 7\nV(*) = 1'
    variants, _ = dealt(ONE_STEP | {"given": given, "traps": "none", "story": "{place}"}, 10)
    assert len({each.trace["R"] for each in variants[:5]}) == 5
    assert len({(each.trace["R"], each.trace["place"]) for each in variants}) == 10


def test_a_rare_variant_is_found():
    row = {"id": "x", "given": "a from 1 to 100\nb from 1 to a\nc = a * b", "ask": "c"}
    assert drawn(row | {"require": "c >= 9900"}, "c", 2) == {9900, 10000}


def test_numbers_do_not_depend_on_the_other_questions():
    rows = [ONE_STEP | {"id": name} for name in "abc"]
    few, more = (papers(*rows, problems=order, students=3) for order in ("a,b", "b,c,a"))
    for one, other in zip(few, more, strict=True):
        later = {question.problem: question.variant for question in other.questions}
        assert all(later[question.problem] == question.variant for question in one.questions)


def test_a_seed_gives_the_same_numbers_on_every_platform():
    # Recorded, not derived: a change here changes every teacher's seeded exam.
    (paper,) = papers(ONE_STEP | {"traps": "none"}, seed="fixed")
    assert [part.show() for part in paper.questions[0].parts] == ["4.500", "5.100", "0.420"]


def test_practice_never_shows_the_exam():
    exam, practice = (papers(ONE_STEP, kind=kind, students=20) for kind in ("exam", "practice"))
    assert all(
        a.questions[0].variant != b.questions[0].variant
        for a, b in zip(exam, practice, strict=True)
    )


def test_options_are_distinct_and_the_right_one_is_in_each_place_alike():
    parts = [paper.questions[0].parts[0] for paper in papers(KIND["choice"], students=400)]
    assert all(len(set(part.options)) == 4 and len(part.answer) == 1 for part in parts)
    letters = Counter(part.show() for part in parts)
    assert set(letters) == set("ABCD")
    assert all(75 <= count <= 125 for count in letters.values())


def test_distractors_come_from_the_mistakes():
    given = "alpha = 0.1\ngamma = 0.5\nR = 2\nV(A) = 1\nV(B) one of 2; 2"
    row = ONE_STEP | {"given": given, "ask": "final(A); choice", "decimals": "2"}
    variants, _ = dealt(row | {"traps": "no-discount\nno-baseline\nno-alpha\ndropped-old"}, 20)
    # The key is 1.2. No discount and no baseline both give 1.3, which is listed once.
    second = [o for v in variants if (o := sorted(v.options[0]))[1] == Fraction("1.2")]
    assert set(map(tuple, second)) == {tuple(map(Fraction, ("0.2", "1.2", "1.3", "3")))}


def test_an_option_about_the_others_stays_last():
    row = {"id": "x", "story": "Which?", "options": "All of the above.\nRed\nGreen\nBlue"}
    parts = [paper.questions[0].parts[0] for paper in papers(row, students=12)]
    assert {part.show() for part in parts} == {"D"}
    assert len({part.options[0] for part in parts}) == 3


def test_a_part_with_one_answer_for_everyone_gets_a_notice(tmp_path):
    row = ONE_STEP | {"given": "alpha = 0.5\ngamma = 0\nR = 7\nV(*) from 1 to 50"}
    made = tdexam.make(bank=write_bank(tmp_path, row), format="md", out=tmp_path / "own")
    (notice,) = made.notices
    assert notice.startswith("one-step, part a, has the same answer on every paper.")
    assert tdexam.make(problems="level,rise", format="md", out=tmp_path / "C3").notices == []


def test_a_multiple_choice_paper_asks_only_each_last_part():
    (paper,) = papers(*KINDS, multiple_choice=True)
    for question in paper.questions:
        assert [(part.label, part.kind) for part in question.parts] == [
            (f"{question.number}a", "choice")
        ]


def test_an_inverse_question_is_accepted_only_with_one_answer():
    # γ plays no part when V(B) is 0.
    given = "alpha = 0.5\ngamma one of 0.5; 0.8\nR = 1\nV(A) = 3\nV(B) one of 0; 4"
    row = ONE_STEP | {
        "given": given,
        "story": "It became {final(A)}.",
        "ask": "gamma",
        "traps": "none",
    }
    assert drawn(row, "V(B)") == {4}
    # 4γ − 4γ² is the same at γ and 1 − γ.
    row |= {"method": "return", "given": "gamma one of 0.2; 0.3", "story": "{return(1)}"}
    row["episode"] = "A -> B; reward 0\nB -> C; reward 4\nC -> end; reward -4"
    with pytest.raises(tdexam.TdexamError, match="does not settle gamma"):
        dealt(row, 1)


def test_which_method_is_asked_only_where_the_methods_differ():
    for variant in dealt(KIND["which-method"], 30)[0]:
        assert (
            variant.trace["Q(B, right) < Q(B, left)"] or variant.trace["method"] == "Expected SARSA"
        )


def test_a_planted_error_is_on_the_line_that_the_key_names():
    for paper in papers(
        KIND["find-error"] | {"traps": "no-discount\nno-baseline\nno-alpha"}, students=12
    ):
        (question,) = paper.questions
        (wrong,) = question.solution.wrong_answers
        line = {"no-discount": 1, "no-baseline": 2, "no-alpha": 3}[wrong.mistakes[0]]
        assert question.parts[0].answer == line


def test_drawn_paths_differ_and_obey_their_world():
    variants, _ = dealt(KIND["grid-walk"], 40)
    assert len({variant.episode for variant in variants}) > 5
    leads = {
        ("A2", "up"): "A1",
        ("A1", "right"): "B1",
        ("A1", "down"): "A2",
        ("B1", "right"): "C1",
        ("B1", "left"): "A1",
    }
    for variant in variants:
        moves = variant.scenario.situation.moves
        assert (moves[0].state, moves[-1].to) == ("A2", "C1")
        assert 3 <= len(moves) <= 4
        assert all(move.to == leads.get((move.state, move.action), move.state) for move in moves)
        assert all(a.to == b.state for a, b in pairwise(moves))


def test_require_can_speak_of_the_drawn_episode():
    row = KIND["episodes"] | {"require": "length = 5\nvisits(A) >= 3", "ask": "return(5)\nfinal(A)"}
    for variant in dealt(row, 10)[0]:
        assert [move.state for move in variant.scenario.situation.moves].count("A") == 3
