"""Polynomials in one letter, for setting up an inverse question's equation."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import zip_longest

from tdexam.notation import numbers
from tdexam.notation.expressions import Expr, Op, Values
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import SUP, Span, both, join, numeral, scripted

# The coefficient of each power, from 0.
Polynomial = tuple[Fraction, ...]
LETTER: Polynomial = (Fraction(0), Fraction(1))
_HIGHEST_POWER = 8


class NoPolynomial(Exception):
    pass


def plus(one: Polynomial, other: Polynomial) -> Polynomial:
    terms = [x + y for x, y in zip_longest(one, other, fillvalue=Fraction(0))]
    while len(terms) > 1 and not terms[-1]:
        terms.pop()
    return tuple(terms)


def times(one: Polynomial, other: Polynomial) -> Polynomial:
    if len(one) + len(other) > _HIGHEST_POWER + 2:
        raise NoPolynomial
    shifted = ((Fraction(0),) * power + tuple(x * y for y in other) for power, x in enumerate(one))
    return reduce(plus, shifted, (Fraction(0),))


def minus(one: Polynomial, other: Polynomial) -> Polynomial:
    return plus(one, tuple(-x for x in other))


def expanded(expr: Expr, leaf: Callable[[Expr], Polynomial], values: Values) -> Polynomial:
    """Multiply an expression out. A maximum, or a choice, goes the way that `values` take it."""
    if not isinstance(expr, Op):
        return leaf(expr)
    op, value = expr.op, expr.value(values)
    if op in ("max", "min"):
        return expanded(next(x for x in expr.args if x.value(values) == value), leaf, values)
    if op == "if":
        return expanded(expr.args[1 if expr.args[0].value(values) else 2], leaf, values)
    args = [expanded(arg, leaf, values) for arg in expr.args]
    return (value,) if max(map(len, args)) == 1 else _combined(op, args)


def _combined(op: str, args: Sequence[Polynomial]) -> Polynomial:
    last = args[-1]
    if op in ("+", "sum", "mean"):
        return times(reduce(plus, args), (Fraction(1, len(args) if op == "mean" else 1),))
    if op in ("-", "neg"):
        return minus(args[0] if op == "-" else (), last)
    if op == "*":
        return times(args[0], last)
    if op == "/" and len(last) == 1:
        return times(args[0], (1 / last[0],))
    if op == "^" and len(last) == 1 and last[0] in range(_HIGHEST_POWER + 1):
        return reduce(times, [args[0]] * int(last[0]), (Fraction(1),))
    raise NoPolynomial


def written(polynomial: Polynomial, letter: Span, places: int) -> Span:
    """Write it as `−12 + 130γ²`."""
    spans: list[Span] = []
    for power, factor in enumerate(numbers.rounded(x, places) for x in polynomial):
        if factor:
            sign = (both(" + "), Span(" − ", " - ")) if spans else (both(""), Span("−", "-"))
            size = both("") if power and abs(factor) == 1 else numeral(numbers.exact(abs(factor)))
            raised = scripted(letter, both(str(power)), SUP) if power > 1 else letter
            space = Span(" ", "\\ ") if power and size.text and len(letter.text) > 1 else both("")
            spans += [sign[factor < 0], size, *([space, raised] if power else [])]
    return join(*spans) if spans else both("0")
