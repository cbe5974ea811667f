"""What can be asked of a finished run: `final(A)`, `delta(2)`, `greedy(B)` and the rest."""

from collections.abc import Callable

from tdexam.core.methods import linear
from tdexam.core.methods.lookahead import argmax
from tdexam.core.methods.monte_carlo import episode_returns
from tdexam.core.methods.multi_step import n_step_return
from tdexam.core.steps import Stage, Symbol
from tdexam.core.work import Episode, Line, Table, Work
from tdexam.errors import TdexamError
from tdexam.notation.expressions import ZERO, Const, Expr, apply

CHANGES = ("rises", "falls", "stays")
# The ways to write each quantity. k is a line, e an episode or sweep, s a state, a an action.
FORMS = {
    **dict.fromkeys(["reward", "next", "target", "delta", "new", "state", "action"], ("k",)),
    **dict.fromkeys(["final", "change"], ("s", "sa")),
    **dict.fromkeys(["mean_delta", "mean_target"], ("", "s")),
    **dict.fromkeys(["length", "revisits"], ("",)),
    **dict.fromkeys(["greedy", "visits", "V"], ("s",)),
    **dict.fromkeys(["after_step", "trace"], ("ks", "ksa")),
    "return": ("k", "kn"),
    "after": ("es", "esa"),
    "final_weight": ("i",),
    "final_q2": ("sa",),
}
_LETTERS = {"k": "1", "e": "1", "n": "2", "i": "1", "s": "A", "a": "up"}
_OF_THE_TABLE = {"final", "change", "after", "after_step", "final_weight", "final_q2"}


def form_of(name: str, count: int) -> str:
    """What a quantity's arguments stand for when it has this many; empty if it cannot."""
    return next((form for form in FORMS.get(name, ()) if len(form) == count), "")


