import pytest

import tdexam
from tests.banks import KINDS, write_bank
from tests.grading.classes import Dealt, Exam, fixed_step, row

CHAIN = {
    "id": "chain",
    "method": "TD(0)",
    "given": "alpha = 0.5\ngamma = 1\nV(A) = 1\nV(B) = 2",
    "episode": "A -> B; reward 0\nB -> end; reward 8",
    "what if": "backward: order = reverse",
    "ask": "final(B)\nbackward.final(A)\nbackward.final(B)",
}
OK, ON, IDLE = "correct", "follow_through", "no_work"


@pytest.fixture
def marks(tmp_path):
    def mark(problem, *replies):
        dealt = Dealt(bank=write_bank(tmp_path, problem))
        return dealt.marks(dealt.papers[0], replies)

    return mark


def verdicts(marks):
    return [{"diagnosed": "wrong"}.get(mark.verdict, mark.verdict) for mark in marks]


@pytest.mark.parametrize(
    ("problem", "replies", "expected"),
    [
        (fixed_step(), (5, 4, 3), [OK, OK, OK]),
        (fixed_step(), (6, 5, 3.5), ["wrong", ON, ON]),
        (fixed_step(), (6, 4, 3), ["wrong", OK, OK]),
        (fixed_step(), (6, "", 3.5), ["wrong", "blank", ON]),
        (fixed_step(), (6, 7, 4.5), ["wrong", "wrong", ON]),
        (fixed_step(), (6, 5.001, ""), ["wrong", "wrong", "blank"]),
        (fixed_step(), (-1, -2, 0), ["wrong", ON, IDLE]),
        (CHAIN, (6, 3.5, ""), ["wrong", ON, "blank"]),
    ],
)
def test_a_slip_is_charged_once(marks, problem, replies, expected):
    assert verdicts(marks(problem, *replies)) == expected


@pytest.mark.parametrize(
    ("problem", "replies", "expected"),
    [
        (fixed_step(), (1, 0, 1), ["wrong", IDLE, IDLE]),
        (fixed_step(), ("1.0001", "0.0001", "1.0001"), ["wrong", IDLE, IDLE]),
        (fixed_step(), ("1.0005", "0.0009", "1.0004"), ["wrong", IDLE, IDLE]),
        (fixed_step(), (3, 2, 2), ["wrong", IDLE, IDLE]),
        (fixed_step(old=0, alpha=1), (7, 7, 7), ["wrong", IDLE, IDLE]),
        (fixed_step(ask="delta(1)\nchange(A)"), (-1000, "falls"), ["wrong", IDLE]),
        (fixed_step(), ("", 0, 1), ["blank", "wrong", IDLE]),
        (fixed_step(), (1, "", 1), ["wrong", "blank", IDLE]),
        (fixed_step(old=0), (0, 0, 0), ["wrong", IDLE, IDLE]),
        (fixed_step(alpha=1), (1, 0, 1), ["wrong", IDLE, IDLE]),
        (fixed_step(ask="delta(1)\nchange(A)"), (0, "stays"), ["wrong", IDLE]),
        (CHAIN, (2, "", 2), ["wrong", "blank", IDLE]),
    ],
)
def test_zeros_and_copies_earn_nothing(marks, problem, replies, expected):
    marked = marks(problem, *replies)
    assert verdicts(marked) == expected
    assert sum(mark.earned for mark in marked) == 0


def test_a_right_answer_earns_its_mark_though_it_is_printed(marks):
    assert verdicts(marks(fixed_step(old=5), 5, 0, 5)) == [OK, OK, OK]


@pytest.mark.parametrize(
    ("reply", "right"), [("1.12", True), ("1.1234", True), ("1.1284", True), ("1.13", False)]
)
def test_a_reply_is_right_within_half_a_unit(marks, reply, right):
    (mark,) = marks({"id": "x", "given": "y = 1.1234\nx = y * 1", "ask": "x; 2 decimals"}, reply)
    assert mark.earned == right


@pytest.mark.parametrize("reply", ["0.06", "0.07"])
def test_a_row_that_draws_nothing_accepts_the_step_rounded_result(marks, reply):
    twice = fixed_step(old=0, episode="A -> end; reward 0.25\nA -> end; reward 0")
    (mark,) = marks(twice | {"ask": "final(A)", "decimals": "2"}, reply)
    assert mark.verdict == OK


@pytest.mark.parametrize(("reply", "earned"), [("0.3732", 1), ("0.3733", 1), ("0.3734", 0)])
def test_keeping_more_decimals_along_the_way_costs_nothing(marks, reply, earned):
    # 0.72³ is 0.373248, which is 0.37325 to five decimals.
    (mark,) = marks({"id": "x", "given": "k = 0.72\nx = k ^ 3", "ask": "x; 4 decimals"}, reply)
    assert mark.earned == earned


def test_rounding_each_product_costs_nothing(marks):
    # 0.72³ + 0.72³ is 0.746496. Each cube to five decimals gives 0.7465, and so 0.747.
    row = {"id": "x", "given": "k = 0.72\nx = k ^ 3 + k ^ 3", "ask": "x"}
    assert [marks(row, reply)[0].earned for reply in ("0.746", "0.747", "0.748")] == [1, 1, 0]


