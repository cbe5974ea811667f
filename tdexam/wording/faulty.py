"""Words a find-the-error question's faulty working, and where its mistake is."""

from collections.abc import Iterator

from tdexam.bank.model import FIRST_ERROR
from tdexam.core.steps import needed_for
from tdexam.notation.expressions import as_text
from tdexam.notation.text import Text, join, prose
from tdexam.paper import Block, Table
from tdexam.variants.choices import worked_lines
from tdexam.wording.stories import Story
from tdexam.wording.tables import paragraph
from tdexam.wording.working import Working


def faulty_working(story: Story) -> Iterator[Block]:
    variant = story.variant
    if not variant.planted:
        return
    faulty = variant.with_values({}, (variant.planted.change,))
    lines = worked_lines(variant, faulty)
    givens = {step for step in needed_for(lines) if step.kind == "given"}
    working = Working(story, faulty, dict.fromkeys(lines, ""), givens, variant.all_decimals)
    by_cell = {step.cell: step for step in working.steps(story, faulty)}
    rows = []
    for number, line in enumerate(lines, 1):
        step = by_cell[working.cells.index(line)]._replace(symbols=(story.symbols.step(line),))
        rows.append((prose(str(number)), (join(*step.line),)))
    is_timed = story.trace.work.episodes and any(line.symbol.lower for line in lines)
    kinds = {line.kind for line in lines}
    is_return = "delta" in kinds and not kinds.isdisjoint(["return", "n_step", "blend"])
    said = {"faulty": True, "time": is_timed, "error": is_return}
    yield paragraph(story.words.text(f"stated.{key}") for key, applies in said.items() if applies)
    yield Table(
        (story.words.text("tables.line"), story.words.text("tables.working")),
        tuple(rows),
        "working",
    )


def notes(story: Story) -> Iterator[Text]:
    variant, words = story.variant, story.words
    if variant.planted:
        line = as_text(variant.scenario.numbers[FIRST_ERROR])
        yield words.text("working.planted", line=line, feedback=variant.planted.mistake.feedback)
