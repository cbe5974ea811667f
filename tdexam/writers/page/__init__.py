"""The practice page: one file that works offline, with every answer worked out beforehand."""

from typing import Any, NamedTuple

from markupsafe import Markup

from tdexam.notation.numbers import exact
from tdexam.notation.text import Span, Text, join, plain, stated
from tdexam.paper import Paper, Part, Question, Step, Table
from tdexam.templates import Words
from tdexam.writers import Output
from tdexam.writers.page.keys import key, values
from tdexam.writers.page.typesetting import block, figure, inline

_STAGES = ("return", "target", "error", "update")
_EQUALS = Span(" = ", " = ")


class Field(NamedTuple):
    """A part as the page asks it. `control` is "number", "text", "radio" or "checkbox"."""

    position: int
    label: str
    prompt: Markup
    about: str
    control: str
    options: list[tuple[str, Markup]]
    lettered: bool


def write_paper(paper: Paper, output: Output) -> None:
    templates = output.templates
    words, labels = templates.words("page"), templates.words("labels")
    remarks: dict[Text, int] = {}
    problems = [(question, *question.spares) for question in paper.questions]
    keys = [
        [
            [
                key(variant, index, lambda text: remarks.setdefault(text, len(remarks)))
                for index in range(len(variant.parts))
            ]
            for variant in variants
        ]
        for variants in problems
    ]
    page = templates.render(
        "page.html.j2",
        paper=paper,
        words={name: inline(words.text(name)) for name in words.sources},
        labels={name: labels(name) for name in ("forecast", "why", "answers", "verify", "code")},
        style=Markup(templates.source("page.css")),
        script=Markup(templates.source("page.js")),
        walkthrough=paper.walkthrough and _walkthrough(paper.walkthrough, words),
        groups=_groups(paper, output, words),
        problems=[
            (labels("question", number=each[0].number), [_variant(v, labels) for v in each])
            for each in problems
        ],
        cards=[(inline(card.front), inline(card.back)) for card in output.cards],
        data={
            "code": paper.code,
            "keys": keys,
            "remarks": list(map(inline, remarks)),
            "cards": [card.id for card in output.cards],
            "or": inline(labels.text("or")),
        },
    )
    output.answers(paper, "pages", "practice.html").write_bytes(page.encode())


def _groups(paper: Paper, output: Output, words: Words) -> dict[str, list[int]]:
    """A cell goes by its id, since its name would answer a forecast."""
    groups: dict[str, list[int]] = {}
    for question in paper.questions:
        name = question.cell or output.topics.get(question.topic, question.topic)
        groups.setdefault(name or words("other"), []).append(question.number)
    return groups


def _variant(question: Question, labels: Words) -> dict[str, Any]:
    solution = question.solution
    fields = {part.label: _field(i, part, labels) for i, part in enumerate(question.parts)}
    fills = [b for b in question.story if isinstance(b, Table) and b.kind == "fill"]
    return {
        "title": question.title,
        "story": [
            (None, _fill(each, fields)) if each in fills else (block(each), None)  # type: ignore[arg-type]
            for each in question.story
        ],
        "figures": list(map(figure, question.figures)),
        "forecast": list(map(inline, solution.forecast or ())),
        "fields": [fields[part.label] for part in question.parts if not part.in_table],
        "notes": list(map(inline, solution.notes)),
        "steps": list(map(_step, solution.steps)),
        "drawn": list(map(figure, solution.figures)),
        "answers": [(part.label, part.show()) for part in question.parts],
        "checks": [inline(check.text) for check in solution.checks],
    }


def _field(index: int, part: Part, labels: Words) -> Field:
    control = "checkbox" if part.kind == "words" else "radio"
    if not part.options:
        control = "number" if part.kind == "number" else "text"
    # A hint that lists the options, or asks for a letter, is no use beside buttons.
    hint = part.hint if control in ("number", "checkbox") else ""
    about = " · ".join(filter(None, [hint, labels.counted("marks", exact(part.marks))]))
    options = list(zip(values(part), map(inline, part.options), strict=True))
    lettered = part.kind == "choice"
    return Field(index, part.label, inline(part.prompt), about, control, options, lettered)


def _fill(table: Table, fields: dict[str, Field]) -> tuple[Any, ...]:
    """A table to fill in: its header, each row's name and fields, and every field."""
    rows = [
        (inline(first or ()), [fields.get(plain(cell or ())) for cell in rest])
        for first, *rest in table.rows
    ]
    every = [field for _, row in rows for field in row if field]
    return list(map(inline, table.header)), rows, every


def _step(step: Step) -> tuple[Markup, Markup, Markup, Markup, Markup]:
    sums = inline((Span("= ", "{} = {}"), *step.numbers)) if step.numbers else Markup()
    result = inline(tuple(Span(s.text, s.tex and f"{{}} {s.tex}") for s in step.result))
    return inline(step.heading), inline(step.symbols), sums, result, inline(step.why)


def _walkthrough(question: Question, words: Words) -> dict[str, Any]:
    """The target, the error and the update are a step each; the other steps make the return."""
    solution = question.solution
    stage_of = dict(zip(solution.answers, _STAGES, strict=True))
    steps: dict[str, list[Step]] = {stage: [] for stage in _STAGES}
    for step in solution.steps:
        steps[stage_of.get(f"{{{step.cell}}}", "return")].append(step._replace(heading=(), why=()))
    drawn = list(map(figure, solution.figures))
    tables = [block(each) for each in question.story if isinstance(each, Table)]
    pictures = {"return": drawn[:-1], "target": tables, "error": drawn[-1:], "update": drawn[-1:]}
    return {
        "givens": [
            inline((join(*given.symbol, _EQUALS, stated(solution.cells[given.cell].value)),))  # type: ignore[arg-type]
            for given in solution.inputs
        ],
        "stages": [
            (
                *(inline(words.text(f"walk.{stage}.{k}")) for k in ("name", "title", "idea")),
                *(inline(words.text(f"walk.{stage}.{k}")) for k in ("rule", "yours", "point")),
                pictures[stage],
                list(map(_step, steps[stage])),
            )
            for stage in _STAGES
        ],
    }
