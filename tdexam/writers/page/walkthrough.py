"""The walkthrough as the pieces of HTML that templates/walkthrough.html.j2 lays out."""

from typing import Any

from tdexam.notation.expressions import Expr, Op, Ref
from tdexam.paper import Lesson, Passage, Walkthrough
from tdexam.templates import Templates
from tdexam.writers.page.questions import step_line
from tdexam.writers.page.typesetting import figure, inline


def walkthrough(walked: Walkthrough, templates: Templates) -> dict[str, Any]:
    words, walk = templates.words("walkthrough"), walked.walk
    return {
        "givens": list(map(inline, walked.givens)),
        "stages": [(*map(inline, each.words), *_shown(each)) for each in walked.lessons],
        "extras": [
            (each.key, each.givens, [(*map(inline, p[:2]), *_shown(p)) for p in each.passages])
            for each in walked.lessons
        ],
        "say": words,
        "formulas": [(kind, _as_data(formula)) for kind, formula in walked.formulas.items()],
        "inputs": {name: float(value) for name, value in walked.inputs.items()},
        "ticks": list(map(int, walked.ticks)),
        "walk": {
            "start": walk.start,
            "gamma": float(walk.gamma),
            "states": list(walk.moves),
            "moves": {
                state: [(float(chance), float(reward), to) for chance, reward, to in outcomes]
                for state, outcomes in walk.moves.items()
            },
            "truth": {state: float(value) for state, value in walk.true_values.items()},
        },
    }


def _shown(part: Lesson | Passage) -> tuple[list[Any], list[Any]]:
    return list(map(figure, part.figures)), list(map(step_line, part.steps))


def _as_data(formula: Expr) -> Any:
    """Write a formula for walkthrough-formulas.js: a name, or an operator and its operands."""
    if isinstance(formula, Op):
        return [formula.op, *map(_as_data, formula.args)]
    assert isinstance(formula, Ref)
    return formula.key
