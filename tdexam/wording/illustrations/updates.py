"""Pictures of updates: one close up, a chain of them, their traces, and their step size."""

from collections import Counter

from tdexam.core.scenario import Change, Given
from tdexam.core.steps import Step
from tdexam.core.trace import Trace, solve
from tdexam.core.work import Entry, Episode, Line, Work
from tdexam.figures.chain import Route, ValueRow, chain
from tdexam.figures.number_line import Update, number_line
from tdexam.figures.plots import Track, step_sizes
from tdexam.figures.policies import Shift, policy_bars
from tdexam.figures.traces import Eligibility, traces
from tdexam.notation.expressions import ONE, ZERO, Const, Ref
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import Text, prose
from tdexam.paper import Figure
from tdexam.wording.illustrations.scene import Scene, old_value, state_of

_LONGEST_CHAIN, _MOST_EPISODES, _LONGEST_TRACE = 5, 5, 60
_OVERWRITING, _GENTLE = (
    Change({"alpha": Given(Ref("alpha"), alpha)}) for alpha in (ONE, Const(Fraction(1, 10)))
)


def one_update(scene: Scene) -> Figure | None:
    return _number_line(scene, "") if "" in scene.lines else None


def one_update_again(scene: Scene) -> Figure | None:
    return _number_line(scene, scene.rerun) if scene.rerun else None


def _number_line(scene: Scene, run: str) -> Figure:
    work, line = scene.trace.works[run], scene.lines[run]
    target, delta, new = (work.quantities[each, line.k] for each in ("target", "delta", "new"))
    old, is_target = old_value(work, line), isinstance(target, Step) and target.kind == "target"
    # The nudge needs an α that the student was told, and must start where the error does.
    is_told = new in scene.needed or "alpha" in scene.story.stated.shown
    is_held = "updates" in work.givens and scene.trace[work.givens["updates"]] == "offline"
    starts_there = not is_held or (isinstance(new, Step) and new.names.get("old") is old)
    update = Update(
        scene.named(work.entry(line)),
        scene.words.text("line.target") if is_target else scene.symbol(target),
        scene.symbol(delta),
        scene[old],
        scene[target],
        scene[new] if is_told and starts_there else None,
        scene[(isinstance(new, Step) and new.names.get("alpha")) or work.givens["alpha"]],
    )
    return number_line(update, scene.lettering, scene.changes(run) if run else ())


def flowing_back(scene: Scene) -> Figure | None:
    """The episode as a chain. A single step gets one only where nothing is discounted."""
    if not scene.lines:
        return None
    work, lettering = scene.work, scene.lettering
    episode = scene.episode_of(next(iter(scene.lines.values())).k)
    last = episode[-1]
    if len(episode) > _LONGEST_CHAIN or (len(episode) == 1 and not _passes_all_back(scene, last)):
        return None
    names = [*(line.move.state for line in episode), last.move.to]
    route = Route(
        [state_of(scene.story, name) for name in names],
        [lettering.number(scene[work.quantities["reward", line.k]]) for line in episode],
        [prose(scene.story.symbols.say(line.move.action or "")) for line in episode],
    )
    flows = scene[work.givens["gamma"]] != 0
    repeats = len(work.episodes) if len(work.moves) == len(episode) else 1
    if 1 < repeats <= _MOST_EPISODES and len(set(names)) == len(names):
        return chain(route, _episode_by_episode(scene), lettering, flows=flows)
    table = scene.named(("Q" if work.by_action else "V",))
    before = [scene[old_value(work, line)] for line in episode]
    ahead = None if work.by_action and not last.ends else scene[work.quantities["next", last.k]]
    unmoved = None if names[-1] in names[:-1] else ahead
    rows = [
        ValueRow(scene.words.text("chain.before", table=table), [*before, ahead]),
        _after(scene, scene.words.text("chain.after", table=table), work, episode, before, unmoved),
    ]
    captions = []
    if len(work.episodes) > 1:
        number = work.episodes.index(episode) + 1
        captions.append(scene.words.text("chain.which", number=number))
    other = scene.trace.works[scene.rerun or ""]
    is_alike = other.episodes == work.episodes and other.by_action == work.by_action
    if scene.rerun and is_alike and all(("new", line.k) in other.quantities for line in episode):
        rows.append(_after(scene, scene.words.text("chain.rerun"), other, episode, before, None))
        captions.append(scene.changes(scene.rerun))
    return chain(route, rows, lettering, captions, flows)


