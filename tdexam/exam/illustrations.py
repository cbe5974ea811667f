"""Chooses the figures for a question and its solution, and hands them the variant's numbers."""

from tdexam.exam.symbols import Symbols
from tdexam.exam.variants import Variant
from tdexam.paper import Question
from tdexam.templates import Templates


def illustrate(
    question: Question, variant: Variant, symbols: Symbols, templates: Templates
) -> Question:
    return question
