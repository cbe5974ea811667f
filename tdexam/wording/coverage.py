"""What a story leaves unsaid, so that the question can be completed without giving answers away."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tdexam.bank.model import FIRST_ERROR, OPTION, Problem
from tdexam.bank.statements import placeholder
from tdexam.core.runs import Runs
from tdexam.core.scenario import END, SETTINGS, TABLES, WORD_SETTINGS
from tdexam.core.steps import Step, needed_for, steps_in
from tdexam.errors import TdexamError
from tdexam.notation.expressions import ZERO, Const, Expr, Ref, refs
from tdexam.notation.phrases import Phrase
from tdexam.variants.variant import Variant, printed
from tdexam.wording.mentions import calls_terminal, mentions, names_method, wording_of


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
    # The conventions to state after it: keys of questions.toml.
    conventions: list[str] = field(default_factory=list)
    # The tables to add after the story: "world", "episode", "rules".
    blocks: list[str] = field(default_factory=list)


def key_of(step: Step) -> str:
    return str(Ref(step.symbol.name, step.symbol.args).key)


def _origin(step: Expr) -> Expr:
    """The result that a given such as `w = final(A)` is another name for."""
    source = step
    while isinstance(source, Step) and source.kind == "given":
        source = source.formula
    return source if isinstance(source, Step) else step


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
        quoted = [placeholder(hole)[0] for option in problem.options for hole in option.holes]
        roots += [self.runs.goal(expr).expr for expr in quoted if expr.key not in problem.wildcards]
        if any(ref.key in self.runs.main.givens.shaping for ref in problem.unknowns):
            # What the true method or setting happens to need would give it away.
            keys = [*tabled(problem), *(key for key in problem.givens if key in SETTINGS)]
            roots += [self.runs.main.givens[key] for key in keys]
        self._choose_blocks(self._needed(roots))
        if problem.story and "rules" not in problem.story:
            self.result.conventions = list(self._conventions())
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
        # An option shows a number without saying what it is.
        phrases = (*problem.story, *(ask.prompt for ask in problem.asks))
        told = {placeholder(h)[0] for p in phrases if isinstance(p, Phrase) for h in p.holes}
        answers = set(map(_origin, self.result.secret))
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
            if _origin(found) in answers or (
                len(named) == 1 and named <= self.asked and not problem.unknowns
            ):
                raise TdexamError(
                    f"the question prints {', '.join(named)}, which is the answer to one of its "
                    "parts. Remove the placeholder, or the part.",
                    problem.row.place("story"),
                )
            if len(named) == 1 and expr in told:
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
        if "world" in told and problem.world and problem.world.terminal:
            needed = [key for key in needed if key != "terminal"]
        result.unstated = [key for key in needed if not self._said(key, "rules" in told)]

    def _said(self, key: str, has_rules: bool) -> bool:
        formula = self.problem.givens[key].formula
        if has_rules and key in ("method", *WORD_SETTINGS):
            return True
        if not isinstance(formula, Const):
            return False
        if key == "terminal":
            return calls_terminal(self.wording, formula.constant)
        if key == "method":
            return names_method(self.wording, formula.constant)
        # "reverse" and "offline" are everyday words, and may be about something else.
        return key in ("trace", "backups") and mentions(self.wording, formula.constant)

    def _conventions(self) -> Iterator[str]:
        """The defaults on which courses differ, where the story is silent on them."""
        main = self.runs.main
        for name in ("trace", "backups") if "method" not in self.asked else ():
            default = main.givens.defaults.get(name)
            if default and not mentions(self.wording, default):
                yield f"settings.{name}.{default}"
        # Where the method is to be found, this must not hang on which one it is.
        drawn = self.problem.drawn.get("method")
        explores = "Expected SARSA" in drawn.words if drawn else "expected" in self.runs.plan.kinds
        if explores and "epsilon" in self.problem.givens and "random" not in self.wording:
            yield "rules.Expected SARSA"

    def _narrated(self) -> bool:
        """Whether the story can be telling the episode: it has every name and fixed amount."""
        names = {name for m in self.moves for name in (m.state, m.to, m.action, m.next_action)}
        amounts = {
            e.constant for m in self.moves for e in (m.reward, m.chance) if isinstance(e, Const)
        }
        return all(mentions(self.wording, each) for each in (names | amounts) - {None, END, 0})
