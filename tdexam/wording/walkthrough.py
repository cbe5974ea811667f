"""The walkthrough's lessons, from the return to the update, in one student's numbers.

The variant is of the bank's `walkthrough` row. Its four episodes are the equally likely walks of a
small world, the student's own first. So batch TD over them, the what-if `exact`, gives true values.
"""

from collections.abc import Callable
from contextlib import suppress
from math import ceil
from typing import Any

from tdexam.core.kinds import FORMULAS
from tdexam.core.work import Episode
from tdexam.figures.bars import Return, return_bars
from tdexam.figures.chain import Route, episodes
from tdexam.figures.fork import Branch, fork
from tdexam.figures.lettering import Lettering
from tdexam.figures.number_line import Update, number_line
from tdexam.figures.plots import samples
from tdexam.figures.sketch import Crowded
from tdexam.figures.states import State
from tdexam.notation.latex import to_unicode
from tdexam.notation.numbers import Fraction, exact
from tdexam.notation.parser import parse
from tdexam.notation.text import Span, Text, both, join, prose, stated
from tdexam.paper import Figure, Lesson, Passage, RandomWalk, Walkthrough, WorkedStep
from tdexam.templates import Templates
from tdexam.variants.variant import Variant
from tdexam.wording.questions import question
from tdexam.wording.symbols import Symbols

_REWARDS = ("R1", "R2", "R3", "R4")
_GIVENS = ("alpha", "gamma", *_REWARDS, "V(A)", "V(B)", "V(C)", "V(D)")
_LESSON_WORDS = ("name", "title", "idea", "rule", "yours", "point")
_UPDATE = ("target", "delta", "new")
# The numbers that any phrase may print.
_FIELDS = {
    "first": "R1",
    "last": "R4",
    "shortcut": "shortcut",
    "target": "target(1)",
    "other_target": "tails.target(1)",
    "mean_target": "mean(target(1), tails.target(1))",
    "value": "exact.final(A)",
}
# Each edge case's what-if, the line that it updates, and the steps that differ from the usual ones.
_EDGES = {
    "terminal": ("", 4, _UPDATE),
    "myopic": ("myopic.", 1, _UPDATE),
    "patient": ("patient.", 1, _UPDATE),
    "agreed": ("agreed.", 1, _UPDATE[1:]),
    "bold": ("bold.", 1, _UPDATE[2:]),
}
_TICK = 2


def walkthrough(
    variant: Variant, walk: RandomWalk, symbols: Symbols, templates: Templates
) -> Walkthrough:
    tutor, trace = _Tutor(variant, symbols, templates), variant.trace
    lessons = (
        tutor.on_return(),
        tutor.on_value(),
        tutor.on_split(),
        tutor.on_bellman(),
        tutor.on_target(),
        tutor.lesson("error", "V(A)", tutor.line(shows_new=False), tutor.steps("delta(1)")),
        tutor.lesson("update", "alpha V(A)", tutor.line(), tutor.steps("new(1)")),
        tutor.lesson("sliders", "R1 V(A) V(B)"),
        tutor.on_edges(),
        tutor.lesson("walk", ""),
    )
    givens = tuple(
        (join(symbols.quantity(parse(name), trace), both(" = "), stated(trace[name])),)
        for name in _GIVENS
    )
    read = {"alpha": "alpha", "gamma": "gamma", "R": "R1", "old": "V(A)", "next": "V(B)"}
    # The target is greatest where γ = 1.
    ticks = range(ceil(trace["max(V(A), patient.target(1))"] / _TICK) + 1)
    return Walkthrough(
        givens,
        lessons,
        {kind: FORMULAS[kind] for kind in _UPDATE},
        {name: trace[given] for name, given in read.items()},
        tuple(Fraction(_TICK * tick) for tick in ticks),
        walk,
    )


def _math(tex: str) -> Text:
    return (Span(to_unicode(tex), tex),)


def _true_value(state: str) -> Text:
    return _math(rf"v_\pi({state})")


