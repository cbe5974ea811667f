"""Hands issued papers to the writers of each format."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from tdexam.bank.banks import topics
from tdexam.exam.papers import Needs, Printer
from tdexam.exam.record import IssuedBank, IssuedPaper, Record, Withheld
from tdexam.workers import Progress, parallel_map
from tdexam.writers import Output

# Each format's module under tdexam.writers, and the extras that it shows.
_WRITERS = {
    "xlsx": ("workbooks", Needs()),
    "md": ("markdown", Needs()),
    "pdf": ("pdf", Needs(figures=2)),
    "html": (
        "page",
        Needs(figures=2, wrong_answers="every", scheme=True, spares=3, walkthrough=True),
    ),
    "anki": ("anki", Needs(figures=2, wrong_answers="none")),
    # One file holds the whole class's variants, and has to pass a platform's limit on uploads.
    "moodle": ("moodle", Needs(figures=1)),
    "canvas": ("canvas", Needs(figures=1)),
}
_PRACTICE_WORKBOOK = Needs(figures=2, wrong_answers="every", scheme=True)
_LINES_WORTH_A_WORKER = 400


def _writer(name: str) -> Any:
    return import_module(f"tdexam.writers.{_WRITERS[name][0]}")


def _needs(name: str, record: Record) -> Needs:
    return (
        _PRACTICE_WORKBOOK if (name, record["kind"]) == ("xlsx", "practice") else _WRITERS[name][1]
    )


def _job(
    record: Record, formats: Sequence[str], output: Output, withheld: Withheld
) -> Callable[[IssuedPaper], list[Any]]:
    """A format's files are the same whichever others are written with it."""
    printer = Printer(record, withheld)
    writers = [(_writer(name), _needs(name, record)) for name in formats]

    def write(issued: IssuedPaper) -> list[Any]:
        papers = printer.papers(issued, {needs for _, needs in writers})
        return [writer.write_paper(papers[needs], output) for writer, needs in writers]

    return write


def _lines(record: Record) -> int:
    """A rough measure of one paper's work: its questions, and the lines of their episodes."""
    episodes = {
        row["cells"]["id"]: row["cells"].get("episode", "") for row in record["bank"]["Problems"]
    }
    return 1 + sum(2 + episodes.get(name, "").count("\n") for name in record["problems"])


def output_for(record: Record, folder: Path, alone: bool = False) -> Output:
    printer = Printer(record)
    practice = record["kind"] == "practice"
    shared = (record["title"], printer.cards(), topics(), record["page"], practice, alone)
    return Output(folder, printer.templates, *shared)


def publish(
    record: Record,
    papers: Iterable[IssuedPaper],
    count: int,
    formats: Sequence[str],
    output: Output,
    workers: int | None = None,
    progress: Progress | None = None,
) -> None:
    """Write the papers in each format. No page's spare numbers are those of the exam's papers."""
    withheld: Withheld = {}
    if any(_needs(name, record).spares for name in formats):
        # A new exam's record fills as its papers are dealt. A revision set has its exam's.
        papers = list(papers) if record["kind"] == "exam" else papers
        withheld = IssuedBank(record).numbers_on(record["papers"] + record["replaced"])
    prepare = partial(_job, record | {"papers": [], "replaced": []}, formats, output, withheld)
    worth = max(1, _LINES_WORTH_A_WORKER // _lines(record))
    pieces = parallel_map(
        prepare, papers, count, worth_a_worker=worth, workers=workers, progress=progress
    )
    for index, name in enumerate(formats):
        if finish := getattr(_writer(name), "finish", None):
            finish([each[index] for each in pieces], output)
