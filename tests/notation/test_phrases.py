import pytest

from tdexam.errors import TdexamError
from tdexam.notation.phrases import Phrase
from tdexam.notation.text import SUP, numeral, plain, prose, runs

VALUES = {"a": (numeral("-3"),), "b": (numeral("2"),), "place": prose("a_b $x$")}


def filled(source):
    return Phrase(source, lambda name: name in VALUES).fill(VALUES)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"$\delta_t = R_{t+1} + \gamma V(S_{t+1})$", "δₜ = Rₜ₊₁ + γV(Sₜ₊₁)"),
        (r"$\gamma^2$ and $V^\pi$", "γ² and V^π"),
        (r"$\frac{{b}}{b}$", "2/b"),
        (r"$\frac{1}{2n}$", "1/(2n)"),
        (r"$\frac{1}{2}x$", "(1/2)x"),
        (r"$\gamma^{{b}}$", "γ²"),
        (r"${b} + {a}$", "2 + (−3)"),
        (r"${b} \times {a}^2$", "2 × (−3)²"),
        ("{b} + {a}, or {a}", "2 + (−3), or −3"),
        ("It costs $5 or $10, or \\$3.", "It costs $5 or $10, or $3."),
        ("It pays ${b} or ${b}.", "It pays $2 or $2."),
        ("The set {{A, B}}", "The set {A, B}"),
        ("At {place}", "At a_b $x$"),
        (r"$\max_a Q(s, a)$", "maxₐ Q(s, a)"),
    ],
)
def test_wording_reads_as_a_teacher_meant_it(source, text):
    assert plain(filled(source)) == text


def test_math_keeps_its_latex_and_its_scripts():
    (span,) = filled(r"$V^\pi = {b}$")
    assert span.tex.split() == [r"V^\pi", "=", "2"]
    assert list(runs((span,))) == [("", "V"), (SUP, "π"), ("", " = 2")]


def test_a_word_with_special_characters_never_enters_latex():
    assert [span.tex for span in filled("$V({place})$")] == [None]


@pytest.mark.parametrize(("source", "message"), [(r"$\gama$", "gama"), ("a { b", "stray brace")])
def test_a_typo_is_refused(source, message):
    with pytest.raises(TdexamError, match=message):
        filled(source)
