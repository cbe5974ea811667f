"""A variant as a finished Question, with its solution."""

from collections.abc import Sequence
from hashlib import sha256

from tdexam.bank.model import Mistake
from tdexam.core.steps import Stage
from tdexam.errors import TdexamError
from tdexam.exam import asides, prompts
from tdexam.exam.fairness import traps_of
from tdexam.exam.stories import Story
from tdexam.exam.symbols import Symbols
from tdexam.exam.variants import Variant, is_right
from tdexam.exam.working import Working
from tdexam.notation import numbers
from tdexam.notation.expressions import Const, Ref, as_text
from tdexam.notation.formulas import literal
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import Text
from tdexam.paper import LETTERS, Answer, Check, Part, Question, Slip, Solution


def question(variant: Variant, number: int, symbols: Symbols, every_slip: bool = False) -> Question:
    """The solution lists what the traps give; with `every_slip`, what any known mistake gives."""
    problem, story = variant.problem, Story(variant, symbols)
    try:
        parts = tuple(prompts.parts(story, number))
        blocks = (
            *story.blocks(),
            *asides.faulty_working(story),
            *prompts.fill_tables(story, number),
        )
        mistakes = (not every_slip and traps_of(problem)) or variant.suspects
        solution = _solution(story, parts, mistakes)
    except TdexamError as error:
        raise error.at(problem.row.place()) from None
    about = (problem.id, problem.title, problem.cell, problem.topic, _fingerprint(variant))
    return Question(number, blocks, parts, solution, *about)


def _fingerprint(variant: Variant) -> str:
    drawn = [as_text(variant.scenario.numbers[key]) for key in sorted(variant.problem.drawn)]
    return sha256(f"{variant.problem.id} {drawn} {variant.episode}".encode()).hexdigest()[:16]


def _working(story: Story) -> Working:
    variant, runs = story.variant, story.trace.runs
    asked = [ask.expr for ask in variant.secrets if asides.is_worked(story, ask.expr)]
    clues = [clue for ref in story.problem.unknowns for clue in variant.clues(ref.key)]
    goals = {runs.goal(clue).expr: "" for clue in clues}
    for expr in asked:
        run = expr.run if isinstance(expr, Ref) else ""
        goals[runs.step(expr)] = run and goals.get(runs.step(expr), run)
    checks = [runs.goal(verify.expr).expr for verify in story.problem.verifies]
    decimals = max(ask.decimals for ask in variant.asks)
    starts = story.coverage.starts
    return Working(story.problem, runs, story.symbols, goals, checks, starts, decimals)


def _solution(story: Story, parts: Sequence[Part], mistakes: Sequence[Mistake]) -> Solution:
    problem = story.problem
    working = story.trace.runs.notes.keep(("working", story.words), lambda: _working(story))
    cells, steps = working.fill(
        story.trace.values, lambda now, before: _heading(story, now, before)
    )
    checks = tuple(
        Check(story.fill(verify.text) if verify.text else (story.name(verify.expr),), formula)
        for verify, formula in zip(problem.verifies, working.checks, strict=True)
    )
    forecast = problem.forecast and (
        story.fill(problem.forecast[0]),
        story.fill(problem.forecast[1]),
    )
    answers = tuple(_live_answer(story, working, index, part) for index, part in enumerate(parts))
    slips = _slips(story, mistakes)
    notes = tuple(asides.notes(story))
    return Solution(
        forecast, cells, working.inputs, steps, answers, checks, slips, working.places, notes
    )


def _live_answer(story: Story, working: Working, index: int, part: Part) -> str:
    variant = story.variant
    if not asides.is_worked(story, variant.asks[index].expr):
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
    if stage.run in ("", before.run):
        return heading
    changes = prompts.commas(prompts.what_if(story, stage.run))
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
