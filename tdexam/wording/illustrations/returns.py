"""Pictures of returns: one fading, and several around their mean."""

from tdexam.core.steps import Step
from tdexam.core.work import Entry, Line
from tdexam.figures.bars import Return, return_bars
from tdexam.figures.plots import samples
from tdexam.notation.expressions import ONE
from tdexam.notation.text import Text, prose
from tdexam.paper import Figure
from tdexam.wording.illustrations.scene import Scene
from tdexam.wording.stories import per_wording

_LONGEST = 60


@per_wording
def _shown_return(scene: Scene) -> tuple[Step, int, int] | None:
    """The earliest return that the answers rest on, or the one in focus: its line and length."""
    found = {
        step: (key[1], min(scene.episode_of(key[1])[-1].k - key[1] + 1, *key[2:], _LONGEST + 1))
        for key, step in scene.work.quantities.items()
        if key[0] == "return" and step in scene.needed and isinstance(step, Step)
    }
    line = scene.lines.get("")
    aimed = scene.work.quantities["target", line.k] if line else None
    fitting = [step for step, (_, length) in found.items() if length <= _LONGEST]
    if not fitting:
        return None
    step = min(fitting, key=lambda s: (found[s][1] < 2, s is not aimed, found[s][0], -found[s][1]))
    return step, *found[step]


def fading(scene: Scene) -> Figure | None:
    shown = _shown_return(scene)
    if not shown:
        return None
    (step, first, length), quantities = shown, scene.work.quantities
    episode = scene.episode_of(first)
    span = episode[first - episode[0].k :][:length]
    rewards = [quantities["reward", (line.k - 1) % len(scene.work.moves) + 1] for line in span]
    terms = [(scene.symbol(reward), scene[reward]) for reward in rewards]
    last = span[-1]
    if not last.ends:
        closing = step if step.kind == "n_step" else quantities["return", last.k]
        assert isinstance(closing, Step)
        guess = closing.names["next" if step.kind == "n_step" else "later"]
        terms.append((scene.symbol(guess), scene[guess]))
    if len(terms) < 2:
        return None
    gamma = scene[scene.work.givens["gamma"]]
    shape = Return(scene.symbol(step), scene[step], gamma, terms, not last.ends)
    return return_bars(shape, scene.lettering)


def averaged(scene: Scene) -> Figure | None:
    """The returns of the asked estimate that has the most of them."""
    work, counted = scene.work, dict[Entry, list[Line]]()
    if "alpha" in work.givens:
        return None
    for line in work.all_lines:
        if ("new", line.k) in work.quantities and work.table[work.entry(line)] in scene.needed:
            counted.setdefault(work.entry(line), []).append(line)
    entry, lines = max(counted.items(), key=lambda each: len(each[1]), default=((), []))
    if len(lines) < 2:
        return None
    # A weighted average lies among the returns, and an ordinary one among the scaled returns.
    mean = work.table[entry]
    kind = mean.kind if isinstance(mean, Step) else ""
    sample = "target" if kind == "ordinary_average" else "return"
    returns = [work.quantities[sample, line.k] for line in lines]
    names = [scene.symbol(each) for each in returns]
    below: Text = ()
    if kind == "weighted_average":
        names = [scene.lettering.number(scene[work.quantities["ratio", each.k]]) for each in lines]
        below = scene.words.text("samples.weight")
    return samples(
        [(name, scene[each]) for name, each in zip(names, returns, strict=True)],
        (scene.named(entry), scene[mean]),
        (below, scene.words.text("samples.returns" if sample == "return" else "samples.scaled")),
        scene.lettering,
    )


def blended(scene: Scene) -> Figure | None:
    """The n-step returns, around the λ-return that is their weighted mean."""
    if "" not in scene.lines:
        return None
    k, quantities = scene.lines[""].k, scene.work.quantities
    target = quantities["target", k]
    steps = range(1, scene.episode_of(k)[-1].k - k + 2)
    if not isinstance(target, Step) or target.kind != "lambda_return" or len(steps) < 2:
        return None
    return samples(
        [(prose(str(n)), scene[quantities["return", k, n]]) for n in steps],
        (scene.symbol(target), scene[target]),
        (scene.words.text("samples.steps"), scene.words.text("samples.n_step")),
        scene.lettering,
    )


def outcomes(scene: Scene) -> Figure | None:
    """One state's possible errors, or targets, around their expectation."""
    work, lettering = scene.work, scene.lettering
    means = [key for key in work.quantities if len(key) == 2 and key[0].startswith("mean_")]
    means.sort(key=lambda key: (work.quantities[key] not in scene.needed, key[0] != "mean_delta"))
    name, state = means[0]
    quantity, mean = name.removeprefix("mean_"), work.quantities[name, state]
    points = [
        (lettering.number(scene.trace[move.chance or ONE]), scene[work.quantities[quantity, k]])
        for k, move in enumerate(work.moves, 1)
        if move.state == state
    ]
    if len(points) < 2:
        return None
    titles = (scene.words.text("samples.chance"), scene.words.text(f"samples.{quantity}"))
    return samples(points, (scene.symbol(mean), scene[mean]), titles, lettering)
