"""Lays out the parts that one `*` asks for as a table to fill in."""

from collections.abc import Iterator
from itertools import groupby

from tdexam.bank.model import Ask
from tdexam.core.quantities import form_of
from tdexam.core.steps import Symbol
from tdexam.core.worlds import World, square
from tdexam.notation.expressions import Ref
from tdexam.notation.text import Text, prose
from tdexam.paper import Block, Table, label
from tdexam.wording.prompts import unit_of, usual_prompt, with_what_ifs
from tdexam.wording.stories import Story


def fill_tables(story: Story, number: int) -> Iterator[Block]:
    """For each table asked for, its wording and a grid of the parts' labels."""
    numbered = enumerate(story.variant.asks)
    for table, group in groupby(numbered, key=lambda each: not each[1].choice and each[1].table):
        if not table:
            continue
        asks = list(group)
        cells = {_place(story, ask): prose(label(number, index)) for index, ask in asks}
        rows = list(dict.fromkeys(row for row, _ in cells))
        columns = list(dict.fromkeys(column for _, column in cells))
        wording = story.fill(table.prompt) if table.prompt else story.words.text("prompts.table")
        if grid := _grid_of(story, table):
            # In the grid's order, without the rows and columns that have nothing to fill in.
            rows = [r for at in range(grid.rows) if (r := prose(str(at + 1))) in rows]
            columns = [c for at in range(grid.columns) if (c := prose(square(at, 0)[0])) in columns]
            if not table.prompt:
                first = usual_prompt(story, asks[0][1].expr)
                wording = story.words.text(
                    "prompts.grid", label=label(number, asks[0][0]), first=first
                )
        yield with_what_ifs(story, table, wording)
        if not grid and len(columns) > max(len(rows), 6):
            cells = {(column, row): cell for (row, column), cell in cells.items()}
            rows, columns = columns, rows
        body = tuple((row, *(cells.get((row, column), ()) for column in columns)) for row in rows)
        yield Table(((), *columns), body, "fill")


def _grid_of(story: Story, table: Ask) -> World | None:
    """The grid world, if the table has one cell for each of its squares."""
    ref, world = table.expr, story.problem.world
    assert isinstance(ref, Ref)
    form = form_of(ref.name, len(ref.args)) or ""
    starred = [letter for letter, name in zip(form, ref.names, strict=True) if name == "*"]
    return world if starred == ["s"] and world and world.kind == "grid" else None


def _place(story: Story, cell: Ask) -> tuple[Text, Text]:
    """A cell's row and column headings: when down the side, and what across the top."""
    ref, words, symbols = cell.expr, story.words, story.symbols
    assert isinstance(ref, Ref)
    form = form_of(ref.name, len(ref.args)) or ""
    at = dict(zip(form, ref.names, strict=True))
    work = story.trace.works[ref.run]
    if cell.table and _grid_of(story, cell.table):
        return prose(at["s"][1:]), prose(at["s"][0])
    entry = tuple(at[letter] for letter in "sa" if letter in at)
    if ref.name == "chance":
        return prose(", ".join(map(symbols.say, entry))), prose(symbols.say(at["t"]))
    if ref.name in ("after", "after_step", "trace") or "e" in at:
        unit = "step" if "k" in at else unit_of(work)
        name = {"trace": "e", "greedy": "greedy"}.get(ref.name, "VQ"[len(entry) - 1])
        when = words.text(f"tables.{'at' if name == 'e' else 'after'}_{unit}", number=ref.names[0])
        return when, (symbols.symbol(Symbol(name, entry)),)
    if "k" in at:
        when = words.text(f"tables.at_{'step' if work.episodes else 'outcome'}", number=at["k"])
        return when, words.text(
            f"tables.of.{ref.name}" if f"tables.of.{ref.name}" in words else "tables.of.new"
        )
    if len(entry) == 2:
        name = "Q" if ref.name in ("final", "change") else story.trace.step(ref).symbol.name
        return prose(symbols.say(entry[0])), (symbols.symbol(Symbol(name, ("*", entry[1]))),)
    phrase = f"tables.of.{ref.name}"
    return words.text(phrase if phrase in words else "tables.of.final"), (story.name(ref),)
