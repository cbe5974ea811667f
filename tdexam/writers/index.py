"""The index of a batch's sets."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from tdexam.writers.markdown import escaped


class IndexRow(NamedTuple):
    name: str
    kind: str
    title: str
    papers: int
    questions: int
    formats: Sequence[str]


def index_page(entries: Sequence[IndexRow]) -> str:
    lines = [
        "# Problem sets",
        "",
        "| Set | Kind | Title | Papers | Questions | Formats |",
        "|---" * 6 + "|",
    ]
    for name, kind, title, papers, questions, formats in entries:
        link = f"[{escaped(name)}]({quote(name)}/)"
        cells = (link, kind, escaped(title), str(papers), str(questions), ", ".join(formats))
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"