def _drawn(drawing: Callable[..., Figure], *given: Any) -> tuple[Figure, ...]:
    """Draw a figure, unless a teacher's longer labels leave no room for it."""
    with suppress(Crowded):
        return (drawing(*given),)
    return ()


class _Tutor:
    def __init__(self, variant: Variant, symbols: Symbols, templates: Templates) -> None:
        self._trace, self._symbols = variant.trace, symbols
        self._words, self._page = templates.words("walkthrough"), templates.words("page")
        self._lettering = Lettering(templates.words("figures"))
        self._fields = {name: self._number(quantity) for name, quantity in _FIELDS.items()}
        solution = question(variant, 0, symbols, "none").solution
        by_cell = {f"{{{step.cell}}}": step._replace(heading=(), why=()) for step in solution.steps}
        asked = zip(variant.asks, solution.answers, strict=True)
        self._steps = {ask.expr.key: by_cell[cell] for ask, cell in asked}

    def lesson(
        self,
        key: str,
        givens: str,
        figures: tuple[Figure, ...] = (),
        steps: tuple[WorkedStep, ...] = (),
        *passages: Passage,
    ) -> Lesson:
        words = tuple(self._say(f"{key}.{name}") for name in _LESSON_WORDS)
        return Lesson(
            key, words, tuple(map(_GIVENS.index, givens.split())), figures, steps, passages
        )

    def steps(self, *quantities: str) -> tuple[WorkedStep, ...]:
        return tuple(self._steps[quantity] for quantity in quantities)

    def on_return(self) -> Lesson:
        own = self._trace.work.episodes[0]
        figures = (*self._routes(own), *self._bars(*_REWARDS))
        return self.lesson("return", "gamma R1 R2 R3 R4", figures, (self._return_of(own),))

    def on_value(self) -> Lesson:
        walks = self._trace.work.episodes
        names = [self._say("value.own_walk")]
        names += [self._say("value.walk", number=n) for n in range(2, len(walks) + 1)]
        steps = tuple(map(self._return_of, walks, names))
        returns = [f"return({walk[0].k})" for walk in walks]
        lottery = _drawn(
            samples,
            [(prose(str(n)), self._trace[each]) for n, each in enumerate(returns, 1)],
            (_true_value("A"), self._trace["exact.final(A)"]),
            (self._say("value.across"), self._say("value.up")),
            self._lettering,
        )
        mean = Passage((), self._say("value.mean"), (self._mean("A", *returns),), lottery)
        return self.lesson("value", "gamma", self._routes(*walks), steps, mean)

    def on_split(self) -> Lesson:
        steps = self.steps("return(4)", "return(3)", "return(2)", "return(1)")
        bars = Passage((), self._say("split.bars"), (), self._bars("R1", "return(2)"))
        return self.lesson("split", "gamma R1 R2 R3 R4", (), steps, bars)

    def on_bellman(self) -> Lesson:
        ahead = self._mean("B", "return(2)", "return(6)"), self._mean("C", "return(3)", "return(7)")
        branches, halves = [], []
        for reward, to in (("R1", "B"), ("shortcut", "C")):
            worth = f"exact.final({to})"
            branches.append(self._branch(reward, to, "bellman.chance", _true_value(to), worth))
            digits = map(self._digits, (reward, "gamma", worth))
            halves.append(r"{{({} + {} \times {}) / 2}}".format(*digits))
        step = self._worked(_true_value("A"), " + ".join(halves), "exact.final(A)")
        back = Passage((), self._say("bellman.back"), (step,), self._fork(branches))
        return self.lesson("bellman", "gamma", (), ahead, back)

    def on_target(self) -> Lesson:
        branches = [
            self._branch("R1", "B", "target.taken", self._symbol("V(B)"), "V(B)"),
            self._branch("shortcut", "C", "target.untaken", self._symbol("V(C)"), "V(C)"),
        ]
        branches[1] = branches[1]._replace(taken=False)
        other = Passage((), self._say("target.other"))
        steps = self.steps("target(1)")
        return self.lesson("target", "gamma R1 V(B) V(C)", self._fork(branches), steps, other)

    def on_edges(self) -> Lesson:
        cases = (
            Passage(
                self._say(f"edges.{case}.title"),
                self._say(f"edges.{case}.text"),
                self.steps(*(f"{run}{kind}({k})" for kind in kinds)),
                self.line(run, k),
            )
            for case, (run, k, kinds) in _EDGES.items()
        )
        return self.lesson("edges", "alpha gamma R1 R4 V(A) V(B) V(D)", (), (), *cases)

    def line(self, run: str = "", k: int = 1, shows_new: bool = True) -> tuple[Figure, ...]:
        """Draw one line's update on a number line."""
        trace, estimate = self._trace, f"V({self._trace.work.moves[k - 1].state})"
        update = Update(
            self._symbol(estimate),
            self._lettering.words.text("line.target"),
            self._symbol(f"delta({k})"),
            trace[run + estimate],
            trace[f"{run}target({k})"],
            trace[f"{run}new({k})"] if shows_new else None,
            trace[f"{run}alpha"],
        )
        return _drawn(number_line, update, self._lettering)

    def _say(self, key: str, **fields: Text | int) -> Text:
        """Fill a phrase of walkthrough.toml, or else one that teachers override in page.toml."""
        if key in self._words:
            return self._words.text(key, **self._fields, **fields)
        return self._page.text("walk.return.yours" if key == "split.yours" else f"walk.{key}")

    def _number(self, quantity: str) -> Text:
        return self._lettering.number(self._trace[quantity])

    def _digits(self, quantity: str) -> str:
        return exact(self._trace[quantity])

    def _symbol(self, quantity: str) -> Text:
        return (self._symbols.quantity(parse(quantity), self._trace),)

    def _worked(self, symbol: Text, sums: str, quantity: str, heading: Text = ()) -> WorkedStep:
        """Write a line that is in no method's working. Its result is still the engine's."""
        result = (both(f"= {self._digits(quantity)}"),)
        return WorkedStep(heading, symbol, _math(sums), result, (), 0, "")

    def _return_of(self, walk: Episode, heading: Text = ()) -> WorkedStep:
        gamma = self._digits("gamma")
        weights = ["", rf"{gamma} \times ", *(rf"{gamma}^{k} \times " for k in range(2, len(walk)))]
        rewards = (self._digits(f"reward({line.k})") for line in walk)
        sums = " + ".join(map("".join, zip(weights, rewards, strict=True)))
        return self._worked(self._symbol("return(1)"), sums, f"return({walk[0].k})", heading)

    def _mean(self, state: str, *returns: str) -> WorkedStep:
        sums = f"({' + '.join(map(self._digits, returns))}) / {len(returns)}"
        return self._worked(_true_value(state), sums, f"exact.final({state})")

    def _bars(self, *terms: str) -> tuple[Figure, ...]:
        trace = self._trace
        amounts = [(self._symbol(term), trace[term]) for term in terms]
        shape = Return(self._symbol("return(1)"), trace["return(1)"], trace["gamma"], amounts)
        return _drawn(return_bars, shape, self._lettering)

    def _routes(self, *walks: Episode) -> tuple[Figure, ...]:
        routes = [
            Route(
                [State(prose(line.move.state)) for line in walk]
                + [State(prose(self._symbols.say(walk[-1].move.to)), terminal=True)],
                [self._number(f"reward({line.k})") for line in walk],
                [()] * len(walk),
            )
            for walk in walks
        ]
        return _drawn(episodes, routes, self._lettering)

    def _branch(self, reward: str, to: str, note: str, symbol: Text, worth: str) -> Branch:
        paid = self._say("fork.reward", reward=self._number(reward))
        value = self._lettering.equation(symbol, self._trace[worth])
        return Branch(prose(to), paid, self._say(note), value)

    def _fork(self, branches: list[Branch]) -> tuple[Figure, ...]:
        told = (
            self._words("fork.way", to=to, reward=reward, note=note, worth=worth)
            for to, reward, note, worth, _ in branches
        )
        return _drawn(fork, prose("A"), branches, self._words("fork.alt", ways=" ".join(told)))
