"""The short episode that the practice page opens with, drawn for each paper."""

from functools import lru_cache

from tdexam.bank.banks import Bank, bundled_bank
from tdexam.bank.model import Problem
from tdexam.bank.problems import read_problem
from tdexam.variants.drawing import Deck
from tdexam.variants.variant import Variant

_NAME = "walkthrough"


def draw_walkthrough(bank: Bank, code: str) -> Variant:
    """Its parts are a return, then one update's target, error and new value."""
    return Deck(_problem(bank)).deal(f"{_NAME} {code}")


@lru_cache(maxsize=1)
def _problem(bank: Bank) -> Problem:
    # Read against the set's own bank, so that a teacher's "Why this step?" rows apply.
    return read_problem(bundled_bank([_NAME]).row(_NAME), bank.shared)
