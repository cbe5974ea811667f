from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdexam.grading.replies import Unreadable, is_blank, read_choice, read_number, read_words
from tdexam.notation import numbers
from tdexam.notation.text import prose
from tdexam.paper import Part
from tdexam.sheets import Cell, CellKind

WORDS = {word: word for word in ("up", "down", "Q-learning", "Expected SARSA", "TD(lambda)")}


def number(text, key="7", kind=CellKind.TEXT):
    return read_number(Cell(text, kind), numbers.Fraction(key))


def choice(*options):
    return Part("1a", (), "", 1, "choice", frozenset("A"), 3, tuple(map(prose, options)))


@pytest.mark.parametrize(
    "typed",
    [
        *("0.53", "0,53", ".53", ",53", "+0.53", " 0.53 ", "0. 53", "0.5300", "0.53.", "'0.53"),
        *("53/100", "53 / 100", "1.06/2", "53÷100", "53%", "53 %", "0·53", "(0.53)", "$0.53$"),
        *("5.3e-1", "5,3E-01", "5.3×10^-1", "5.3 x 10^(-1)", "5.3*10**-1", "5.3·10⁻¹", "5.3ᴇ-1"),
        *("V(A) = 0.53", "V(A)=0,53", "Q(A, up) ← 0.53", "V© = .53", "δ₁ ≈ 0.53", "~0.53"),
        *("=0.53", "answer: 0.53", "0.5 + 0.1*0.3 = 0.53", "V(A) = 53/100 = 0.53", "0.53…"),
        *("０．５３", "٠٫٥٣", "०.५३"),
    ],
)
def test_ordinary_ways_to_write_a_number(typed):
    assert number(typed) == Fraction(53, 100)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((text, "-1.5") for text in ("−1.5", "–1,5", "- 1.5", "(-1.5)", "-(3/2)", "3/-2")),
        *((text, "-1.5") for text in ("-1 1/2", "-1½", "V(A) <- -1.5", "V=-1.5")),
        *((text, "1234.5") for text in ("1,234.5", "1.234,5", "1 234,5", "1'234.5")),
        ("½", "1/2"),
        ("-½", "-1/2"),
        ("-0", "0"),
        ("3.", "3"),
        ("1/3 ≈ 0.333", "0.333"),
    ],
)
def test_signs_fractions_and_thousands(typed, meant):
    assert number(typed) == Fraction(meant)


@pytest.mark.parametrize(
    "typed",
    [
        *("0.5 or 0.6", "0.5, 0.6", "0.5; 0.6", "1 2", "1.2.3", "1/0", "2-3", "1/2/2024", "2-Jan"),
        *("V(A)=0.5, V(B)=0.6", "0.5 = 0.6", "<= 0.5", "V(A) != 0.5", "1:2", "0.5±0.1", "2²"),
        *("0.5+0.03", "=A1*2", "no idea", "?", ".", "nan", "inf", "1e999999999", "9" * 5000),
    ],
)
def test_what_is_not_one_number_goes_to_the_teacher(typed):
    assert isinstance(number(typed), Unreadable)


def test_a_comma_before_three_digits_is_read_as_the_question_suggests():
    assert number("1,234", key="1.3") == Fraction("1.234")
    assert number("1,234", key="1300") == 1234


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((text, "2/3") for text in ("0.666...", "0.666…", "0,66..", ".6666 ...", "x = 0.66…")),
        ("-0.1666...", "-1/6"),
        ("3.142857142857…", "22/7"),
        ("0.0909...", "1/11"),
    ],
)
def test_recurring_digits(typed, meant):
    assert number(typed, key=meant) == Fraction(meant)


def test_a_dash_is_no_reply():
    assert all(map(is_blank, ["", " ", "-", "—"]))
    assert not is_blank("0")


@pytest.mark.parametrize("typed", ["C", "c", "(c)", "©", "c)", "C.", "option C", "C) 0.53", "0,53"])
def test_an_option_is_chosen_by_its_letter_or_its_text(typed):
    assert read_choice(typed, choice("0.100", "−0.200", "0.530", "1.000")) == 2


@pytest.mark.parametrize("typed", ["E", "A, B", "AB", "A or B", "C) 0.1", "1", "0.7"])
def test_an_unclear_choice_goes_to_the_teacher(typed):
    assert isinstance(read_choice(typed, choice("0.100", "−0.200", "0.530", "1.000")), Unreadable)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("UP.", {"up"}),
        ("a* = up", {"up"}),
        ("down and up", {"up", "down"}),
        ("up,down", {"up", "down"}),
        ("q learning", {"Q-learning"}),
        ("expected sarsa", {"Expected SARSA"}),
        ("TD(λ)", {"TD(lambda)"}),
    ],
)
def test_words_match_in_any_case_and_order(typed, meant):
    assert read_words(typed, WORDS) == meant


@pytest.mark.parametrize("typed", ["north", "up or down", "not up", ","])
def test_other_words_go_to_the_teacher(typed):
    assert isinstance(read_words(typed, WORDS), Unreadable)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.text("0123456789.,/ -+()e^%=:x*½²ab'", max_size=12)
    | st.text(st.characters(codec=None), max_size=8)
)
def test_any_text_is_read_or_referred(typed):
    assert isinstance(number(typed), numbers.Fraction | Unreadable)
    assert isinstance(read_choice(typed, choice("1", "2")), int | Unreadable)
    assert isinstance(read_words(typed, WORDS), frozenset | Unreadable)
