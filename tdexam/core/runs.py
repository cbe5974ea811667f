"""Runs the method, once as stated and once for each what-if, and answers to names."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tdexam.core.givens import RATES, TOO_DEEP, Givens
from tdexam.core.methods import METHODS, method_name
from tdexam.core.notes import Notes
from tdexam.core.plan import Plan
from tdexam.core.quantities import FORMS, Quantities
from tdexam.core.scenario import TABLES, Change, Situation
from tdexam.core.steps import Stage, Step, Symbol, needed_for
from tdexam.core.work import Work
from tdexam.errors import TdexamError, suggest
from tdexam.notation.expressions import Expr, Op, Ref, Value, as_text, substitute


class Goal(NamedTuple):
    """An expression over a plan's steps, and the steps to work out for it."""

    expr: Expr
    steps: list[Step]


class Run:
    def __init__(self, runs: "Runs", name: str) -> None:
        self._runs, self.name = runs, name
        main = runs.by_name[""].givens if name else None
        self.givens: Givens = Givens(runs.plan, name, self.resolve, main)
        self.method: str | None = None
        self._quantities: Quantities | None = None
        self._started = False

    def start(self) -> Quantities:
        if self._quantities:
            return self._quantities
        if self._started:
            raise TdexamError(
                "the method needs this value, so it cannot come from the method's results. "
                "Use `so that` to solve for it."
            )
        self._started = True
        self.work = work = Work(self._runs.plan, self.name, self.givens, self.resolve)
        learns = False
        if "method" in self.givens:
            self.method = method_name(as_text(self.givens.setting("method")))
            method = METHODS[self.method]
            if not work.moves:
                raise TdexamError(f"{self.method} needs an episode. Add `A -> B; reward 1`.")
            work.by_action, learns = method.by_action, method.learns
            if method.reads != "model":
                work.split(whole=method.reads == "episodes")
            method.run(work)
        self._quantities = Quantities(work, self.method, learns)
        for rate in RATES:
            if rate in self.givens:
                self.givens[rate]  # Checks its range, even if the method has no use for it.
        return self._quantities

    def resolve(self, ref: Ref) -> Expr:
        if ref.run:
            if ref.run not in self._runs.by_name:
                named = list(self._runs.by_name)[1:]
                remedy = suggest(ref.run, named, f"Add `{ref.run}: ...` to what if.")
                raise TdexamError(f'unknown what-if "{ref.run}". {remedy}')
            return self._runs.by_name[ref.run].resolve(Ref(ref.name, ref.args))
        if any(isinstance(arg, Ref) for arg in ref.args):
            ref = Ref(ref.name, self.names(ref))
        from_table = ref.name in TABLES and ref.args
        if ref.key in self.givens or (from_table and not self._is_estimate(ref)):
            return self.givens[ref.key]
        if ref.name in FORMS and (ref.args or "" in FORMS[ref.name]):
            return self.start().find(ref.name, ref.names)
        forms = [f"{name}({', '.join(ref.names) or '1'})" for name in FORMS if name != "V"]
        known = [*self._runs.plan.situation.givens, *forms, "mean_delta", "length", "revisits"]
        remedy = suggest(ref.key, known, "Add it to given, or put a word in double quotes.")
        raise TdexamError(f'unknown name "{ref.key}". {remedy}')

    def _is_estimate(self, ref: Ref) -> bool:
        return ref.name == "V" and self.method == "linear TD"

    def names(self, ref: Ref) -> tuple[str, ...]:
        """A quantity's arguments, with `state(2)` and `action(2)` looked up."""
        return tuple(a if isinstance(a, str) else self.resolve(a).value({}) for a in ref.args)


class Runs:
    def __init__(
        self, situation: Situation, changes: Sequence[Change], numbers: Mapping[str, Value]
    ) -> None:
        self.plan = Plan(situation, changes, numbers)
        self.by_name: dict[str, Run] = {}
        self._goals: dict[Expr, Goal] = {}
        self._steps: dict[Expr, Step] = {}
        # For whoever words these steps, to keep what does not depend on the numbers.
        self.notes = Notes()
        for name in ["", *situation.what_ifs]:
            self.by_name[name] = Run(self, name)
        self.main = self.by_name[""]
        try:
            for run in self.by_name.values():
                run.start()
        except RecursionError:
            raise TdexamError(TOO_DEEP, situation.place) from None
        except TdexamError as error:
            raise error.at(situation.place) from None

    def _resolved(self, expr: Expr) -> Expr:
        try:
            return substitute(expr, self.main.resolve)
        except RecursionError:
            raise TdexamError(TOO_DEEP, self.plan.situation.place) from None

    def step(self, expr: Expr) -> Step:
        """The step that holds an asked value."""
        if expr not in self._steps:
            found = self._resolved(expr)
            if not isinstance(found, Step):
                found = self.plan.add(
                    "answer", Symbol("answer"), found, Stage("", "result"), expr.key
                )
            self._steps[expr] = found
        return self._steps[expr]

    def goal(self, expr: Expr) -> Goal:
        goal = self._goals.get(expr)
        if goal is None:
            if isinstance(expr, Op) and expr.op == "list":
                found: Expr = Op("list", [self.step(item) for item in expr.args])
            else:
                found = self._steps.get(expr) or self._resolved(expr)
            goal = self._goals[expr] = Goal(found, needed_for([found]))
        return goal
