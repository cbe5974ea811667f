"""A variant as a finished Question, with its solution."""

from collections.abc import Iterator, Sequence

from tdexam.bank.model import FIRST_ERROR, OPTION, Mistake
from tdexam.core.steps import Stage
from tdexam.errors import TdexamError
from tdexam.exam import prompts
from tdexam.exam.choices import worked_lines
from tdexam.exam.fairness import traps_of
from tdexam.exam.stories import Story
from tdexam.exam.symbols import EQUALS, Symbols
from tdexam.exam.variants import Variant, is_right
from tdexam.exam.working import Working
from tdexam.notation import numbers
from tdexam.notation.expressions import Const, Expr, as_text
from tdexam.notation.formulas import literal
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import Span, Text, guarded, join, prose, stated
from tdexam.paper import LETTERS, Answer, Block, Check, Part, Question, Slip, Solution, Table


def question(variant: Variant, number: int, symbols: Symbols, every_slip: bool = False) -> Question:
    """The solution lists what the traps give; with `every_slip`, what any known mistake gives."""
    problem, story = variant.problem, Story(variant, symbols)
    try:
        parts = tuple(prompts.parts(story, number))
        blocks = (*story.blocks(), *_faulty_working(story), *prompts.fill_tables(story, number))
        mistakes = (not every_slip and traps_of(problem)) or variant.suspects
        solution = _solution(story, parts, mistakes)
    except TdexamError as error:
        raise error.at(problem.row.place()) from None
    return Question(
        number, blocks, parts, solution, problem.id, problem.title, problem.cell, problem.topic
    )


def _working(story: Story) -> Working:
    variant, runs = story.variant, story.trace.runs
    if ("working", story.words) not in runs.notes:
        goals: list[Expr] = [
            runs.step(ask.expr) for ask in variant.secrets if _is_worked(story, ask.expr)
        ]
        clues = [clue for ref in story.problem.unknowns for clue in variant.clues(ref.key)]
        goals += [runs.goal(clue).expr for clue in clues]
        checks = [runs.goal(verify.expr).expr for verify in story.problem.verifies]
        decimals = max(ask.decimals for ask in variant.asks)
        shown = story.coverage.shown
        runs.notes["working", story.words] = Working(
            story.problem, runs, story.symbols, goals, checks, shown, decimals
        )
    return runs.notes["working", story.words]  # type: ignore[no-any-return]


def _is_worked(story: Story, expr: Expr) -> bool:
    """An option, a line number or a setting such as the method has no cell to change."""
    runs = story.trace.runs.by_name.values()
    return expr.key not in (OPTION, FIRST_ERROR) and all(
        expr.key not in r.givens.shaping for r in runs
    )


def _solution(story: Story, parts: Sequence[Part], mistakes: Sequence[Mistake]) -> Solution:
    problem, working, runs = story.problem, _working(story), story.trace.runs
    cells, steps = working.fill(
        story.trace.values, lambda now, before: _heading(story, now, before)
    )
    if ("checks", story.words) not in runs.notes:
        runs.notes["checks", story.words] = [
            working.formula(runs.goal(v.expr).expr) for v in problem.verifies
        ]
    checks = tuple(
        Check(story.fill(verify.text) if verify.text else (story.name(verify.expr),), formula)
        for verify, formula in zip(problem.verifies, runs.notes["checks", story.words], strict=True)
    )
    forecast = problem.forecast and (
        story.fill(problem.forecast[0]),
        story.fill(problem.forecast[1]),
    )
    answers = tuple(_live_answer(story, working, index, part) for index, part in enumerate(parts))
    slips = _slips(story, mistakes)
    return Solution(
        forecast, cells, working.inputs, steps, answers, checks, slips, tuple(_notes(story))
    )


def _live_answer(story: Story, working: Working, index: int, part: Part) -> str:
    variant = story.variant
    if not _is_worked(story, variant.asks[index].expr):
        answer = part.answer if isinstance(part.answer, Fraction) else part.show()
        return working.formula(Const(answer))
    cell = f"{{{working.cell(variant.step(index))}}}"
    if index not in variant.options:
        return cell
    reach = literal(numbers.tolerance(part.decimals))
    tests = [
        f"ROUND(ABS({cell}-{literal(option)}),12)<={reach}"
        if isinstance(option, Fraction)
        else f'ISNUMBER(FIND(", "&{working.formula(Const(as_text(option)))}&",",", "&{cell}&","))'
        for option in variant.options[index]
    ]
    letters = "&".join(
        f'IF({test},", {letter}","")' for letter, test in zip(LETTERS, tests, strict=False)
    )
    return f"MID({letters},3,99)"


