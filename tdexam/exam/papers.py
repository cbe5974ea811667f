"""Issued papers as finished documents."""

from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from tdexam.errors import TdexamError
from tdexam.exam.record import IssuedBank, IssuedPaper, Record, Withheld
from tdexam.paper import Card, Paper, Question, Walkthrough
from tdexam.templates import Templates
from tdexam.variants.drawing import Deck
from tdexam.variants.variant import Variant
from tdexam.wording.questions import WrongAnswers, question
from tdexam.wording.symbols import Symbols


class Needs(NamedTuple):
    """The costly extras that only some formats show."""

    # The most figures in a solution. With none, the question has none either.
    figures: int = 0
    # Whose wrong answers a solution lists.
    wrong_answers: WrongAnswers = "traps"
    scheme: bool = False
    spares: int = 0
    walkthrough: bool = False


class Printer:
    def __init__(self, record: Record, withheld: Withheld | None = None) -> None:
        self._record, self._withheld = record, withheld or {}
        self.bank = IssuedBank(record)
        self.templates = Templates(record["templates"])
        self.symbols = Symbols(self.templates.words("questions"))

    def cards(self) -> tuple[Card, ...]:
        bank = self.bank.bank
        return tuple(map(bank.card, bank.card_rows.values()))

    def papers(self, issued: IssuedPaper, needs: Collection[Needs]) -> dict[Needs, Paper]:
        """The paper with each set of extras, sharing the work that they have in common."""
        questions: dict[Needs, list[Question]] = {each: [] for each in needs}
        for number, variant in enumerate(self.bank.variants(issued), 1):
            worded: dict[tuple[int, WrongAnswers, bool], Question] = {}
            for each in needs:
                if each[:3] not in worded:
                    worded[each[:3]] = self.question(variant, number, each)
                made = worded[each[:3]]
                if each.spares and not variant.problem.is_fixed:
                    made = made._replace(spares=self._spares(variant, number, issued["code"], each))
                questions[each].append(made)
        who = (issued["student"], issued["name"], issued["code"], issued["file"])
        title, versions = self._record["title"], self._record["versions"]
        return {
            each: Paper(
                *who, title, tuple(questions[each]), versions, self._walkthrough(issued, each)
            )
            for each in needs
        }

    def _walkthrough(self, issued: IssuedPaper, needs: Needs) -> Walkthrough | None:
        if not needs.walkthrough:
            return None
        from tdexam.exam.walkthrough import draw_walkthrough

        return draw_walkthrough(self.bank.bank, issued["code"], self.symbols, self.templates)

    def question(self, variant: Variant, number: int, needs: Needs) -> Question:
        worded = question(variant, number, self.symbols, needs.wrong_answers)
        if needs.scheme:
            from tdexam.wording.schemes import scheme

            worded = worded._replace(scheme=scheme(variant, self.symbols))
        if not needs.figures:
            return worded
        from tdexam.wording.illustrations import illustrate

        return illustrate(worded, variant, self.symbols, self.templates, needs.figures)

    def _spares(
        self, variant: Variant, number: int, code: str, needs: Needs
    ) -> tuple[Question, ...]:
        deck, spares = Deck(variant.problem, self._withheld.get(variant.problem.id, ())), []
        deck.note(variant)
        with suppress(TdexamError):  # The exam's papers may have every variant.
            for spare in range(needs.spares):
                spares.append(deck.deal(f"spare {code} {number} {spare}"))
        return tuple(self.question(spare, number, needs) for spare in spares)
