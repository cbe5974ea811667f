"""The walkthrough as the pieces of HTML that templates/walkthrough.html.j2 lays out."""

from typing import Any

from tdexam.notation.numbers import Fraction
from tdexam.notation.text import both, join, stated
from tdexam.paper import Question, WorkedStep
from tdexam.templates import Templates
from tdexam.writers.page.questions import step_line
from tdexam.writers.page.typesetting import figure, inline

_STAGES = ("return", "target", "error", "update")
_STAGE_WORDS = ("name", "title", "idea", "rule", "yours", "point")


def walkthrough(question: Question, templates: Templates) -> dict[str, Any]:
    """The target, the error and the update are a step each; the other steps make the return."""
    solution, words = question.solution, templates.words("page")
    stage_of = dict(zip(solution.answers, _STAGES, strict=True))
    steps: dict[str, list[WorkedStep]] = {stage: [] for stage in _STAGES}
    for step in solution.steps:
        steps[stage_of.get(f"{{{step.cell}}}", "return")].append(step._replace(heading=(), why=()))
    drawn = list(map(figure, solution.figures))
    episode = list(map(figure, question.figures))
    pictures = {"return": drawn[:-1], "target": episode, "error": drawn[-1:], "update": drawn[-1:]}
    return {
        "givens": [
            inline((join(*given.symbol, both(" = "), stated(value)),))
            for given in solution.inputs
            if isinstance(value := solution.cells[given.cell].value, Fraction)
        ],
        "stages": [
            (
                *(inline(words.text(f"walk.{stage}.{name}")) for name in _STAGE_WORDS),
                pictures[stage],
                list(map(step_line, steps[stage])),
            )
            for stage in _STAGES
        ],
    }
