"""Chooses the figures for a question and its solution, and hands them the variant's numbers."""

from tdexam.core.steps import Symbol, needed_for
from tdexam.exam.symbols import Symbols
from tdexam.exam.variants import Variant
from tdexam.figures.lettering import Lettering
from tdexam.figures.number_line import Update, number_line
from tdexam.figures.sketch import Crowded
from tdexam.paper import Question
from tdexam.templates import Templates


def illustrate(
    question: Question, variant: Variant, symbols: Symbols, templates: Templates
) -> Question:
    trace = variant.trace
    needed = needed_for(trace.runs.step(ask.expr) for ask in variant.secrets)
    updates = [step for step in needed if step.kind == "new"]
    if not updates:
        return question
    step, words = updates[-1], templates.words("figures")
    names = step.names
    update = Update(
        (symbols.symbol(Symbol(*step.symbol[:2])),),
        words.text("line.target"),
        (symbols.step(names["delta"]),),
        *(trace[each] for each in (names["old"], names["target"], step, "alpha")),
    )
    try:
        figure = number_line(update, Lettering(words))
    except Crowded:
        return question
    return question._replace(solution=question.solution._replace(figures=(figure,)))
