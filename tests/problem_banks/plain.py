"""The matrix problems, solved with plain fractions and nothing from tdexam.

`SOLVERS[id](given, trap, carry)` returns the values of a question's parts.

- `given` is the question's `given` in exam.json.
- `trap` is one of `TRAPS`, to work as a student who makes that mistake throughout.
- `carry(step, value)` sees every step, and returns the value that the working goes on with. Steps
  are named `reward(1)`, `target(1)`, `delta(1)`, `new(1)` and `mean_delta`, after the name of
  their rerun where they are in one: `backward.new(1)`. It sees each finishing value too,
  as `final(A)`. `SOLVERS[id].parts` names what each part asks for, in those same names.

    SOLVERS["rise"](given, trap="no-discount")
    SOLVERS["rise"](given, carry=rounding(3))
    SOLVERS["rise"](given, carry=replacing({"target(1)": Fraction(6)}))
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import floor

TRAPS = (
    "alpha-for-gamma",
    "cost-as-gain",
    "discounted-reward",
    "dropped-old",
    "flipped-error",
    "no-alpha",
    "no-baseline",
    "no-bootstrap",
    "no-discount",
    "peeked-ahead",
    "stale-values",
    "terminal-value",
    "unweighted-mean",
    "unweighted-sum",
    "wrong-entry",
)


def exactly(step, value):
    return value


def rounded(value, decimals):
    """Ties go away from zero."""
    size = Fraction(floor(abs(value) * 10**decimals + Fraction(1, 2)), 10**decimals)
    return size if value >= 0 else -size


def rounding(decimals):
    return lambda step, value: rounded(value, decimals)


def replacing(values):
    return lambda step, value: values.get(step, value)


@dataclass(frozen=True)
class Run:
    """Episodes of (state, reward, next state). With `chances`, the steps are outcomes instead."""

    episodes: list
    values: dict
    gamma: Fraction
    alpha: Fraction | None = None
    terminal: str = "end"
    chances: tuple = ()
    reverse: bool = False
    offline: bool = False


def _error(run, values, k, move, trap, carry):
    state, reward, to = move
    reward = carry(f"reward({k})", abs(reward) if trap == "cost-as-gain" else reward)
    old, ahead = values[state], values.get(to, Fraction(0))
    if to == run.terminal and trap != "terminal-value":
        ahead = Fraction(0)
    targets = {
        "no-discount": reward + ahead,
        "discounted-reward": run.gamma * (reward + ahead),
        "no-bootstrap": reward,
        "alpha-for-gamma": reward + (run.alpha or 0) * ahead,
        "wrong-entry": reward + run.gamma * old,
    }
    target = carry(f"target({k})", targets.get(trap, reward + run.gamma * ahead))
    errors = {"flipped-error": old - target, "no-baseline": target}
    return carry(f"delta({k})", errors.get(trap, target - old))


def _learn(run, trap, carry):
    values, done = dict(run.values), 0
    for episode in run.episodes:
        moves = list(enumerate(episode, done + 1))
        done += len(episode)
        seen = dict(values) if run.offline or trap == "stale-values" else values
        for k, move in reversed(moves) if run.reverse or trap == "peeked-ahead" else moves:
            delta = _error(run, seen, k, move, trap, carry)
            old = 0 if trap == "dropped-old" else values[move[0]]
            alpha = 1 if trap == "no-alpha" else run.alpha
            values[move[0]] = carry(f"new({k})", old + alpha * delta)
    return values


def _weigh(run, trap, carry):
    (outcomes,) = run.episodes
    errors = [_error(run, run.values, k, move, trap, carry) for k, move in enumerate(outcomes, 1)]
    means = {"unweighted-mean": sum(errors) / len(errors), "unweighted-sum": sum(errors)}
    mean = sum(chance * error for chance, error in zip(run.chances, errors, strict=True))
    carry("mean_delta", means.get(trap, mean))


def _work(prefix, run, trap, carry, written):
    """Adds a run's steps to `written`, each as (what was worked out, what was carried on)."""

    def note(step, value):
        worked, carried = written.get(step, (None, None))
        # A student does not redo a step that a rerun leaves as it was, but reuses its result.
        reused = carried if value == worked else value
        written[prefix + step] = (value, carry(prefix + step, reused))
        return written[prefix + step][1]

    if run.chances:
        _weigh(run, trap, note)
    else:
        for state, value in _learn(run, trap, note).items():
            note(f"final({state})", value)


@dataclass(frozen=True)
class Solver:
    """`run` builds the situation from the givens, and each of `reruns` says what it changes."""

    run: Callable
    asks: str
    reruns: dict = field(default_factory=dict)

    @property
    def parts(self):
        return self.asks.split()

    def __call__(self, given, trap=None, carry=exactly):
        if trap is not None and trap not in TRAPS:
            raise ValueError(f"no plain working for the trap {trap}")
        numbers = {name: Fraction(text) for name, text in given.items() if name != "terminal"}
        main, written = self.run(numbers), {}
        _work("", main, trap, carry, written)
        for name, changes in self.reruns.items():
            _work(f"{name}.", replace(main, **changes(numbers)), trap, carry, written)
        return [written[part][1] for part in self.parts]


def td(g, *episodes, **more):
    """A run from the givens' rates and V entries, unless `more` says otherwise."""
    values = {name[2:-1]: value for name, value in g.items() if name.startswith("V(")}
    return replace(Run(list(episodes), values, g["gamma"], g.get("alpha")), **more)


def outcomes(g, first, otherwise):
    return td(g, [first, otherwise], chances=(g["p"], 1 - g["p"]))


def one_step(state, to, **more):
    return lambda g: td(g, [(state, g["R"], to)], **more)


