"""Words how to work back to the given that an inverse question asks for."""

from collections.abc import Iterator

from tdexam.bank.model import FIRST_ERROR, OPTION
from tdexam.errors import TdexamError
from tdexam.notation.expressions import Expr, as_text
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import Span, Text, guarded, join, stated
from tdexam.wording.stories import Story
from tdexam.wording.symbols import EQUALS


def notes(story: Story) -> Iterator[Text]:
    variant, words = story.variant, story.words
    for ref in story.problem.unknowns:
        root, clues = variant.scenario.numbers[ref.key], variant.clues(ref.key)
        found = join(story.symbols.ref(ref), EQUALS, story.symbols.value(root))
        if not isinstance(root, Fraction):
            yield words.text("working.only_word", word=story.symbols.say(as_text(root)))
        elif clues and is_worked(story, ref) and (sums := _straight_line(story, ref, clues[0])):
            yield words.text("working.linear", symbol=story.symbols.ref(ref), **sums, found=found)
        elif clues:
            yield words.text("working.only_value", found=found)


def _straight_line(story: Story, unknown: Expr, clue: Expr) -> dict[str, Span] | None:
    """The sum that finds an unknown, if what is known is linear in it."""
    variant, equation = story.variant, story.problem.equations.get(unknown.key)
    if equation and equation.expr is clue:
        left, right = clue.args  # type: ignore[attr-defined]
        is_fixed = variant.trace.work.givens[unknown.key] not in story.trace.goal(right).steps
        clue = left if is_fixed else clue
    root, seen = variant.scenario.numbers[unknown.key], story.trace[clue]
    try:
        at_0, at_third, at_1 = (
            variant.with_values({unknown.key: Fraction(n, 3)})[clue] for n in (0, 1, 3)
        )
        slope = at_1 - at_0
    except (TdexamError, TypeError):
        return None
    if not slope or at_third != at_0 + slope / 3 or seen != at_0 + slope * root:
        return None
    start, rate = guarded(stated(at_0)), guarded(stated(slope))
    symbol = story.symbols.ref(unknown)  # type: ignore[arg-type]
    line = join(
        story.name(clue),
        EQUALS,
        stated(at_0),
        Span(" + ", " + "),
        rate,
        Span(" × ", " \\times "),
        symbol,
    )
    sums = join(Span("(", "("), stated(seen), Span(" − ", " - "), start, Span(") / ", ") / "), rate)
    return {"line": line, "result": stated(seen), "sums": sums}


def is_worked(story: Story, expr: Expr) -> bool:
    """Whether it has a cell. An option, a line number or a setting such as the method has none."""
    runs = story.trace.works.values()
    return expr.key not in (OPTION, FIRST_ERROR) and all(
        expr.key not in r.givens.shaping for r in runs
    )
