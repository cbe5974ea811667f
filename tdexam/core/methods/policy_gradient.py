"""Methods that learn a softmax policy's preferences H (Sutton & Barto, chapter 13)."""

from tdexam.core.givens import rate_bound
from tdexam.core.methods.lookahead import state_value, values_of
from tdexam.core.methods.monte_carlo import visits
from tdexam.core.steps import Symbol
from tdexam.core.work import Entry, Estimates, Line, Work
from tdexam.notation.expressions import ONE, Const, Expr, Op, apply


def softmax(work: Work, entry: Entry, table: Estimates | None) -> Expr:
    """π(a|s) = exp(H(s, a)) / Σ exp(H(s, ·)) (eq. 13.2)."""
    _, state, action = entry
    row = work.row(state, "H", table)
    symbol, (first, *others) = Symbol("policy", (state, action)), row
    if others == [action]:
        # As a student finds it, so that a slip in the first chance is followed through.
        return work.write("softmax", symbol, ONE - softmax(work, ("policy", state, first), table))
    return work.step(
        "softmax",
        symbol,
        own=work.read(("H", state, action), table),
        exps=Op("list", [apply("exp", [each]) for each in row.values()]),
        values=values_of(row),
        actions=Const(len(row)),
    )


def reinforce(work: Work) -> None:
    """H ← H + αγᵗ(G − baseline)(taken − π), where the baseline is V if given (eq. 13.11)."""
    has_baseline = bool(work.plan.situation.entries["V"])
    work.rules += ["softmax", "baseline" if has_baseline else "no-baseline"]
    for line, sample in visits(work, every_visit=True):
        if has_baseline:
            names = {"G": sample, "baseline": work.read(("V", line.move.state))}
            sample = work.record(
                "delta", line, work.step("advantage", work.numbered("delta", line), **names)
            )
        work.record("new", line, climb(work, line, "alpha", sample))


def actor_critic(work: Work) -> None:
    """V ← V + αδ and H ← H + βγᵗδ(taken − π), with the one TD error δ (section 13.5)."""
    work.rules += ["softmax"]
    # Other rows may use the name beta for anything, so it has a step size's range only here.
    beta = work.givens["beta"]
    work.plan.require(rate_bound("beta", beta, beta.place))
    for line in work.lines():
        work.update(line, toward=work.target(line, state_value))
        climb(work, line, "beta", work.quantities["delta", line.k])


def climb(work: Work, line: Line, rate: str, delta: Expr) -> Expr:
    """Update each of the state's preferences with this step size. Returns the action taken's."""
    taken = work.pair(line, "H")
    work.rules += ["gamma-t"] if line.t and "gamma-t" not in work.rules else []
    work.read(taken)  # The action taken must be one of the state's.
    # Every chance is read before any preference moves.
    chances = {a: work.read(("policy", taken[1], a)) for a in work.row(taken[1], "H")}
    for action, pi in chances.items():
        names = {"delta": delta, "t": Const(line.t), "taken": Const(int(action == taken[2]))}
        entry = ("H", taken[1], action)
        alpha = work.step_size(rate, entry, line)
        work.change("preference", entry, line, alpha=alpha, pi=pi, **names)
    return work.table[taken]
