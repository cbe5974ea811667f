"""What a story leaves unsaid, so that the question can be completed without giving answers away."""

import re
from dataclasses import dataclass, field

from tdexam.bank.model import FIRST_ERROR, OPTION, Problem
from tdexam.core.methods import folded
from tdexam.core.runs import Runs
from tdexam.core.scenario import END, SETTINGS, TABLES, WORD_SETTINGS
from tdexam.core.steps import Step, needed_for, steps_in
from tdexam.errors import TdexamError
from tdexam.exam.variants import Variant, printed
from tdexam.notation.expressions import ZERO, Const, Expr, Ref, as_text, refs
from tdexam.notation.numbers import Fraction
from tdexam.notation.phrases import Phrase


@dataclass
class Coverage:
    """All of it holds for every variant that shares a plan."""

    # The steps that hold answers.
    secret: set[Step]
    # The givens whose values the question prints, in the story or after it.
    shown: set[str] = field(default_factory=set)
    # The steps whose values it prints, from which the working starts.
    starts: set[Step] = field(default_factory=set)
    # The givens to state after the story: by value, and by formula.
    unstated: list[str] = field(default_factory=list)
    undefined: list[str] = field(default_factory=list)
    # The tables to add after the story: "world", "episode", "rules".
    blocks: list[str] = field(default_factory=list)


def key_of(step: Step) -> str:
    return str(Ref(step.symbol.name, step.symbol.args).key)


def wording_of(problem: Problem) -> str:
    phrases = (*problem.story, *(ask.prompt for ask in problem.asks))
    return " ".join(phrase.source for phrase in phrases if isinstance(phrase, Phrase))


def mentions(wording: str, value: object) -> bool:
    """Whether a name, or a number's size, is typed in the wording."""
    if isinstance(value, Fraction):
        pattern = re.escape(as_text(abs(value))).replace(r"\.", "[.,]")
        return bool(re.search(rf"(?<![\d.]){pattern}(?![.,]?\d)", wording))
    return bool(re.search(rf"(?<![^\W_]){re.escape(str(value))}(?![^\W_])", wording, re.I))


def tabled(problem: Problem) -> list[str]:
    """The givens that `{table}` prints. A formula problem's derived ones are its working."""
    return [
        key
        for key, (ref, formula, _) in problem.givens.items()
        if ref.args
        and (
            formula is None
            or isinstance(formula, Const)
            or ("method" in problem.givens and ref.name in TABLES)
        )
    ]


def coverage(variant: Variant) -> Coverage:
    return variant.trace.runs.notes.keep("coverage", lambda: _Survey(variant).result)


