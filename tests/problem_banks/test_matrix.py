"""The scenario matrix, dealt to a large class and solved again away from the engine."""

import csv
from collections import Counter, defaultdict
from fractions import Fraction
from pathlib import Path

import pytest

from tdexam.api.making import prepare
from tdexam.exam.dealing import Dealer
from tests.problem_banks.plain import SOLVERS, replacing, rounded, rounding

BANK = Path(__file__).parents[2] / "problem_banks" / "matrix"
CELLS = [f"C{number}" for number in range(1, 11)]
CLASS_SIZE = 300
HALF_A_UNIT = Fraction("0.0005")


def sheet(name):
    with (BANK / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


PROBLEMS = {row["id"]: row for row in sheet("Problems")}
CARDS = sheet("Cards")
each_problem = pytest.mark.parametrize("problem", PROBLEMS)


@pytest.fixture(scope="module")
def issued():
    """Each problem's questions, one for each student, as exam.json holds them."""
    options = {"bank": "matrix", "problems": list(PROBLEMS), "students": CLASS_SIZE, "seed": "test"}
    order = prepare("exam", options)
    dealer, questions = Dealer(order.record), defaultdict(list)
    for student in order.students:
        for question in dealer.deal(student, student.id)["questions"]:
            questions[question["problem"]].append(question)
    return questions


def key(question):
    return [Fraction(part["answer"]) for part in question["parts"]]


@each_problem
def test_plain_arithmetic_agrees_with_every_key(issued, problem):
    assert len(issued[problem]) == CLASS_SIZE
    for question in issued[problem]:
        assert SOLVERS[problem](question["given"]) == key(question), question


@each_problem
def test_no_step_needs_more_than_the_three_decimals_asked_for(issued, problem):
    for question in issued[problem]:
        assert SOLVERS[problem](question["given"], carry=rounding(3)) == key(question), question


@each_problem
def test_no_two_students_share_a_variant(issued, problem):
    assert len({tuple(question["given"].items()) for question in issued[problem]}) == CLASS_SIZE


@each_problem
def test_no_guess_is_right_for_over_a_tenth_of_the_class(issued, problem):
    answers = zip(*map(key, issued[problem]), strict=True)
    for part, values in zip(SOLVERS[problem].parts, answers, strict=True):
        shares = Counter(rounded(value, 3) for value in values)
        if (PROBLEMS[problem]["cell"], part) == ("C3", "delta(1)"):
            assert shares == {0: CLASS_SIZE}
        else:
            assert max(shares.values()) <= CLASS_SIZE // 10, part


@each_problem
def test_every_trap_gives_every_student_a_wrong_answer(issued, problem):
    for trap in PROBLEMS[problem]["traps"].splitlines():
        for question in issued[problem]:
            pairs = zip(SOLVERS[problem](question["given"], trap), key(question), strict=True)
            assert any(abs(reply - right) > HALF_A_UNIT for reply, right in pairs), (trap, question)


def test_a_replaced_step_is_carried_into_the_later_parts():
    given = {"alpha": "0.5", "gamma": "1", "R": "0", "prize": "1", "V(A)": "0", "V(B)": "0"}
    slip = replacing({"new(2)": Fraction(3)})
    assert SOLVERS["order"](given) == [0, Fraction("0.5"), Fraction("0.25")]
    assert SOLVERS["order"](given, carry=slip) == [0, 3, Fraction("1.5")]


def test_each_cell_has_at_least_three_problems_and_each_problem_a_solver():
    counts = Counter(row["cell"] for row in PROBLEMS.values())
    assert list(counts) == CELLS
    assert min(counts.values()) >= 3
    assert SOLVERS.keys() == PROBLEMS.keys()


def test_every_problem_is_complete():
    needed = ["difficulty", "title", "story", "forecast", "verify", "traps", "example", "expect"]
    assert [(id, c) for id, row in PROBLEMS.items() for c in needed if not row[c]] == []


@pytest.mark.parametrize(
    ("cell", "trap"), [("C4", "terminal-value"), ("C8", "unweighted-mean"), ("C9", "cost-as-gain")]
)
def test_a_cell_always_sets_its_own_trap(cell, trap):
    assert all(trap in row["traps"].split() for row in PROBLEMS.values() if row["cell"] == cell)


def test_forty_cards_ask_distinct_questions_and_cover_every_cell():
    assert len({card["id"] for card in CARDS}) == len({card["front"] for card in CARDS}) >= 40
    assert all(card["id"].startswith("td-") and card["front"].endswith("?") for card in CARDS)
    assert {card["cell"] for card in CARDS} == {"", *CELLS}


def test_two_dozen_cards_have_four_options_and_the_longest_is_no_safe_guess():
    options = [[card["right"], *card["wrong"].splitlines()] for card in CARDS if card["wrong"]]
    assert len(options) >= 24
    assert all(len(set(filter(None, four))) == len(four) == 4 for four in options)
    longest = [right for right, *wrong in options if len(right) > max(map(len, wrong))]
    assert len(longest) <= len(options) / 3
