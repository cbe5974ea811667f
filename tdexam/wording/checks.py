"""Words a solution's checks, with the numbers that a student can compare with their own."""

from tdexam.bank.model import Statement
from tdexam.errors import TdexamError
from tdexam.notation import numbers
from tdexam.notation.expressions import COMPARISONS, Const, Expr, Op, Ref, apply, refs
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import Span, Text, both, guarded, join, numeral
from tdexam.wording.stories import Story

# A side with more names than this is shown as one number.
_MOST_NAMES = 10
_NOTHING = Ref("")


def check_text(story: Story, verify: Statement, places: int) -> Text:
    """The row's wording; and then the comparison in numbers, unless the wording prints some."""
    text = story.fill(verify.text) if verify.text else (story.name(verify.expr),)
    if verify.text and verify.text.holes:
        return text
    try:
        sums = _in_numbers(story, verify.expr, places)
    except TdexamError:  # The condition guards a value that this variant does not have.
        return text
    return story.words.text("working.check", text=text, sums=sums) if sums.text else text


def _links(expr: Expr) -> list[Op]:
    """List the comparisons that must all hold."""
    if isinstance(expr, Op) and expr.op == "and":
        return [link for arg in expr.args for link in _links(arg)]
    return [expr] if isinstance(expr, Op) and expr.op in COMPARISONS else []


def _in_numbers(story: Story, expr: Expr, places: int) -> Span:
    def number(leaf: Expr, inside: bool) -> Span:
        if leaf is _NOTHING:
            return both("")
        value = story.trace[leaf]
        if not isinstance(value, Fraction):
            return story.symbols.value(value)
        span = numeral(numbers.exact(numbers.rounded(value, places)))
        return guarded(span) if inside else span

    def side(expr: Expr) -> Span:
        is_short = len(refs(expr)) <= _MOST_NAMES and " if " not in (short := math(expr)).text
        return short if is_short else number(expr, False)

    def math(expr: Expr) -> Span:
        return story.symbols.math(expr, number)

    spans: list[Span] = []
    before: Expr = Const("")
    for link in _links(expr):
        left, right = link.args
        if isinstance(story.trace[left], Fraction):
            if left is not before:
                spans += [Span("; ", ";\\quad ")] * bool(spans) + [side(left)]
            spans += [math(apply(link.op, [_NOTHING, _NOTHING])), side(right)]
            before = right
    return join(*spans)
