"""A solution's picture of a grid world."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from tdexam.core.work import Entry, key_of
from tdexam.core.worlds import COMPASS, World, square
from tdexam.figures.grid import Board, Point, Square, Stride, Value, grid
from tdexam.figures.sketch import Crowded
from tdexam.notation.expressions import words_of
from tdexam.notation.text import Text, plain
from tdexam.paper import Figure
from tdexam.wording.illustrations.scene import Scene

_MOST_SQUARES, _LONGEST_PATH = 100, 30


def solved_grid(scene: Scene) -> Figure | None:
    """The whole grid with its values; or else the part that the path crosses, or the path alone."""
    world, work = scene.story.problem.world, scene.work
    if not world or world.kind != "grid" or not work.table or work.method.derives:
        return None
    points = {square(c, r): (c, r) for r in range(world.rows) for c in range(world.columns)}
    lines = work.all_lines[: len(work.moves)]
    if len(lines) > _LONGEST_PATH or (not lines and len(points) > _MOST_SQUARES):
        return None
    path = []
    for move in (line.move for line in lines):
        if move.state not in points:
            return None
        ways = [way for way in COMPASS if world.neighbour(move.state, way) == move.to]
        if not ways:
            return None
        way = COMPASS[move.action if move.action in ways else ways[0]]
        path.append(Stride(points[move.state], way, move.state == move.to))
    visited = dict.fromkeys(name for line in lines for name in (line.move.state, line.move.to))
    crossed = [points[name] for name in visited]
    whole = list(points.values())
    for shown, valued in ((whole, True), (crossed, True), (whole, False), (crossed, False)):
        if crossed or (valued and shown):
            with suppress(Crowded):
                return _draw(scene, world, shown, path, list(visited) if valued else None)
    return None


def _draw(
    scene: Scene,
    world: World,
    shown: Sequence[Point],
    path: Sequence[Stride],
    visited: Sequence[str] | None,
) -> Figure:
    """Draw the grid, with values in the visited squares: in all with no path, in none for None."""
    work, words, lettering = scene.work, scene.words, scene.lettering
    columns, rows = (range(min(each), max(each) + 1) for each in zip(*shown, strict=True))
    squares: dict[Point, Square] = {}
    results: list[str] = []
    for at in ((c, r) for r in rows for c in columns):
        name = square(*at)
        if name in world.walls:
            squares[at] = Square(wall=True)
        elif name in world.exits:
            role = words.text("grid.pit" if name in world.pits else "grid.goal")
            squares[at] = Square([Value(role)], terminal=True)
        elif visited is not None and (name in visited or not work.by_action):
            squares[at] = _valued(scene, name, results)
    board = Board(
        {c: square(c, 0)[0] for c in columns}, {r: str(r + 1) for r in rows}, squares, path
    )
    alt = [lettering.alt("grid.alt", rows=world.rows, columns=world.columns)]
    if path:
        steps = (f"{move.state} → {move.to}" for move in work.moves)
        alt.append(lettering.alt("grid.route", steps=", ".join(steps)))
    if results:
        alt.append(lettering.alt("grid.results", values=", ".join(results)))
    return grid(board, list(_captions(scene, board)), " ".join(alt))


def _valued(scene: Scene, name: str, results: list[str]) -> Square:
    work = scene.work

    def value(entry: Entry) -> Value:
        final = scene[work.read(entry, work.table)]
        label = scene.lettering.number(final)
        if entry in work.table:
            results.append(plain(scene.lettering.equation(scene.named(entry), final)))
        is_learned = bool(work.episodes) and entry in work.table
        is_given = key_of(entry) in work.givens
        return Value(label, is_learned and (not is_given or final != scene[work.read(entry, {})]))

    def is_known(entry: Entry) -> bool:
        return entry in work.table or key_of(entry) in work.givens

    entries = {way: ("Q", name, action) for action, way in COMPASS.items()}
    if work.by_action:
        return Square(sides={way: value(e) for way, e in entries.items() if is_known(e)})
    if not is_known(("V", name)):
        return Square()
    best: list[Point] = []
    if work.method.finds_policy and ("V", name) in work.table:
        greedy = scene.trace[f"greedy({name})"]
        best = [way for action, way in COMPASS.items() if action in words_of(greedy)]
    return Square([value(("V", name))], best=best)


def _captions(scene: Scene, board: Board) -> Iterator[Text]:
    words, work, squares = scene.words, scene.work, board.squares.values()
    if any(each.sides for each in squares):
        yield words.text("grid.action_values")
    elif not work.episodes:
        yield scene.model_values
    elif any(each.lines and not each.terminal for each in squares):
        yield words.text("grid.values")
    if board.path:
        yield words.text("grid.path")
    if any(each.best for each in squares):
        yield words.text("grid.improved" if scene.has_rounds else "grid.best")
