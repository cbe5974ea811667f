"""Semi-gradient TD(0) with a linear value function (Sutton & Barto, eq. 9.9)."""

from tdexam.core.steps import Symbol
from tdexam.core.work import Line, Table, Work, key_of
from tdexam.errors import TdexamError
from tdexam.notation.expressions import ZERO, Expr, total


def _indices(work: Work) -> list[str]:
    entries = work.plan.situation.entries
    indices = [index for (index,) in entries["weight"]] + [i for _, i in entries["feature"]]
    if not indices:
        raise TdexamError("linear TD needs weights. Give `weight(1) = 0` and `feature(A, 1) = 1`.")
    return list(dict.fromkeys(indices))


def _feature(work: Work, state: str, index: str) -> Expr:
    return work.givens[key_of(("feature", state, index))]


def estimate(work: Work, state: str, table: Table | None = None) -> Expr:
    """The weights times the state's features."""
    terms = (work.read(("weight", i), table) * _feature(work, state, i) for i in _indices(work))
    return work.write("estimate", Symbol("V", (state,)), total(terms))


def td(work: Work) -> None:
    for line, _ in work.lines():
        old = estimate(work, line.move.state)
        target = work.target(line, lambda work, line: estimate(work, line.move.to))
        delta = work.error(line, target, old)
        for index in _indices(work):
            _learn(work, line, index, delta)
        work.record("new", line, estimate(work, line.move.state, work.table))


def _learn(work: Work, line: Line, index: str, delta: Expr) -> None:
    work.change(
        "weight",
        ("weight", index),
        line,
        delta=delta,
        x=_feature(work, line.move.state, index),
        next_x=lambda: ZERO if line.ends else _feature(work, line.move.to, index),
    )