class Quantities:
    def __init__(self, work: Work, method: str | None, learns: bool) -> None:
        self._work, self._method, self._learns = work, method, learns
        self._lines = [line for episode in work.episodes for line in episode]

    def find(self, name: str, args: tuple[str, ...]) -> Expr:
        if len(args) not in map(len, FORMS[name]):
            ways = [f"{name}({', '.join(map(_LETTERS.__getitem__, f))})" for f in FORMS[name]]
            raise TdexamError(f"write {' or '.join(ways).replace('()', '')} here.")
        if name in _OF_THE_TABLE and not self._learns:
            raise self._absent(name)
        self._work.stage = Stage(self._work.stage.run, "result")
        special: Callable[..., Expr] | None = getattr(self, f"_{name.lower()}", None)
        if special:
            return special(*args)
        key = (name, self._number(args[0])) if FORMS[name] == ("k",) else (name, *args)
        if found := self._work.quantities.get(key):
            return found
        if name == "mean_delta" and any(key[0] == name for key in self._work.quantities):
            raise TdexamError("name one of the states that lines start in, as in mean_delta(A).")
        raise self._absent(f"{name}({', '.join(args)})" if args else name)

    def _absent(self, what: str) -> TdexamError:
        if self._method is None:
            return TdexamError(f"{what} needs a method. Fill in the method and episode columns.")
        return TdexamError(
            f"{self._method} has no {what} here. Ask for something that it works out."
        )

    def _number(self, text: str, most: int | None = None, what: str = "line") -> int:
        most = max(len(self._lines), len(self._work.moves)) if most is None else most
        number = most if text.lower() == "last" else int(text[:9]) if text.isdecimal() else 0
        if not 1 <= number <= most:
            remedy = f"Use 1 to {most}, or last." if most else "Check the method and the episode."
            raise TdexamError(f"there is no {what} {text}. {remedy}")
        return number

    def _rest(self, text: str) -> tuple[Line, Episode, Episode]:
        k = self._number(text, len(self._lines))
        episode = next(each for each in self._work.episodes if each[-1].k >= k)
        return self._lines[k - 1], episode[k - episode[0].k :], episode

    def _entry(self, table: Table, *names: str) -> Expr:
        work = self._work
        if names[0] in work.terminal:
            return ZERO
        if len(names) == 2:
            if self._method and not work.by_action and ("Q", *names) not in work.table:
                raise self._absent(f"value for the action {names[1]} in {names[0]}")
            return work.read(("Q", *names), table)
        if work.by_action:
            raise TdexamError(f"{self._method} learns action values here. Name the action too.")
        if self._method == "linear TD":
            stage, work.stage = work.stage, Stage(work.stage.run, "result" if table else "start")
            estimate = linear.estimate(work, names[0], table)
            work.stage = stage
            return estimate
        return work.read(("V", *names), table)

    def _final(self, *names: str) -> Expr:
        return self._entry(self._work.table, *names)

    def _v(self, state: str) -> Expr:
        return self._entry({}, state)

    def _after(self, episode: str, *names: str) -> Expr:
        tables = self._work.after_episode
        return self._entry(
            tables[self._number(episode, len(tables), "episode or sweep") - 1], *names
        )

    def _after_step(self, line: str, *names: str) -> Expr:
        tables = self._work.after_line
        return self._entry(tables[self._number(line, len(tables), "update on line")], *names)

    def _final_weight(self, index: str) -> Expr:
        return self._work.read(("weight", index))

    def _final_q2(self, *names: str) -> Expr:
        return self._work.read(("Q2", *names))

    def _trace(self, line: str, *names: str) -> Expr:
        if self._method not in ("TD(lambda)", "SARSA(lambda)"):
            raise self._absent("traces")
        self._entry({}, *names)
        return self._work.quantities.get(("trace", self._number(line), *names), ZERO)

    def _return(self, text: str, n: str | None = None) -> Expr:
        work = self._work
        line, rest, episode = self._rest(text)
        steps = self._number(n, 10**9, "number of steps") if n else 0
        key = ("return", line.k, steps) if n else ("return", line.k)
        if key not in work.quantities:
            # The method had no use for it, so it bootstraps from the starting values.
            work.stage = Stage(work.stage.run, "start" if self._learns else "")
            held, work.held, recorded = work.held, {}, dict(work.quantities)
            n_step_return(work, rest, steps) if n else episode_returns(work, episode)
            work.held = held
            work.quantities |= recorded
        return work.quantities[key]

    def _reward(self, text: str) -> Expr:
        k = self._number(text)
        moves = self._work.moves
        return self._work.reward(Line(k, moves[(k - 1) % len(moves)], False, None))

    def _greedy(self, state: str) -> Expr:
        work = self._work
        planned = {e[2]: value for e, value in work.table.items() if e[:2] == ("Q", state)}
        known = {} if planned and state not in work.plan.situation.actions else work.row(state)
        return work.write("greedy", Symbol("greedy", (state,)), argmax(known | planned))

    def _change(self, *names: str) -> Expr:
        old, new = self._entry({}, *names), self._final(*names)
        rises, falls, stays = map(Const, CHANGES)
        moved = self._work.write("change", Symbol("moved"), new - old, names)
        lower = apply("if", [apply("<", [moved, ZERO]), falls, stays])
        verdict = apply("if", [apply(">", [moved, ZERO]), rises, lower])
        step = self._work.write("direction", Symbol("change", names), verdict)
        step.shows = None
        return step

    def _state(self, text: str) -> Expr:
        return Const(self._rest(text)[0].move.state)

    def _action(self, text: str) -> Expr:
        return Const(self._rest(text)[0].move.action or "")

    def _length(self) -> Expr:
        return Const(len(self._lines))

    def _visits(self, state: str) -> Expr:
        return Const(sum(line.move.state == state for line in self._lines))

    def _revisits(self) -> Expr:
        """How many lines start in a state that their episode has already left from."""
        episodes = self._work.episodes
        return Const(sum(len(e) - len({line.move.state for line in e}) for e in episodes))
