"""The tables in a question: values, an episode, a world."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from tdexam.core.scenario import END, TABLES, Move, axes_of
from tdexam.core.steps import Symbol
from tdexam.core.work import Work
from tdexam.core.worlds import World, square
from tdexam.notation.expressions import Expr, Ref
from tdexam.notation.text import Text, prose
from tdexam.paper import Block, Table
from tdexam.wording.symbols import Symbols

# A value as the question prints it: "?" where it is asked for.
Show = Callable[[Expr], Text]
_WIDEST = 6


def _grid(world: World, cells: Mapping[str, Text], corner: Text = ()) -> Table:
    letters = [prose(square(column, 0)[0]) for column in range(world.columns)]
    rows = [[square(c, r) for c in range(world.columns)] for r in range(world.rows)]
    return Table(
        (corner, *letters),
        tuple(
            (
                prose(str(number)),
                *(None if name in world.walls else cells.get(name, ()) for name in row),
            )
            for number, row in enumerate(rows, 1)
        ),
        "grid",
    )


def value_tables(
    entries: Iterable[Ref], world: World | None, symbols: Symbols, show: Show
) -> list[Table]:
    """Entries with one name go across; those with two make rows and columns."""
    words = symbols.words
    groups: dict[tuple[str, int], dict[tuple[str, ...], Ref]] = {}
    for ref in entries:
        groups.setdefault((ref.name, len(ref.args)), {})[ref.names] = ref

    def name(text: str) -> Text:
        return prose(symbols.say(text))

    def head(table: str, *args: str) -> Text:
        return (symbols.symbol(Symbol(table, args), own=True),)

    tables = []
    across: dict[tuple[str, ...], dict[Text, dict[str, Text]]] = {}
    for (table, arity), refs in groups.items():
        axes = axes_of(next(iter(refs.values())))
        cells = {names: show(ref) for names, ref in refs.items()}
        title, by_state = head(table), {key[0]: cell for key, cell in cells.items()}
        if axes and TABLES[table].is_policy and (taken := _actions_taken(cells)):
            axes, arity = ("state",), 1
            title, by_state = head(table, "s"), {s: name(action) for s, action in taken.items()}
        if axes == ("state",) and world and world.kind == "grid":
            by_state |= dict.fromkeys(world.terminal, words.text("tables.terminal_square"))
            tables.append(_grid(world, by_state, title))
        elif axes == ("index",):
            pairs = [(head(table, *key), cell) for key, cell in cells.items()]
            for start in range(0, len(pairs), _WIDEST):
                header, row = zip(*pairs[start : start + _WIDEST], strict=True)
                tables.append(Table(header, (row,)))
        elif arity == 1:
            across.setdefault(tuple(by_state), {})[title] = by_state
        else:
            by_index = "index" in axes
            firsts = list(dict.fromkeys(key[:-1] for key in refs))
            lasts = list(dict.fromkeys(key[-1] for key in refs))
            header = tuple(head(table, last) if by_index else name(last) for last in lasts)
            rows = tuple(
                (name(", ".join(first)), *(cells.get((*first, x), prose("–")) for x in lasts))
                for first in firsts
            )
            corner = words.text("tables.pair" if arity > 2 else "tables.state")
            tables.append(Table((corner if by_index else head(table, "s", "a"), *header), rows))
    for keys, titled in across.items():
        are_states = set(titled) <= {head("V"), head("policy", "s")}
        corner = words.text("tables.state") if are_states else ()
        for start in range(0, len(keys), _WIDEST):
            some = keys[start : start + _WIDEST]
            rows = tuple((title, *map(row.__getitem__, some)) for title, row in titled.items())
            tables.append(Table((corner, *map(name, some)), rows))
    return tables


def _actions_taken(chances: Mapping[tuple[str, ...], Text]) -> dict[str, str]:
    """Find each state's action, if a policy always takes just one."""
    taken = {state: action for (state, action), x in chances.items() if x != prose("0")}
    is_certain = list(chances.values()).count(prose("1")) == len(taken)
    is_certain &= set(chances.values()) == {prose("0"), prose("1")}
    return taken if is_certain and len(taken) == len({key[0] for key in chances}) else {}


def episode_table(work: Work, symbols: Symbols, show: Show, reward: Callable[[int], Text]) -> Table:
    """A row for each line, with only the columns that some line fills."""
    words, moves = symbols.words, work.moves
    lines = work.all_lines[: len(moves)]

    def name(text: str | None) -> Text:
        return prose(symbols.say(text)) if text else ()

    def arrival(move: Move) -> Text:
        marked = move.to in work.terminal and move.to != END
        return words.text("tables.terminal", state=name(move.to)) if marked else name(move.to)

    columns: dict[str, Sequence[Text]] = {
        "episode": [prose(str(line.episode + 1)) for line in lines if lines[-1].episode],
        "step" if lines else "outcome": [prose(str(k + 1)) for k in range(len(moves))],
        "from": [name(move.state) for move in moves],
        "action": [name(move.action) for move in moves],
        "chance": [show(move.chance) if move.chance else () for move in moves],
        "reward": [reward(k + 1) for k in range(len(moves))],
        "to": [arrival(move) for move in moves],
    }
    if any(move.next_action for move in moves):
        columns["next_action"] = [name(line.next_action) for line in lines]
    if work.plan.situation.entries["Q2"]:
        columns["updates"] = [(symbols.symbol(Symbol(move.table)),) for move in moves]
    if any(columns["chance"]):
        columns["chance"] = [cell or prose("1") for cell in columns["chance"]]
    filled = {key: cells for key, cells in columns.items() if any(cells)}
    header = tuple(words.text(f"tables.{key}") for key in filled)
    return Table(header, tuple(zip(*filled.values(), strict=True)))


def world_blocks(world: World, is_model: bool, symbols: Symbols, show: Show) -> list[Block]:
    """A world's layout; and, where students work from the model, its rules."""
    words = symbols.words
    sentences: list[Text] = []
    blocks: list[Block] = []
    if world.kind == "grid":

        def fill(state: str) -> Text:
            role = "pit" if state in world.pits else "goal"
            if state not in world.exits:
                return words.text("worlds.start") if world.starts == (state,) else ()
            if is_model:
                return words.text(f"worlds.paying_{role}", reward=show(world.exits[state]))
            return words.text(f"worlds.{role}")

        blocks.append(_grid(world, {state: fill(state) for state in (*world.states, *world.exits)}))
        sentences.append(words.text("worlds.grid"))
        sentences += [words.text("worlds.walls")] if world.walls else []
        exits = ["goals"] * bool(world.terminal - world.pits) + ["pits"] * bool(world.pits)
        sentences += [words.text(f"worlds.{'_and_'.join(exits)}")] if exits else []
    else:
        sentences.append(words.text(f"worlds.{world.kind}", states=", ".join(world.states)))
    if is_model:
        fields = {"step": show(world.step_reward)}
        if world.kind != "grid":
            fields |= {name: show(reward) for name, reward in world.exits.items()}
        rules = f"{world.kind}_rules" if world.exits else "endless_grid_rules"
        sentences.append(words.text(f"worlds.{rules}", **fields))
        sentences += [words.text(f"worlds.{k}", chance=show(p)) for k, p in world.chances.items()]
    return [paragraph(sentences), *blocks]


def paragraph(sentences: Iterable[Text]) -> Text:
    return tuple(span for each in sentences if each for span in (*prose(" "), *each))[1:]
