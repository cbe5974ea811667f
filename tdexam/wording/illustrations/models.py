"""State diagrams: of what a question states, and of a solved model."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from tdexam.core.scenario import END, Move
from tdexam.figures.chain import Route, episodes
from tdexam.figures.diagram import Edge, state_diagram
from tdexam.figures.lettering import Lettering
from tdexam.notation.expressions import Expr
from tdexam.notation.text import Text, prose
from tdexam.paper import Figure
from tdexam.wording.illustrations.scene import Scene, state_of
from tdexam.wording.stories import Story

_LONGEST_EPISODE, _MOST_EPISODES, _MOST_MOVES = 5, 4, 40


def as_stated(story: Story, lettering: Lettering) -> Figure | None:
    """The question's own figure. It is given no Scene, and redraws only what is printed.

    An episode that is told in words gets none, since finding its rewards may be the task. Nor
    does a grid, which the question has as a table.
    """
    problem, work, walker = story.problem, story.trace.work, story.problem.walker
    told = {block for block in (*problem.story, *story.stated.blocks) if isinstance(block, str)}
    if (problem.world and problem.world.kind == "grid") or not 1 < len(work.moves) <= _MOST_MOVES:
        return None
    if "episode" not in told:
        if "world" not in told or work.episodes or problem.row.get("episode"):
            return None
        return _diagram(story, lettering, story.show, {}, [])
    if any(
        work.quantities.get(("reward", k + 1)) in story.stated.answers
        for k in range(len(work.moves))
    ):
        return None
    if not work.episodes:
        return _diagram(story, lettering, story.show, {}, [])
    seen = [each for each in work.episodes if each[0].k <= len(work.moves)]
    # Drawn episodes are judged by the longest possible, so that no paper lacks what others have.
    longest = walker.longest if walker else max(map(len, seen))
    count = walker.episodes if walker else len(seen)
    # A table of two steps is as quick to read as their picture.
    if not 1 < longest <= _LONGEST_EPISODE or count > _MOST_EPISODES or longest * count < 3:
        return None
    routes = [
        Route(
            [state_of(story, n) for n in (each[0].move.state, *(line.move.to for line in each))],
            [story.show(line.move.reward) for line in each],
            [prose(story.symbols.say(line.move.action or "")) for line in each],
        )
        for each in seen
    ]
    return episodes(routes, lettering)


def solved_model(scene: Scene) -> Figure | None:
    work, lettering, world = scene.work, scene.lettering, scene.story.problem.world
    if not work.table or len(work.moves) > _MOST_MOVES:
        return None
    if world and world.kind == "grid":
        return None
    values = {e[1]: lettering.number(scene[step]) for e, step in work.table.items() if e[0] == "V"}

    def show(expr: Expr) -> Text:
        return lettering.number(scene.trace[expr])

    return _diagram(scene.story, lettering, show, values, [scene.model_values])


def _diagram(
    story: Story,
    lettering: Lettering,
    show: Callable[[Expr], Text],
    values: Mapping[str, Text],
    captions: list[Text],
) -> Figure:
    work, world, words = story.trace.work, story.problem.world, lettering.words
    moves: Sequence[Move] = work.moves
    if world and not work.episodes and not story.problem.row.get("episode"):
        # A world states some of its chances and leaves the rest to be worked out.
        names = [*([END] if world.kind == "walk" else []), *world.states, END]
        edges = []
        for index, move in enumerate(moves):
            off_left = world.kind == "walk" and index == 0
            end = len(names) - 1 if move.to == END and not off_left else names.index(move.to)
            edges.append(Edge(names.index(move.state), end, (show(move.reward),)))
        captions = [words.text("diagram.rewards"), *captions]
    else:
        met = dict.fromkeys([*(move.state for move in moves), *(move.to for move in moves)])
        names = sorted(met, key=work.terminal.__contains__)
        edges = []
        for move in moves:
            notes = [prose(story.symbols.say(move.action))] if move.action else []
            notes += [words.text("diagram.chance", chance=show(move.chance))] if move.chance else []
            notes.append(words.text("diagram.reward", reward=show(move.reward)))
            edges.append(Edge(names.index(move.state), names.index(move.to), tuple(notes)))
        if work.episodes:
            # Observed lines that repeat are one edge, with its count in place of a chance.
            tries = [(move.state, work.method.finds_policy and move.action) for move in moves]
            edges = [
                edge._replace(
                    notes=(words.text("diagram.count", count=n, total=tries.count(of)), *edge.notes)
                )
                for (edge, of), n in Counter(zip(edges, tries, strict=True)).items()
            ]
    states = [state_of(story, name, values.get(name, ())) for name in names]
    return state_diagram(states, edges, lettering, captions)