def two_steps(first, reward, second, last_reward, to="end"):
    return lambda g: td(g, [(first, g[reward], second), (second, g[last_reward], to)], terminal=to)


def there_and_back(home, away, *rewards):
    """Steps that go to and fro, starting from home."""
    route = (home, away, home, away)
    return lambda g: td(g, [(route[i], g[name], route[i + 1]) for i, name in enumerate(rewards)])


def second_run(g):
    descent = ("summit", g["R"], "slope")
    return td(g, [descent, ("slope", g["bonus"], "end")], [descent])


def corridor(g):
    runs = [[("A", g["R"], "B"), ("B", g[prize], "end")] for prize in ("first", "second")]
    return td(g, *runs, values={"A": Fraction(0), "B": Fraction(0)})


def commute(g):
    values = {"ramp": -g["total"], "midtown": -g["rest"]}
    return td(g, [("ramp", -g["leg"], "midtown")], values=values)


def courier(g):
    return td(g, [("depot", -g["toll"] - g["distance"] * g["price"], "market")])


def battery(g):
    trip = [("garage", g["midway"] - g["full"], "pass"), ("pass", g["left"] - g["midway"], "end")]
    return td(g, trip, values={"garage": -g["whole"], "pass": -g["rest"]})


def replay(g):
    walk = [("beach", g["R"], "forest"), ("forest", g["R"], "cave"), ("cave", g["treasure"], "end")]
    return td(g, walk)


ONE_UPDATE = "target(1) delta(1) new(1)"
TWO_OUTCOMES = "delta(1) delta(2) mean_delta"
GENTLE = {"gentle": lambda g: {"alpha": g["small"]}}
BACKWARD = {"backward": lambda g: {"reverse": True}}

SOLVERS = {
    "rise": Solver(one_step("A", "B"), ONE_UPDATE),
    "warehouse": Solver(one_step("aisle", "dock"), ONE_UPDATE),
    "juggler": Solver(one_step("juggling", "juggling"), ONE_UPDATE),
    "grid-step": Solver(one_step("0,0", "0,1"), ONE_UPDATE),
    "dungeon": Solver(one_step("tower", "dungeon"), ONE_UPDATE),
    "dead-end": Solver(there_and_back("junction", "corner", "R", "R"), "delta(1) new(1) delta(2)"),
    "level": Solver(
        one_step("A", "B"),
        "delta(1) new(1) instead.new(1)",
        {"instead": lambda g: {"episodes": [[("A", g["other"], "B")]]}},
    ),
    "canal": Solver(two_steps("wharf", "R", "lock", "cargo"), "delta(1) delta(2) new(2)"),
    "second-run": Solver(second_run, "delta(1) new(2) new(3)"),
    "last-step": Solver(one_step("B", "C", terminal="C"), ONE_UPDATE),
    "crater": Solver(
        lambda g: td(g, [("rim", g["move"] + g["crash"], "crater")], terminal="crater"), ONE_UPDATE
    ),
    "checkout": Solver(
        two_steps("basket", "R", "checkout", "sale", "receipt"), "new(1) delta(2) new(2)"
    ),
    "myopic": Solver(one_step("P", "Q"), ONE_UPDATE),
    "trailer": Solver(
        one_step("trailer", "film"),
        "delta(1) new(1) patient.new(1)",
        {"patient": lambda g: {"gamma": g["patience"]}},
    ),
    "busker": Solver(
        there_and_back("square", "station", "morning", "noon", "evening"),
        "new(1) new(2) final(square)",
    ),
    "cascade": Solver(one_step("s98", "s99"), ONE_UPDATE),
    "pinball": Solver(
        two_steps("launcher", "first", "bumper", "second"), "delta(1) delta(2) new(1)"
    ),
    "corridor": Solver(corridor, "new(2) new(3) new(4)"),
    "two-pulls": Solver(
        lambda g: td(g, [("W", g["first"], "end")], [("W", g["second"], "end")]),
        "delta(1) delta(2) gentle.new(2)",
        GENTLE,
    ),
    "taxi": Solver(one_step("airport", "hotel"), "delta(1) new(1) gentle.new(1)", GENTLE),
    "trawler": Solver(
        there_and_back("harbour", "reef", "first", "R", "second"), "new(1) new(2) final(harbour)"
    ),
    "slot-machine": Solver(
        lambda g: outcomes(g, ("W", g["high"], "end"), ("W", g["low"], "end")), TWO_OUTCOMES
    ),
    "prize-wheel": Solver(
        lambda g: outcomes(g, ("W", g["win"], "end"), ("W", g["loss"], "end")),
        "delta(1) delta(2) guessed.mean_delta",
        {"guessed": lambda g: {"values": {"W": g["guess"]}}},
    ),
    "crosswind": Solver(
        lambda g: outcomes(g, ("pad", g["calm"], "roof"), ("pad", g["gust"], "field")), TWO_OUTCOMES
    ),
    "commute": Solver(commute, ONE_UPDATE),
    "courier": Solver(courier, "reward(1) delta(1) new(1)"),
    "battery": Solver(battery, "delta(1) new(1) new(2)"),
    "order": Solver(two_steps("A", "R", "B", "prize"), "new(1) new(2) backward.new(1)", BACKWARD),
    "replay": Solver(replay, "new(1) backward.new(2) backward.new(1)", BACKWARD),
    "three-ways": Solver(
        lambda g: td(g, [("A", g["out"], "B"), ("B", g["back"], "A"), ("A", g["prize"], "end")]),
        "new(2) frozen.new(2) backward.new(2)",
        {"frozen": lambda g: {"offline": True}, **BACKWARD},
    ),
}
