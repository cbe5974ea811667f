"""The worked solution: each step in symbols, in numbers and as a live formula.

All that does not depend on the numbers is laid out once for a plan, with holes to fill.
"""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from tdexam import paper
from tdexam.bank.model import Problem
from tdexam.core.givens import RATES
from tdexam.core.kinds import KINDS, lineage
from tdexam.core.runs import Goal
from tdexam.core.scenario import SETTINGS
from tdexam.core.steps import Stage, Step, Symbol, needed_for, steps_in, work_out
from tdexam.core.trace import Trace
from tdexam.errors import TdexamError
from tdexam.notation import numbers
from tdexam.notation.expressions import (
    ARITHMETIC_ERRORS,
    ZERO,
    Binary,
    Const,
    Expr,
    Lazy,
    Op,
    Ref,
    Value,
    apply,
    evaluate,
    substitute,
)
from tdexam.notation.formulas import literal, spreadsheet, value_span
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import Span, Text, join, plain
from tdexam.variants.parts import possible_words
from tdexam.wording.reading_order import reading_order
from tdexam.wording.stated import key_of
from tdexam.wording.symbols import EQUALS, Symbols

_ARROW = Span(" ← ", " \\leftarrow ")
_OPEN, _CLOSE = "\ue000", "\ue001"
_HOLE = re.compile(f"{_OPEN}([0-9]+){_CLOSE}")
# A spreadsheet takes formulas of 8,192 characters; each hole may grow into an address.
_LONGEST_FORMULA = 5_000
_LONGEST_STRING = _MOST_ARGUMENTS = 250
# In a working longer than this, and for derived givens, each "Why this step?" is given only once.
_SHORT = 9


class _Row(NamedTuple):
    cell: int
    stage: Stage
    symbols: Text
    # Format strings over each cell's bare and bracketed number. Empty where nothing is to add.
    text: str
    tex: str | None
    live: str
    whys: list[tuple[Goal | None, Text]]


@lru_cache(maxsize=2048, typed=True)
def _shown(value: Value, places: int) -> tuple[str, str, str | None, str | None, Text]:
    """A value bare and bracketed, in Unicode and in TeX, then as a step's result."""
    if not isinstance(value, Fraction):
        text, tex = span = value_span(value)
        return text, text, tex, tex, (join(Span("= ", "= "), span),)
    near = numbers.rounded(value, places)
    tex = numbers.exact(near)
    text = numbers.typeset(tex)
    result = (
        Span(f"= {text}", f"= {tex}") if near == value else Span(f"≈ {text}", f"\\approx {tex}")
    )
    if near < 0:
        return text, f"({text})", tex, f"({tex})", (result,)
    return text, text, tex, tex, (result,)


def _format_string(marked: str) -> str:
    return marked.replace("{", "{{").replace("}", "}}").replace(_OPEN, "{").replace(_CLOSE, "}")


def _most_arguments(expr: Expr) -> int:
    return len(expr.args) if isinstance(expr, Op) else 0


