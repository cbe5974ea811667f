"""Methods that look one step ahead."""

from tdexam.core.methods.lookahead import state_value
from tdexam.core.steps import Symbol
from tdexam.core.work import Ahead, Line, Work
from tdexam.notation.expressions import ONE


def td(work: Work, ahead: Ahead) -> None:
    """V(S) ← V(S) + α[R + γ·next − V(S)], where `ahead` says what is next."""
    for line in work.lines():
        work.update(line, toward=work.target(line, ahead))


def expected_error(work: Work) -> None:
    """Work out each outcome's TD error, and their mean for each state. Nothing is updated."""
    outcomes: dict[str, list[Line]] = {}
    for k, move in enumerate(work.moves, 1):
        line = Line(k, move, move.to in work.terminal)
        outcomes.setdefault(move.state, []).append(line)
        work.enter("outcome", k, move)
        work.error(line, work.target(line, state_value))
    work.enter("mean")
    for state, lines in outcomes.items():
        chances = [work.amount(line.move.chance or ONE, line.move) for line in lines]
        work.check_chances(chances, state, lines[-1].move)
        alone = len(outcomes) == 1
        for quantity in ("target", "delta"):
            name = f"mean_{quantity}"
            mean = work.weigh(chances, [work.quantities[quantity, line.k] for line in lines])
            step = work.write(name, Symbol(name, () if alone else (state,)), mean)
            work.quantities[name, state] = step
            if alone:
                work.quantities[(name,)] = step