def _passes_all_back(scene: Scene, line: Line) -> bool:
    gamma = scene.story.problem.givens.get("gamma")
    is_whole = gamma and gamma.formula and gamma.formula.key == ONE.key
    return bool(is_whole) and not (line.ends or scene.rerun or line.move.state == line.move.to)


def _after(
    scene: Scene,
    title: Text,
    work: Work,
    episode: Episode,
    before: list[Fraction],
    last: Fraction | None,
) -> ValueRow:
    after = [scene[work.quantities["new", line.k]] for line in episode]
    return ValueRow(title, [*after, last], _differing(before, after))


def _differing(before: list[Fraction], after: list[Fraction]) -> frozenset[int]:
    return frozenset(i for i, old in enumerate(before) if old != after[i])


def _episode_by_episode(scene: Scene) -> list[ValueRow]:
    work = scene.work
    entries = [work.entry(line) for line in work.episodes[0]]
    start, *later = (
        [scene[work.read(entry, table)] for entry in entries] for table in ({}, *work.after_episode)
    )
    title = scene.words.text("chain.before", table=scene.named(entries[0][:1]))
    rows = [ValueRow(title, [*start, None])]
    for number, (before, after) in enumerate(zip([start, *later], later, strict=False), 1):
        title = scene.words.text("chain.after_episode", number=number)
        rows.append(ValueRow(title, [*after, None], _differing(before, after)))
    return rows


def eligibility(scene: Scene) -> Figure | None:
    work = scene.work
    episode = scene.episode_of(scene.lines[""].k if "" in scene.lines else 1)
    if not 1 < len(episode) <= _LONGEST_TRACE:
        return None
    visited = [work.entry(line) for line in episode]
    rows = [
        Eligibility(
            scene.named(("e", *entry[1:])),
            [scene[work.quantities.get(("trace", line.k, *entry[1:]), ZERO)] for line in episode],
            frozenset(i for i, each in enumerate(visited) if each == entry),
        )
        for entry in dict.fromkeys(visited)
    ]
    errors = [scene[work.quantities["delta", line.k]] for line in episode]
    return traces(rows, errors, episode[0].k, scene.lettering)


def shifted_policy(scene: Scene) -> Figure | None:
    """The policy in one state whose updated preferences the answers rest on."""
    asked = [e[1] for e, step in scene.work.table.items() if e[0] == "H" and step in scene.needed]
    if not asked:
        return None
    state, say = asked[-1], scene.story.symbols.say
    shifts = [
        Shift(
            prose(say(action)),
            *(scene.trace[Ref(name, (state, action))] for name in ("policy", "final_policy")),
        )
        for action in scene.trace.plan.situation.actions[state]
    ]
    return policy_bars(prose(say(state)), shifts, scene.lettering)


def two_step_sizes(scene: Scene) -> Figure | None:
    """An estimate that is updated again and again, beside the engine's rerun with another α."""
    work, lines = scene.work, scene.work.all_lines
    is_changing = any(step.kind == "step_size" for step in scene.trace.plan.steps.values())
    if not scene.lines or not _goes_forward(scene) or is_changing:
        return None
    entry, count = Counter(map(work.entry, lines)).most_common(1)[0]
    if count < 2:
        return None
    alpha = scene[work.givens["alpha"]]
    changed = scene.story.problem.what_ifs[scene.rerun].givens if scene.rerun else {}
    if list(changed) == ["alpha"]:
        other = _track(scene.trace, scene.trace.works[scene.rerun or ""], entry)
    elif alpha == 1 or (count > 2 and len(lines) == len(work.moves) < 2 * count):
        rerun = solve(scene.story.variant.scenario, (_GENTLE if 2 * alpha > 1 else _OVERWRITING,))
        other = _track(rerun, rerun.work, entry)
    else:
        return None
    gentle, bold = sorted([_track(scene.trace, work, entry), other])
    return step_sizes(scene.named(entry), bold, gentle, scene.lettering)


def _goes_forward(scene: Scene) -> bool:
    return "order" not in scene.work.givens or scene.trace["order"] == "forward"


def _track(trace: Trace, work: Work, entry: Entry) -> Track:
    lines = [line for line in work.all_lines if work.entry(line) == entry]
    steps = [work.read(entry, {}), *(work.quantities["new", line.k] for line in lines)]
    return Track(trace[work.givens["alpha"]], [trace[step] for step in steps])
