"""A variant as a finished Question, with its solution."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Literal

from tdexam.bank.model import Mistake
from tdexam.core.steps import Stage
from tdexam.errors import TdexamError
from tdexam.notation import numbers
from tdexam.notation.expressions import Const, Ref, as_text
from tdexam.notation.formulas import literal
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import Text
from tdexam.paper import LETTERS, Answer, Check, Part, Question, Solution, WrongAnswer
from tdexam.variants.fairness import traps_of
from tdexam.variants.variant import Variant, as_written, is_right
from tdexam.wording import faulty, inverse, prompts
from tdexam.wording.fill_tables import fill_tables
from tdexam.wording.stories import Story, per_wording
from tdexam.wording.symbols import Symbols
from tdexam.wording.working import Working

WrongAnswers = Literal["none", "traps", "every"]
_MISTAKEN_STEPS = 15_000


def question(
    variant: Variant, number: int, symbols: Symbols, wrong_answers: WrongAnswers = "traps"
) -> Question:
    """A problem with no traps lists the wrong answers of every known mistake in their place."""
    problem, story = variant.problem, Story(variant, symbols)
    try:
        parts = tuple(prompts.parts(story, number))
        blocks = (
            *story.blocks(),
            *faulty.faulty_working(story),
            *fill_tables(story, number),
        )
        mistakes = (wrong_answers == "traps" and traps_of(problem)) or _affordable(variant)
        solution = _solution(story, parts, () if wrong_answers == "none" else mistakes)
    except TdexamError as error:
        raise error.at(problem.row.place()) from None
    title = "" if problem.title == problem.id else problem.title
    about = (problem.id, title, problem.cell, problem.topic, _fingerprint(variant))
    return Question(number, blocks, parts, solution, *about)


def _affordable(variant: Variant) -> Sequence[Mistake]:
    """Each mistake is a whole working over again, so a very long one lists only the first few."""
    most = _MISTAKEN_STEPS // max(1, len(variant.plan.steps))
    return variant.applicable_mistakes[: max(most, len(variant.problem.traps or ()))]


def _fingerprint(variant: Variant) -> str:
    drawn = [as_text(variant.scenario.numbers[key]) for key in sorted(variant.problem.drawn)]
    return sha256(f"{variant.problem.id} {drawn} {variant.episode}".encode()).hexdigest()[:16]


@per_wording
def _working(story: Story, decimals: int) -> Working:
    variant, trace = story.variant, story.trace
    asked = [ask.expr for ask in variant.all_asks if inverse.is_worked(story, ask.expr)]
    clues = [clue for ref in story.problem.unknowns for clue in variant.clues(ref.key)]
    goals = {trace.goal(clue).expr: "" for clue in clues}
    for expr in asked:
        run = expr.run if isinstance(expr, Ref) else ""
        goals[trace.step(expr)] = run and goals.get(trace.step(expr), run)
    checks = [trace.goal(verify.expr).expr for verify in story.problem.verifies]
    starts, named = story.stated.starts, story.stated.named
    return Working(story.problem, trace, story.symbols, goals, checks, starts, named, decimals)


def _solution(story: Story, parts: Sequence[Part], mistakes: Sequence[Mistake]) -> Solution:
    problem = story.problem
    working = _working(story, story.variant.decimals)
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
    wrong_answers = _wrong_answers(story, mistakes)
    notes = (*faulty.notes(story), *inverse.notes(story))
    return Solution(
        forecast,
        cells,
        working.inputs,
        steps,
        answers,
        checks,
        wrong_answers,
        working.places,
        notes,
    )


def _live_answer(story: Story, working: Working, index: int, part: Part) -> str:
    variant = story.variant
    if not inverse.is_worked(story, variant.asks[index].expr):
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
    words = story.words
    heading = _stage_name(story, stage)
    if stage.run in ("", before.run):
        return heading
    changes = prompts.commas(prompts.what_if(story, stage.run))
    phrase = "working.what_if_at" if heading else "working.what_if"
    return words.text(phrase, changes=changes, heading=heading)


@per_wording
def _stage_name(story: Story, stage: Stage) -> Text:
    work, say, phrase = story.trace.work, story.symbols.say, f"working.{stage.kind}"
    if not stage.move:
        return story.words.text(phrase, number=stage.number) if phrase in story.words else ()
    if len(work.moves) == len(work.episodes) == 1:
        return ()
    route = f"{say(stage.move.state)} → {say(stage.move.to)}"
    return story.words.text(phrase, number=stage.number, route=route)


def _wrong_answers(story: Story, mistakes: Sequence[Mistake]) -> tuple[WrongAnswer, ...]:
    """Mistakes that give the same replies are listed together."""
    variant = story.variant
    found = variant.mistaken_results(mistakes)
    if variant.planted:
        found = iter([(variant.planted.mistake, variant.rework(variant.planted.change))])
    alike: dict[tuple[Answer | None, ...], WrongAnswer] = {}
    for mistake, results in found:
        pairs = [_wrong_reply(story, index, result) for index, result in enumerate(results)]
        replies, written = zip(*pairs, strict=True)
        if written.count(None) < len(written):
            ids, feedback, replies = alike.get(written, ((), (), replies))
            alike[written] = WrongAnswer((*ids, mistake.id), (*feedback, mistake.feedback), replies)
    return tuple(alike.values())


def _wrong_reply(story: Story, index: int, result: Answer) -> tuple[Answer | None, Answer | None]:
    """A result as a reply, exactly and as it is written; None where it would earn the mark."""
    variant = story.variant
    answer = variant.answers[index]
    if result == answer:
        return None, None
    decimals = variant.asks[index].decimals
    written = as_written(result, decimals)
    if is_right(result, answer, decimals) or (
        written is not result and is_right(written, answer, decimals)
    ):
        return None, None
    if index in variant.options:
        letter = variant.as_replied(index, result)
        return letter, letter
    if isinstance(result, frozenset):
        return frozenset(map(story.symbols.say, result)), written
    return result, written
