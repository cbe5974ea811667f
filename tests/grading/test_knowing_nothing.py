"""Students who know nothing earn no follow-through, and careful students lose nothing."""

import re
from collections import Counter
from fractions import Fraction
from itertools import cycle
from random import Random

import pytest

import tdexam
from tdexam.bank.banks import topics
from tdexam.exam.papers import Needs, Printer
from tdexam.notation.text import plain
from tdexam.paper import Table
from tests.grading.classes import Dealt
from tests.problem_banks.plain import SOLVERS, rounded, rounding

NUDGE = Fraction("0.0001")


def printed_numbers(question):
    blocks = [
        [c for r in b.rows for c in r if c] if type(b) is Table else [b] for b in question.story
    ]
    text = " ".join(plain(each) for block in blocks for each in block).replace("−", "-")
    return [Fraction(number) for number in re.findall(r"-?\d+(?:\.\d+)?", text)] or [Fraction(1)]


def strategies(printed, random):
    """Each gives the numbers to write, one after another."""
    for constant in ("0", "1", "7", "0.0001", "1000000", "-3"):
        yield f"always {constant}", cycle([Fraction(constant)])
    for nudge in (0, NUDGE):
        copy = random.choice(printed) + nudge
        yield f"one copy + {nudge}", cycle([copy])
        yield f"copy, 0, copy + {nudge}", cycle([copy, nudge, copy])
        yield f"0, copy + {nudge}", cycle([nudge, copy])
        yield f"any copies + {nudge}", cycle([x + nudge for x in random.choices(printed, k=9)])


@pytest.mark.parametrize("bank", topics())
def test_follow_through_earns_them_under_a_hundredth_of_the_marks(bank):
    dealt = Dealt(problems=[each.id for each in tdexam.list_problems(bank=bank)], students=4)
    random, earned, total = Random(bank), Counter(), 0
    for issued in dealt.papers:
        (paper,) = Printer(dealt.record).papers(issued, [Needs(wrong_answers="none")]).values()
        total += paper.marks
        scripts = {}
        for question in paper.questions:
            for name, numbers in strategies(printed_numbers(question), random):
                scripts.setdefault(name, []).extend(
                    f"{float(next(numbers)):.4f}"
                    if part.kind == "number"
                    else "A"
                    if part.kind == "choice"
                    else plain(random.choice(part.options))
                    for part in question.parts
                )
        for name, replies in scripts.items():
            marks = dealt.marks(issued, replies)
            earned[name] += sum(mark.earned for mark in marks if mark.verdict == "follow_through")
    assert {name: float(x / total) for name, x in earned.items() if 100 * x > total} == {}


def ranks(**options):
    """For each problem with numeric options, how often the key is the smallest, the next, ..."""
    found = {}
    for paper in Dealt(multiple_choice=True, **options).papers:
        for question in paper["questions"]:
            (part,) = question["parts"]
            if all(re.fullmatch(r"-?[\d.]+", option) for option in part["options"]):
                key = Fraction(part["options"]["ABCD".index(part["answer"])])
                rank = sorted(map(Fraction, part["options"])).index(key)
                found.setdefault(question["problem"], Counter())[rank] += 1
    return found


@pytest.mark.parametrize("bank", topics())
def test_no_rank_of_option_earns_ten_points_over_chance(bank):
    listed = [each.id for each in tdexam.list_problems(bank=bank) if each.id != "ret-pick-sum"]
    counts = sum(ranks(problems=listed, students=600 // len(listed)).values(), Counter())
    assert max(counts.values()) <= 0.35 * counts.total()


@pytest.mark.parametrize("problem", ["warehouse", "taxi", "lam-weights", "ctl-find-alpha"])
def test_each_rank_is_as_likely_within_a_problem(problem):
    counts = ranks(problems=problem, students=200)[problem]
    assert all(30 <= counts[rank] <= 70 for rank in range(4))


@pytest.mark.parametrize("problem", SOLVERS)
def test_a_careful_student_loses_nothing_however_many_decimals_they_keep(problem):
    dealt = Dealt(problems=problem, students=25)
    for paper in dealt.papers:
        (question,) = paper["questions"]
        for kept in (3, 4, 5, 6):
            values = SOLVERS[problem](question["given"], carry=rounding(kept))
            for written in (3, kept):
                replies = [f"{float(rounded(value, written)):.{written}f}" for value in values]
                assert {mark.verdict for mark in dealt.marks(paper, replies)} == {"correct"}


def test_a_careful_student_loses_nothing_where_the_digits_run_on():
    dealt = Dealt(problems="lam-weights", students=250)
    for paper in dealt.papers:
        given = {name: Fraction(text) for name, text in paper["questions"][0]["given"].items()}
        decay, k, steps = given["lambda"], int(given["k"]), int(given["steps"])
        for kept in (4, 5, 6, 7):
            short = rounded((1 - decay) * rounded(decay ** (k - 1), kept), kept)
            values = (short, rounded(decay ** (steps - 1), kept))
            replies = [f"{float(rounded(value, 4)):.4f}" for value in values]
            assert [mark.earned for mark in dealt.marks(paper, replies)] == [1, 1]
