"""Works back to the given that an inverse question asks for."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from tdexam.core.steps import Step, needed_for, steps_in
from tdexam.errors import TdexamError
from tdexam.notation import polynomials
from tdexam.notation.expressions import Const, Expr, Op, Ref, apply, as_text
from tdexam.notation.numbers import Fraction
from tdexam.notation.polynomials import NoPolynomial, Polynomial
from tdexam.notation.text import Span, Text, both, guarded, join, stated
from tdexam.paper import WorkedStep
from tdexam.wording.stories import Story
from tdexam.wording.symbols import EQUALS
from tdexam.wording.working import Working


def worked_back(story: Story, working: Working, reasons: Mapping[Step, Text]) -> list[WorkedStep]:
    """Work forwards with the unknown as a letter, solve for it, and confirm it with numbers.

    Nothing, unless there is one unknown, and what is stated is a polynomial in it.
    """
    variant, trace, words = story.variant, story.trace, story.words
    ref, *others = story.problem.unknowns
    clues = [clue for clue in variant.clues(ref.key) if isinstance(trace[clue], Fraction)]
    if others or not clues or story.trace.work.givens[ref.key] not in working.cells:
        return []
    # A placeholder may only restate the unknown's piece of a result, so the last says the most.
    clue, equation = clues[-1], story.problem.equations.get(ref.key)
    is_equation = equation and equation.expr is clue and isinstance(clue, Op)
    sides = [trace.goal(side).expr for side in (clue.args if is_equation else [clue])]  # type: ignore[attr-defined]
    unknown = trace.work.givens[ref.key]
    found: dict[Expr, Polynomial] = {unknown: polynomials.LETTER}

    def leaf(step: Expr) -> Polynomial:
        return found.get(step) or (step.value(trace.values),)

    try:
        for step in needed_for(sides):
            is_number = isinstance(trace.values[step], Fraction)
            if is_number and any(each in found for each in steps_in(step.formula)):
                found[step] = polynomials.expanded(step.formula, leaf, trace.values)
        left, *right = (polynomials.expanded(side, leaf, trace.values) for side in sides)
    except NoPolynomial:
        return []
    letter = story.symbols.ref(ref)
    letters = {
        step: polynomials.written(each, letter, working.places)
        for step, each in found.items()
        if isinstance(step, Step) and step in working.cells and len(each) > 1
    }
    solving = list(
        _solving(story, ref, left, right[0] if right else (trace[clue],), working.places)
    )
    if not solving:
        return []
    before = set(working.cells.reached(sides))
    said: set[Text] = set()
    first = list(working.steps(story, trace, reasons, before, letters, said))
    rest = {step for step in working.cells.steps if step in letters or step not in before}
    later = {step: text for step, text in reasons.items() if step not in before}
    again = list(working.steps(story, trace, later, rest, said=said))
    found_value = join(letter, EQUALS, story.symbols.value(trace.values[unknown]))
    return [
        *under(words.text("working.letter", symbol=letter), first),
        *under(words.text("working.solve", symbol=letter), solving),
        *under(words.text("working.confirm", found=found_value), again),
    ]


def _solving(
    story: Story, ref: Ref, left: Polynomial, right: Polynomial, places: int
) -> Iterator[WorkedStep]:
    letter, root = story.symbols.ref(ref), story.variant.scenario.numbers[ref.key]
    found = join(letter, EQUALS, story.symbols.value(root))
    terms = {power: x for power, x in enumerate(polynomials.minus(left, right)) if x}
    if not any(terms):
        return

    def line(span: Span, why: Text = ()) -> WorkedStep:
        return WorkedStep((), (span,), (), (), why, None, "")

    sides = [polynomials.written(side, letter, places) for side in (left, right)]
    if (len(left), len(right)) == (2, 1):
        (start, slope), rest = map(Const, left), Const(right[0])
        moved = apply("-", [rest, start]) if left[0] else rest
        sums = story.symbols.quantity(moved if left[1] == 1 else moved / slope, story.trace)
        said = {"line": sides[0], "result": sides[1], "sums": sums, "found": found}
        why = story.words.text("working.linear", symbol=letter, **said)
        yield line(join(sides[0], EQUALS, sides[1]), why)
        yield line(found)
        return
    yield line(join(sides[0], EQUALS, sides[1]), story.words.text("working.must_equal"))
    low, high = min(terms), max(terms)
    if len(terms) == 2 and (root or not low):
        power = polynomials.written((*[Fraction(0)] * (high - low), Fraction(1)), letter, places)
        sign = 1 if terms[high] > 0 else -1
        sums = join(stated(-sign * terms[low]), both(" / "), guarded(stated(sign * terms[high])))
        yield line(join(power, EQUALS, sums, EQUALS, stated(-terms[low] / terms[high])))
        if high - low == 1:
            return
    yield line(found, story.words.text("working.only_root"))


def under(heading: Text, steps: list[WorkedStep]) -> list[WorkedStep]:
    """Put a heading over some steps, ahead of any that the first has."""
    if not steps:
        return []
    own = (Span(". "), *steps[0].heading) if steps[0].heading else ()
    return [steps[0]._replace(heading=(*heading, *own)), *steps[1:]]


def other_words(story: Story) -> Iterator[tuple[str, Story]]:
    """Solve the question again with each word that is not the answer, such as each other method."""
    variant = story.variant
    for ref in story.problem.unknowns:
        draw = story.problem.drawn.get(ref.key)
        for word in draw.words if draw and variant.clues(ref.key) else ():
            with suppress(TdexamError):  # That method cannot be run on these lines.
                if word != variant.scenario.numbers[ref.key]:
                    yield word, Story(variant.with_other({ref.key: word}), story.symbols)


def notes(story: Story) -> Iterator[Text]:
    """Say what each unknown is, where no equation shows it."""
    variant, words = story.variant, story.words
    for ref in story.problem.unknowns:
        root = variant.scenario.numbers[ref.key]
        if not isinstance(root, Fraction):
            yield words.text("working.only_word", word=story.symbols.say(as_text(root)))
        elif variant.clues(ref.key):
            found = join(story.symbols.ref(ref), EQUALS, story.symbols.value(root))
            yield words.text("working.only_value", found=found)
