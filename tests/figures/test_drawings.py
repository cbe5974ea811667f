"""Marks stand where their numbers say. The numbers are worked out on paper."""

import pytest

from tdexam.figures.bars import Return, return_bars
from tdexam.figures.number_line import Update, number_line
from tdexam.figures.plots import samples
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import prose
from tests.figures.cases import LETTERING, math
from tests.figures.reading import boxes, elements, labels


def line(*values):
    symbols = math("V(A)"), prose("target"), math("δ")
    return number_line(Update(*symbols, *map(Fraction, values)), LETTERING)


def middle(figure, wanted):
    return next((box[0] + box[2]) / 2 for label, box in boxes(figure) if label == wanted)


@pytest.mark.parametrize(("target", "new", "way"), [("0.8", "0.53", 1), ("0.2", "0.47", -1)])
def test_the_new_estimate_is_a_tenth_of_the_way_to_the_target(target, new, way):
    figure = line("0.5", target, new, "0.1")
    old_x, new_x = (float(dot.get("cx")) for dot in elements(figure, "circle"))
    gap = middle(figure, "target") - middle(figure, "old V(A)")
    assert gap * way > 200
    assert new_x - old_x == pytest.approx(gap / 10, abs=0.2)


def test_the_number_line_spells_out_the_nudge():
    figure = line("0", "-1", "-0.1", "0.1")
    assert {"δ = −1", "αδ = 0.1 × (−1) = −0.1", "new V(A) = −0.1"} <= set(labels(figure))
    assert figure.alt.endswith("the error is −1. The estimate falls by 0.1, to −0.1.")


def test_no_error_is_one_point():
    figure = line("4", "4", "4", "0.5")
    assert len({dot.get("cx") for dot in elements(figure, "circle")}) == 1
    assert labels(figure) == ["old V(A) = target = 4", "δ = 0, so nothing moves", "new V(A) = 4"]


def test_a_tiny_error_beside_a_huge_value_is_not_rounded_away():
    figure = line("1000000", "1000000.00002", "1000000.00001", "0.5")
    assert {"δ = 0.00002", "new V(A) = 1000000.00001"} <= set(labels(figure))


def test_a_rounded_number_says_so():
    assert "new V(A) ≈ 0.333" in labels(line("0", "1", "1/3", "1/3"))


def test_equal_rewards_fade_by_gamma():
    terms = [(math("R"), Fraction(8))] * 3
    figure = return_bars(Return(math("G"), Fraction(14), Fraction(1, 2), terms), LETTERING)
    filled = [bar for bar in elements(figure, "rect") if bar.get("fill") != "#fff"]
    first, *later = (float(bar.get("height")) for bar in filled)
    assert later == [first / 2, first / 4]
    assert "the amounts 8, 8, 8 count as 8, 4, 2" in figure.alt


def test_a_greater_sample_stands_higher():
    points = [(prose(name), Fraction(value)) for name, value in (("a", 10), ("b", -2), ("c", 4))]
    figure = samples(points, (math("V"), Fraction(4)), ((), prose("return")), LETTERING)
    high, low, between = (float(dot.get("cy")) for dot in elements(figure, "circle"))
    assert high < low
    assert between == (high + low) / 2