class _Survey:
    def __init__(self, variant: Variant) -> None:
        self.problem = problem = variant.problem
        self.runs: Runs = variant.trace.runs
        self.moves = variant.scenario.situation.moves
        self.wording = wording_of(problem)
        self.asked = {ask.expr.key for ask in variant.secrets} | {OPTION, FIRST_ERROR}
        steps = [self.runs.step(ask.expr) for ask in variant.secrets]
        # An entry that is never updated keeps its starting value, which must still be stated.
        self.result = Coverage({s for s in steps if s.kind != "given" or key_of(s) in self.asked})
        self._read_placeholders()
        clues = [c for ref in problem.unknowns for c in variant.clues(ref.key)]
        roots: list[Expr] = [*steps, *(self.runs.goal(clue).expr for clue in clues)]
        if "method" in problem.givens:
            roots += [
                step for run in self.runs.by_name.values() for step in run.givens.shaping.values()
            ]
        needed = self._needed(roots)
        self._choose_blocks(needed)
        self.result.shown |= set(self.result.unstated)
        self.result.starts = {step for step in needed_for(roots) if self._is_printed(step)}

    def _is_printed(self, step: Step) -> bool:
        if step.stage.run or step.kind not in ("given", "reward"):
            return False
        if step.kind == "given":
            return key_of(step) in self.result.shown
        sources = needed_for([step])
        return (
            "episode" in (*self.problem.story, *self.result.blocks)
            and self.result.secret.isdisjoint(sources)
            and not any(key_of(source) in self.result.shown for source in sources[:-1])
        )

    def _read_placeholders(self) -> None:
        problem, shown = self.problem, self.result.shown
        for expr in printed(problem):
            named = {ref.key for ref in refs(expr)}
            if isinstance(expr, Ref) and "*" in expr.args:
                if expr.key not in problem.wildcards:
                    message = f"{{{expr.key}}} needs `{expr.key} = ...` in given. Or use {{table}}."
                    raise TdexamError(message, problem.row.place("story"))
                shown |= set(problem.wildcards[expr.key])
                continue
            try:
                found = self.runs.goal(expr).expr
            except TdexamError as error:
                raise error.at(problem.row.place("story")) from None
            if found in self.result.secret or (
                len(named) == 1 and named <= self.asked and not problem.unknowns
            ):
                raise TdexamError(
                    f"the question prints {', '.join(named)}, which is the answer to one of its "
                    "parts. Remove the placeholder, or the part.",
                    problem.row.place("story"),
                )
            if len(named) == 1:
                shown |= named
        if "table" in problem.story:
            shown |= set(tabled(problem))
        shown -= self.asked

    def _needed(self, roots: list[Expr]) -> list[str]:
        """The givens that the answers rest on, and that the story does not show."""
        pending = [step for root in roots for step in steps_in(root)]
        seen: set[Step] = set()
        needed = set()
        while pending:
            step = pending.pop()
            if step in seen:
                continue
            seen.add(step)
            key = key_of(step) if step.kind == "given" else ""
            main = key in self.problem.givens and self.runs.main.givens[key] is step
            if main and key not in self.asked:
                if key in self.result.shown or self._follows_from_story(step):
                    continue
                if not self._is_working(step):
                    needed.add(key)
                    continue
            if main and not self.problem.story and step.inputs():
                self.result.undefined.append(key)
            pending += step.inputs()
        order = {key: index for index, key in enumerate(self.problem.givens)}
        self.result.undefined.sort(key=order.__getitem__)
        return sorted(needed, key=order.__getitem__)

    def _follows_from_story(self, step: Step) -> bool:
        sources = needed_for([step])[:-1]
        known: set[Step] = set()
        for source in sources:
            derived = bool(source.inputs()) and known.issuperset(source.inputs())
            if source.kind == "given" and (key_of(source) in self.result.shown or derived):
                known.add(source)
        return bool(sources) and known.issuperset(step.inputs())

    def _is_working(self, step: Step) -> bool:
        """A derived given that the student works out, rather than one to state."""
        sources = needed_for([step])[:-1]
        if "method" not in self.problem.givens:
            return bool(sources)
        return any(source.kind != "given" or key_of(source) in self.asked for source in sources)

    def _choose_blocks(self, needed: list[str]) -> None:
        problem, result = self.problem, self.result
        in_lines = {
            ref.key
            for move in self.moves
            for expr in (move.reward, move.chance)
            for ref in refs(expr or ZERO)
            if ref.key not in SETTINGS and ref.name not in TABLES
        }
        is_model = problem.world is not None and not (problem.walker or problem.row.get("episode"))
        told = {block for block in problem.story if isinstance(block, str)}
        if problem.world and "world" not in told and (is_model or not problem.story):
            result.blocks.append("world")
        untold = not problem.story or problem.walker or in_lines & set(needed)
        has_lines = self.moves and not is_model and "episode" not in told
        if has_lines and (untold or not self._narrated()):
            result.blocks.append("episode")
        if not problem.story and "method" in problem.givens:
            result.blocks.append("rules")
        told |= set(result.blocks)
        if "episode" in told or is_model:
            # The lines print a reward's value. A given that is only a piece of one is not needed.
            whole = {e.key for move in self.moves for e in (move.reward, move.chance) if e}
            result.shown |= (in_lines & whole) - self.asked
            changed = [g for change in problem.what_ifs.values() for g in change.givens.values()]
            exprs = [ask.expr for ask in problem.asks] + [g.formula or ZERO for g in changed]
            done = {"terminal", *in_lines} - {ref.key for expr in exprs for ref in refs(expr)}
            needed = [key for key in needed if key not in done]
        result.unstated = [key for key in needed if not self._said(key, "rules" in told)]

    def _said(self, key: str, has_rules: bool) -> bool:
        """Whether the story names a setting that is a word, in a word of its own."""
        formula = self.problem.givens[key].formula
        if key not in ("method", "terminal", *WORD_SETTINGS):
            return False
        if has_rules and key != "terminal":
            return True
        if not isinstance(formula, Const):
            return False
        if key == "method":
            return folded(formula.constant) in folded(self.wording)
        return mentions(self.wording, "terminal" if key == "terminal" else formula.constant)

    def _narrated(self) -> bool:
        """Whether the story can be telling the episode: it has every name and fixed amount."""
        names = {name for m in self.moves for name in (m.state, m.to, m.action, m.next_action)}
        amounts = {
            e.constant for m in self.moves for e in (m.reward, m.chance) if isinstance(e, Const)
        }
        return all(mentions(self.wording, each) for each in (names | amounts) - {None, END, 0})
