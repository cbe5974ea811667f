"""The practice page: one file that works offline, with every answer worked out beforehand."""

from markupsafe import Markup

from tdexam.notation.text import Text
from tdexam.paper import Paper
from tdexam.templates import Words
from tdexam.writers import Output
from tdexam.writers.page.keys import keys
from tdexam.writers.page.questions import variant
from tdexam.writers.page.typesetting import inline
from tdexam.writers.page.walkthrough import walkthrough

_SCRIPTS = ("page.js", "walkthrough-formulas.js", "walkthrough.js")


def write_paper(paper: Paper, output: Output) -> None:
    templates = output.templates
    words, labels = templates.words("page"), templates.labels
    remarks: dict[Text, int] = {}
    problems = [(question, *question.spares) for question in paper.questions]
    every_key = [[keys(each, remarks) for each in variants] for variants in problems]
    page = templates.render(
        "page.html.j2",
        paper=paper,
        words={name: inline(words.text(name)) for name in words.sources},
        labels={name: labels(name) for name in ("forecast", "why", "answers", "verify", "code")},
        style=Markup(templates.source("page.css") + templates.source("walkthrough.css")),
        script=Markup("".join(map(templates.source, _SCRIPTS))),
        walkthrough=paper.walkthrough and walkthrough(paper.walkthrough, templates),
        groups=_groups(paper, output, words),
        problems=[
            (labels("question", number=each[0].number), [variant(v, labels) for v in each])
            for each in problems
        ],
        cards=[(inline(card.front), inline(card.back)) for card in output.cards],
        data={
            "code": paper.code,
            "keys": every_key,
            "remarks": list(map(inline, remarks)),
            "cards": [card.id for card in output.cards],
            "or": inline(labels.text("or")),
        },
    )
    output.answers(paper, "pages", "practice.html").write_bytes(page.encode())


def _groups(paper: Paper, output: Output, words: Words) -> dict[str, list[int]]:
    """The questions by topic, or by cell's id: its name would answer a forecast."""
    groups: dict[str, list[int]] = {}
    for question in paper.questions:
        name = question.cell or output.topics.get(question.topic, question.topic)
        groups.setdefault(name or words("other"), []).append(question.number)
    return groups