def test_the_faulty_line_counts_only_with_the_corrected_value():
    dealt = Dealt(problems="ctl-find-error")
    (paper,) = dealt.papers
    line, value = (part["answer"] for part in paper["questions"][0]["parts"])
    assert verdicts(dealt.marks(paper, [line, value])) == [OK, OK]
    assert verdicts(dealt.marks(paper, [int(line) + 1, value])) == ["wrong", OK]
    for guess in ("", "999"):
        assert [mark.earned for mark in dealt.marks(paper, [line, guess])] == [0, 0]


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        (("0.33", "3.33"), [OK, OK]),
        (("0.33", "3.30"), [OK, OK]),
        (("0.33", "3.40"), [OK, "wrong"]),
        (("0.67", "6.70"), ["wrong", ON]),
        (("0.67", "6.67"), ["wrong", ON]),
        (("0.67", "6.60"), ["wrong", "wrong"]),
    ],
)
def test_an_earlier_reply_may_be_carried_rounded_or_not(marks, replies, expected):
    problem = {"id": "x", "given": "k = 3\nx = 1 / k\ny = 10 * x", "ask": "x\ny", "decimals": "2"}
    assert verdicts(marks(problem, *replies)) == expected


def test_every_mistake_that_fits_is_named(marks):
    # 1 + 0.1 × (2 + 2 − 1) and 1 + 0.1 × (2 + 0.5 × 2) are both 1.3.
    (mark,) = marks(fixed_step(gamma=0.5, ahead=2, alpha=0.1, ask="final(A)"), "1.3")
    assert {"no-discount", "no-baseline"} <= set(mark.mistakes)
    assert (mark.earned, len(mark.feedback)) == (0, len(mark.mistakes))


def test_a_mistake_is_recognised_in_the_students_own_numbers(marks):
    last = marks(fixed_step(), 10, 9, 10)[2]
    assert last.mistakes == ("no-alpha",)
    assert last.followed == "5.500"


@pytest.mark.parametrize(
    ("replies", "named"),
    [
        (("", "", 1.3), [set(), set(), {"no-discount", "no-baseline"}]),
        ((3, "", 1.3), [set(), set(), {"no-baseline"}]),
        ((3, 2, 1.3), [set(), set(), set()]),
        ((4, "", 1.3), [{"no-discount"}, set(), set()]),
        ((99, 3, ""), [set(), {"no-discount", "no-baseline"}, set()]),
    ],
)
def test_a_mistake_that_another_reply_rules_out_is_not_named(marks, replies, named):
    # The key is 3, 2, 1.2. With no discount it is 4, 3, 1.3; with no baseline, 3, 3, 1.3.
    marked = marks(fixed_step(gamma=0.5, ahead=2, alpha=0.1), *replies)
    assert [set(mark.mistakes) for mark in marked] == named


def test_words_and_choices_follow_through(tmp_path, marks):
    assert verdicts(marks(fixed_step(ask="delta(1)\nchange(A)"), -4, "Falls")) == ["wrong", ON]
    dealt = Dealt(bank=write_bank(tmp_path, fixed_step(ask="delta(1)\nfinal(A); choice")))
    (paper,) = dealt.papers
    for letter, option in zip("abcd", paper["questions"][0]["parts"][1]["options"], strict=True):
        delta = (float(option) - 1) / 0.5
        assert dealt.marks(paper, [delta, letter])[1].verdict in (OK, ON, IDLE)
        assert dealt.marks(paper, [4, letter])[1].earned == (option == "3")


def test_copying_a_faulty_working_is_named_as_its_mistake(tmp_path):
    problem = next(kind for kind in KINDS if kind["id"] == "find-error")
    dealt = Dealt(bank=write_bank(tmp_path, problem | {"traps": "no-alpha"}))
    (paper,) = dealt.papers
    given = {k: float(v) for k, v in paper["questions"][0]["given"].items() if k != "method"}
    reply = f"{given['R'] + given['gamma'] * given['V(B)']:.3f}"
    assert "no-alpha" in dealt.marks(paper, ["", reply])[1].mistakes


@pytest.mark.parametrize(("reply", "earned"), [("↑→", 1), ("->, ↑", 1), ("↑", 0), ("←", 0)])
def test_a_grids_actions_may_be_typed_as_arrows(marks, reply, earned):
    row = {"id": "x", "method": "value iteration", "given": "gamma = 0.5", "ask": "greedy(A2)"}
    (mark,) = marks(row | {"world": "grid 2 by 2\ngoal B1; reward 8"}, reply)
    assert mark.earned == earned


def test_voiding_the_corrected_value_leaves_the_line_its_mark(tmp_path):
    exam = Exam(tmp_path, problems="ctl-find-error", students=1)
    sheet = exam.sheet(row("001", exam.key("001")["1a"], 999))
    assert exam.grade(sheet).results[0].score == 0
    tdexam.amend(exam.folder, void="1b")
    assert exam.grade().results[0].score == 1