def _heading(story: Story, stage: Stage, before: Stage) -> Text:
    words, say = story.words, story.symbols.say
    heading: Text = ()
    if (
        stage.move
        and len(story.trace.runs.main.work.moves) + len(story.trace.runs.main.work.episodes) > 2
    ):
        route = f"{say(stage.move.state)} → {say(stage.move.to)}"
        heading = words.text(f"working.{stage.kind}", number=stage.number, route=route)
    elif not stage.move and f"working.{stage.kind}" in words:
        heading = words.text(f"working.{stage.kind}", number=stage.number)
    if not stage.run:
        return heading
    changes = prompts.commas(prompts.what_if(story, stage.run))
    if stage.run == before.run and not heading:
        return ()
    return words.text(
        "working.what_if_at" if heading else "working.what_if", changes=changes, heading=heading
    )


def _slips(story: Story, mistakes: Sequence[Mistake]) -> tuple[Slip, ...]:
    """Mistakes that give the same replies are listed together."""
    variant = story.variant
    found = variant.slips(mistakes)
    if variant.planted:
        found = iter([(variant.planted.mistake, variant.rework(variant.planted.change))])
    alike: dict[tuple[Answer | None, ...], Slip] = {}
    for mistake, results in found:
        replies: list[Answer | None] = []
        written: list[Answer | None] = []
        for index, (ask, result, answer) in enumerate(
            zip(variant.asks, results, variant.answers, strict=True)
        ):
            reply = (
                None
                if is_right(result, answer, ask.decimals)
                else prompts.as_issued(variant, index, result)
            )
            near = numbers.rounded(reply, ask.decimals) if isinstance(reply, Fraction) else reply
            if isinstance(near, Fraction) and is_right(near, answer, ask.decimals):
                reply = near = None
            if isinstance(reply, frozenset) and index not in variant.options:
                reply = frozenset(map(story.symbols.say, reply))
            replies.append(reply)
            written.append(near)
        if any(reply is not None for reply in replies):
            slip = alike.get(key := tuple(written), Slip((), (), tuple(replies)))
            alike[key] = Slip(
                (*slip.mistakes, mistake.id), (*slip.feedback, mistake.feedback), slip.replies
            )
    return tuple(alike.values())


def _faulty_working(story: Story) -> Iterator[Block]:
    variant = story.variant
    if not variant.planted:
        return
    faulty = variant.with_values({}, (variant.planted.change,))
    lines = worked_lines(variant, faulty)
    givens = set(story.problem.givens)
    decimals = max(ask.decimals for ask in variant.secrets)
    working = Working(story.problem, faulty.runs, story.symbols, lines, [], givens, decimals)
    _, steps = working.fill(faulty.values, lambda now, before: ())
    by_cell = {step.cell: step for step in steps}
    rows = []
    for number, line in enumerate(lines, 1):
        step = by_cell[working.cell(line)]
        sums = (EQUALS, *step.numbers) if step.numbers else ()
        rows.append(
            (
                prose(str(number)),
                (join(story.symbols.step(line), *sums, Span(" ", " "), *step.result),),
            )
        )
    yield story.words.text("stated.faulty")
    yield Table(
        (story.words.text("tables.line"), story.words.text("tables.working")),
        tuple(rows),
        "working",
    )


def _notes(story: Story) -> Iterator[Text]:
    """What the steps do not show: where a planted mistake is, and how to work back to a given."""
    variant, words = story.variant, story.words
    if variant.planted:
        line = as_text(variant.scenario.numbers[FIRST_ERROR])
        yield words.text("working.planted", line=line, feedback=variant.planted.mistake.feedback)
    for ref in story.problem.unknowns:
        root, clues = variant.scenario.numbers[ref.key], variant.clues(ref.key)
        found = join(story.symbols.ref(ref), EQUALS, story.symbols.value(root))
        if not isinstance(root, Fraction):
            yield words.text("working.only_word", word=story.symbols.say(as_text(root)))
        elif clues and _is_worked(story, ref) and (sums := _straight_line(story, ref, clues[0])):
            yield words.text("working.linear", symbol=story.symbols.ref(ref), **sums, found=found)
        elif clues:
            yield words.text("working.only_value", found=found)


def _straight_line(story: Story, unknown: Expr, clue: Expr) -> dict[str, Span] | None:
    """The sum that finds an unknown, if what is known is linear in it."""
    variant, equation = story.variant, story.problem.equations.get(unknown.key)
    if equation and equation.expr is clue:
        left, right = clue.args  # type: ignore[attr-defined]
        is_fixed = (
            variant.trace.runs.main.givens[unknown.key] not in story.trace.runs.goal(right).steps
        )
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
