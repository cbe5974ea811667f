"""Chooses the figures for a question and its solution, and hands them the variant's numbers."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from tdexam.errors import TdexamError
from tdexam.figures.lettering import Lettering
from tdexam.figures.sketch import Crowded
from tdexam.paper import Figure, Question
from tdexam.templates import Templates
from tdexam.variants.variant import Variant
from tdexam.wording.illustrations import grids, models, returns, updates
from tdexam.wording.illustrations.scene import Scene
from tdexam.wording.stories import Story
from tdexam.wording.symbols import Symbols

# Each draws its figure, or returns None where it has nothing to teach. The first that draws one
# gives a solution its overview; the close-ups fill the room that is left. One with a name is tried
# only for the methods that declare that figure.
_OVERVIEWS = (
    ("traces", updates.eligibility),
    ("average", returns.averaged),
    ("blend", returns.blended),
    ("outcomes", returns.outcomes),
    ("policy", updates.shifted_policy),
    ("", grids.solved_grid),
    ("", returns.fading),
    ("model", models.solved_model),
    ("chain", updates.two_step_sizes),
    ("chain", updates.flowing_back),
)
_CLOSE_UPS = (updates.one_update, updates.one_update_again, returns.fading)


def illustrate(
    question: Question, variant: Variant, symbols: Symbols, templates: Templates, most: int
) -> Question:
    """The question with at most one figure, and its solution with at most `most`."""
    method = variant.trace.work.method
    if not method.name:
        return question
    story = Story(variant, symbols)
    lettering = Lettering(templates.words("figures"), variant.all_decimals)
    scene = Scene(story, lettering)
    suited = [drawing for name, drawing in _OVERVIEWS if name in ("", method.figure)]
    overview = tuple(islice(_drawn(() if scene.compares_methods else suited, scene), 1))
    close_ups = (figure for figure in _drawn(_CLOSE_UPS, scene) if figure not in overview)
    figures = (*overview, *islice(close_ups, most - len(overview)))
    return question._replace(
        figures=tuple(_drawn([models.as_stated], story, lettering)),
        solution=question.solution._replace(figures=figures),
    )


def _drawn(drawings: Iterable[Callable[..., Figure | None]], *given: object) -> Iterator[Figure]:
    for drawing in drawings:
        try:
            figure = drawing(*given)
        except (Crowded, TdexamError):
            # The second is for a value that no part needs, and that the bank leaves undefined.
            continue
        if figure:
            yield figure
