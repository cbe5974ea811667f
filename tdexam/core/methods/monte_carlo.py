"""Returns, and the methods that learn from whole ones (Sutton & Barto, chapter 5)."""

from collections.abc import Iterator
from contextlib import nullcontext

from tdexam.core.methods.lookahead import on_policy
from tdexam.core.steps import Symbol
from tdexam.core.work import Entry, Episode, Line, Work
from tdexam.notation.expressions import Const, Expr, Op


def episode_returns(work: Work, episode: Episode) -> None:
    """G = R + γ·(the return one step later), from the last step back (eq. 3.9)."""
    apart = work.apart("returns" if len(work.episodes) == 1 else "episode", episode[0].episode + 1)
    with nullcontext() if len(episode) == 1 and work.stage.kind == "step" else apart:
        later = work.next(episode[-1], on_policy)
        for line in reversed(episode):
            names = {"R": work.reward(line), "t": Const(line.t), "ends": Const(line.ends)}
            later = work.step("return", work.numbered("G", line), later=later, **names)
            work.record("return", line, later)


def returns(work: Work) -> None:
    for episode in work.episodes:
        episode_returns(work, episode)


def visits(work: Work, every_visit: bool) -> Iterator[tuple[Line, Expr]]:
    """Go through the lines whose returns count, each with its return."""
    for line in work.lines():
        episode, entry = work.episode_of(line), work.entry(line)
        if ("return", line.k) not in work.quantities:
            episode_returns(work, episode)
        if every_visit or all(work.entry(before) != entry for before in episode[: line.t]):
            yield line, work.quantities["return", line.k]


def learn(work: Work, every_visit: bool) -> None:
    """Average the returns; or, when alpha is given, step toward each."""
    work.by_action = all(move.action is not None for move in work.moves)
    work.rules = ["constant-alpha" if "alpha" in work.givens else "sample-average"]
    samples: dict[Entry, list[Expr]] = {}
    for line, sample in visits(work, every_visit):
        entry = work.entry(line)
        if "alpha" in work.givens:
            work.update(line, toward=sample)
            continue
        seen = samples.setdefault(entry, [])
        seen.append(work.record("target", line, sample))
        work.enter("averages")
        names = {"values": Op("list", seen), "count": Const(len(seen))}
        work.table[entry] = work.step("average", Symbol(entry[0], entry[1:]), **names)
        work.record("new", line, work.table[entry])