class Working:
    """From `starts`, whose values the question prints, to `goals`, each with the run it is in.

    `named` are the givens whose names the question prints.
    """

    def __init__(
        self,
        problem: Problem,
        trace: Trace,
        symbols: Symbols,
        goals: Mapping[Expr, str],
        checks: Sequence[Expr],
        starts: Container[Step],
        named: Container[str],
        decimals: int,
    ) -> None:
        self._problem, self._works, self._symbols, self._starts = (
            problem,
            trace.works,
            symbols,
            starts,
        )
        self._named = named
        self.places = max(5, decimals + 2)
        self._asked = {goal for goal in goals if isinstance(goal, Step)}
        visible = self._reached(list(goals), True)
        self._steps = self._reached([*visible, *checks], False)
        self._needed = needed_for(self._steps)
        self._steps = [step for step in self._steps if not self._is_alias(step)]
        self._cells = {step: index for index, step in enumerate(self._steps)}
        self._formulas: list[str] = []
        while len(self._formulas) < len(self._steps):  # A long formula adds cells for its pieces.
            self._formulas.append(self._cell_formula(self._steps[len(self._formulas)]))
        order = {key: index for index, key in enumerate(problem.givens)}
        inputs = sorted(
            filter(self._is_input, self._steps),
            key=lambda step: (step.stage.run, step.kind, order.get(key_of(step), len(order))),
        )
        self.inputs = tuple(paper.Input(self._input_name(s), self._cells[s]) for s in inputs)
        read = reading_order(
            visible, {s: run for goal, run in goals.items() for s in steps_in(goal)}
        )
        self._rows = [self._row(step, stage) for step, stage in read if self._has_row(step)]
        self.checks = [self.formula(check) for check in checks]

    def _has_row(self, step: Step) -> bool:
        # An answer such as the trace of a state not yet visited is 0 with nothing to work out.
        bare = step.kind == "scratch" or (step.kind == "answer" and not step.inputs())
        return step in self._cells and not bare and not self._is_input(step)

    def _is_input(self, step: Step) -> bool:
        return step.is_input or step in self._starts

    def _is_alias(self, step: Step) -> bool:
        """A reward that is just a given needs no line of its own."""
        simple = step.kind in ("reward", "given") and isinstance(step.formula, Step)
        return simple and step not in self._asked and not self._is_input(step)

    def _reached(self, goals: Sequence[Expr], printed: bool) -> list[Step]:
        pending = [step for goal in goals for step in steps_in(goal)]
        found: set[Step] = set()
        while pending:
            step = pending.pop()
            if step not in found:
                found.add(step)
                if printed and step.kind == "solved" and step.shows:
                    pending += steps_in(step.shows) + steps_in(step.holds_if or ZERO)
                elif not self._is_input(step):
                    pending += step.inputs()
        return sorted(found, key=lambda step: step.key)

    def cell(self, step: Expr) -> int:
        while isinstance(step, Step) and step not in self._cells:
            step = step.formula
        assert isinstance(step, Step)
        return self._cells[step]

    def formula(self, expr: Expr) -> str:
        """A spreadsheet formula, with `{3}` for cell 3."""
        expr = self._symbols.translated(expr)
        return _format_string(spreadsheet(expr, lambda step: f"{_OPEN}{self.cell(step)}{_CLOSE}"))

    def _cell_formula(self, step: Step) -> str:
        """A step's live formula. It gives #N/A for inputs that the working was not laid out for."""
        if self._is_input(step):
            return ""
        text = self.formula(step.formula)
        if len(text) > _LONGEST_FORMULA or _most_arguments(step.formula) > _MOST_ARGUMENTS:
            text = self.formula(self._in_pieces(step.formula))
        return f"IF({self.formula(step.holds_if)},{text},NA())" if step.holds_if else text

    def _in_pieces(self, expr: Expr) -> Expr:
        """The same operation, over cells of their own that hold its operands."""
        assert isinstance(expr, Op)
        op, args = expr.op, list(expr.args)
        if op == "mean":
            return self._piece(apply("sum", args)) / Const(len(args))
        if op in ("sum", "max", "min", "and", "or") and len(args) > _MOST_ARGUMENTS:
            starts = range(0, len(args), _MOST_ARGUMENTS)
            args = [apply(op, args[at : at + _MOST_ARGUMENTS]) for at in starts]
        return apply(op, [self._piece(arg) if type(arg) in (Op, Binary) else arg for arg in args])

    def _piece(self, expr: Expr) -> Step:
        step = Step(-len(self._steps), "scratch", Symbol("scratch"), expr, Stage())
        self._cells[step] = len(self._steps)
        self._steps.append(step)
        self._needed.append(step)
        return step

    def _input_name(self, step: Step) -> Text:
        name = self._symbols.step(step)
        own = step.kind == "given" and step.stage.run
        return self._symbols.words.text("working.changed", symbol=name) if own else (name,)

    def _row(self, step: Step, stage: Stage) -> _Row:
        symbols, line = self._symbols, self._symbols.step(step)
        filled = Span("", "")
        # A choice between words says more as its result than as a nest of ifs.
        is_choice = isinstance(step.shows, Lazy) and possible_words(self._problem, step)
        if step.shows is not None and not is_choice:
            shows = step.shows
            formula = symbols.math(shows, lambda leaf, _: symbols.step(leaf))  # type: ignore[arg-type]
            if step.kind == "answer":
                line = formula
            elif self._reads_in_symbols(step) and formula != line:
                line = join(line, _ARROW if KINDS[step.kind].is_update else EQUALS, formula)
            if isinstance(shows, Op) and not (shows.op == "neg" and type(shows.args[0]) is Step):
                filled = symbols.math(shows, self._hole)
        tex = filled.tex if filled.tex is None else _format_string(filled.tex)
        text = plain((filled,))
        forms = (_format_string(text), tex, self._live(text))
        return _Row(self._cells[step], stage, (line,), *forms, self._whys(step))

    def _reads_in_symbols(self, step: Step) -> bool:
        """Not `V(pass) = −rest`, where the story printed a number and never the name `rest`."""
        if step.kind == "change" or not steps_in(step.shows or ZERO):
            return False
        if step.kind not in ("given", "reward") or step.stage.kind == "formula":
            return True
        own = [each.symbol for each in step.inputs() if each.kind == "given"]
        return all(s.args or s.name in SETTINGS or s.name in self._named for s in own)

    def _hole(self, leaf: Expr, inside: bool) -> Span:
        cell = self.cell(leaf)
        step = self._steps[cell]
        is_signed = step.kind != "trace" and not (step.kind == "given" and key_of(step) in RATES)
        hole = f"{_OPEN}{2 * cell + (inside and is_signed)}{_CLOSE}"
        return Span(hole, hole)

    def _live(self, marked: str) -> str:
        """The line of numbers as a formula, so that it follows the inputs too."""
        pieces = []
        for index, piece in enumerate(_HOLE.split(marked)):
            if index % 2:
                cell, inside = divmod(int(piece), 2)
                is_short = self._is_short(self._steps[cell])
                number = f"{{{cell}}}" if is_short else f"ROUND({{{cell}}},{self.places})"
                if possible_words(self._problem, self._steps[cell]):
                    pieces.append(f"{{{cell}}}")
                else:
                    pieces.append(f'IF({number}<0,"("&{number}&")",{number})' if inside else number)
            elif piece:
                starts = range(0, len(piece), _LONGEST_STRING)
                pieces += [_format_string(literal(piece[i : i + _LONGEST_STRING])) for i in starts]
        live = f'SUBSTITUTE({"&".join(pieces)},"-","−")'
        return live if marked and len(live) < _LONGEST_FORMULA else ""

    def _is_short(self, step: Step) -> bool:
        """Whether an input needs no ROUND in any variant. Each call is slow to write."""
        draw = self._problem.drawn.get(step.formula.key) if step.is_input else None
        return all(
            isinstance(each, Const)
            and isinstance(each.constant, Fraction)
            and numbers.rounded(each.constant, 3) == each.constant
            for each in (draw.exprs if draw else [step.formula])
        )

    def _whys(self, step: Step) -> list[tuple[Goal | None, Text]]:
        """The Why rows that could apply, up to the first that always does."""
        givens = self._works[step.stage.run].givens

        def named(ref: Ref) -> Expr:
            found = step if ref.key == "value" else step.names.get(ref.key)
            return found if isinstance(found, Expr) else givens[ref.key]

        whys: list[tuple[Goal | None, Text]] = []
        reasons = self._problem.whys
        for when, text in (each for kind in lineage(step.kind) for each in reasons.get(kind, ())):
            with suppress(TdexamError):  # The row speaks of a name that this step lacks.
                condition = substitute(when, named) if when else Const(True)
                if steps_in(condition):
                    unworked = [step for step in steps_in(condition) if step not in self._cells]
                    whys.append((Goal(condition, needed_for(unworked)), text))
                elif evaluate(condition, {}):
                    return [*whys, (None, text)]
        return whys

    def fill(
        self, values: dict[Any, Any], heading: Callable[[Stage, Stage], Text]
    ) -> tuple[tuple[paper.LiveCell, ...], tuple[paper.WorkedStep, ...]]:
        """The cells and the steps, for one variant's values. `heading` words a stage."""
        work_out(self._needed, values)
        said, places = self._symbols.said, self.places
        results = [v if type(v := values[step]) is Fraction else said(v) for step in self._steps]
        shown = [_shown(value, places) for value in results]
        texts = [form for each in shown for form in each[:2]]
        texs = [form for each in shown for form in each[2:4]]
        has_tex = None not in texs
        cells = list(map(paper.LiveCell, results, self._formulas))
        steps, stage, told = [], Stage(), set()
        for row in self._rows:
            filled: Text = ()
            if row.text:
                tex = row.tex.format(*texs) if row.tex and has_tex else None
                filled = (Span(row.text.format(*texts), tex),)
            why = _why(row.whys, values)
            if len(self._rows) > _SHORT or self._steps[row.cell].kind == "given":
                why = () if why in told else why
                told.add(why)
            title: Text = ()
            if row.stage != stage and (row.stage.kind or row.stage.run != stage.run):
                title, stage = heading(row.stage, stage), row.stage
            steps.append(
                paper.WorkedStep(
                    title, row.symbols, filled, shown[row.cell][4], why, row.cell, row.live
                )
            )
        return tuple(cells), tuple(steps)


def _why(whys: Sequence[tuple[Goal | None, Text]], values: dict[Any, Any]) -> Text:
    for goal, text in whys:
        if goal is None:
            return text
        try:
            if goal.steps:
                work_out(goal.steps, values)
            if goal.expr.value(values):
                return text
        except (TdexamError, *ARITHMETIC_ERRORS):
            continue
    return ()
