"""The index of a batch's sets."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

from tdexam.writers.markdown import escaped


def index_page(sets: Mapping[str, Sequence[Any]]) -> str:
    lines = [
        "# Problem sets",
        "",
        "| Set | Kind | Title | Papers | Questions | Formats |",
        "|---" * 6 + "|",
    ]
    for name, (kind, title, papers, questions, formats) in sets.items():
        link = f"[{escaped(name)}]({quote(name)}/)"
        cells = (link, kind, escaped(title), str(papers), str(questions), ", ".join(formats))
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"
