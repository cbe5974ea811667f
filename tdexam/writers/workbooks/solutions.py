"""The answer workbook: worked solutions whose steps and answers are formulas over the inputs."""

from pathlib import Path

from tdexam.notation.numbers import Fraction, rounded
from tdexam.notation.text import Span, Text, plain, prose
from tdexam.paper import Paper, Part, Question, Solution
from tdexam.templates import Templates
from tdexam.writers import Output
from tdexam.writers.workbooks import book as books
from tdexam.writers.workbooks import questions
from tdexam.writers.workbooks.book import BOLD, BOXED, NOTE, TEXT, Style, stored, with_decimals
from tdexam.writers.workbooks.page import Formula, Page, address

TICK, CROSS = "✓", "✗"
SIDE_HEADING = BOLD.but(font_size=10)

_ANSWER = BOXED.but(bold=True, font_color=books.GREEN, bg_color="#E8F5EC")
_SECTION = SIDE_HEADING.but(bg_color=books.PALE)
_SECTION_CENTRED = _SECTION.but(align="center")
_SYMBOL = TEXT.but(align="right", indent=1)
_VALUE = BOLD.but(align="center")
_WHY = NOTE.but(italic=True, indent=1, valign="top")
_SMALL = TEXT.but(font_size=10)
_WRONG = _SMALL.but(font_color=books.RED)
_SHOWN_DECIMALS = 5
_FIELD_PIXELS, _REPLIES_PIXELS = 76, 150


def write_solutions(path: Path, paper: Paper, output: Output) -> None:
    templates = output.templates
    words = templates.words("workbooks")
    with books.open_book(path, paper.title) as book:
        page = Page(book, words("sheets.solutions"), questions.stories(paper.questions))
        title = words("solutions_title", title=paper.title)
        page.add((1, page.marks, title, books.TITLE), padding=6)
        questions.add_identity(page, paper, templates, blanks=False)
        page.paragraph(words.text("instructions.solutions"), NOTE)
        for question in paper.questions:
            add_solution(page, question, templates)
        finish_solutions(page, paper, output)


def finish_solutions(page: Page, paper: Paper, output: Output) -> None:
    # A float can leave a tiny negative where the exact result is 0, and show it as −0.0.
    tiny = 0.5 / 10 ** min(map(_places, paper.questions))
    zero = page.book.workbook.add_format({"num_format": '"0.0";"0.0"'})
    rule = f"=AND({address(0, page.answer)}<0,{address(0, page.answer)}>-{tiny:.15f})"
    options = {"type": "formula", "criteria": rule, "format": zero}
    page.sheet.conditional_format(0, page.answer, page.row, page.answer, options)
    questions.finish_page(page, paper, output)


def add_solution(page: Page, question: Question, templates: Templates) -> None:
    solution, labels = question.solution, templates.words("labels")
    title = "" if question.title == question.problem else question.title
    first = questions.add_heading(page, question, templates, title)
    questions.add_story(page, question)
    if solution.forecast:
        asked, expected = solution.forecast
        side = page.span(_FIELD_PIXELS)
        page.add(
            (1, side, labels("forecast"), SIDE_HEADING),
            (side + 1, page.marks, (*asked, Span(" "), *expected), TEXT),
            padding=4,
        )
    questions.add_captions(page, templates)
    for part, formula in zip(question.parts, solution.answers, strict=True):
        questions.add_part(page, part, *_live_answer(part, formula))
    page.keep_together(first)

    addresses = [""] * len(solution.cells)
    _add_inputs(page, solution, templates, addresses)
    _add_steps(page, question, templates, addresses)
    for note in solution.notes:
        page.paragraph(note)
    _add_checks(page, solution, labels("verify"))
    for figure in solution.figures:
        page.picture(figure)
    _add_slips(page, question, templates)
    for index, (value, formula) in enumerate(solution.cells):
        if not addresses[index]:
            held = stored(value)
            addresses[index] = page.hide(Formula(formula, held) if formula else held)
    page.write_formulas(addresses)


def _places(question: Question) -> int:
    return max(_SHOWN_DECIMALS, *(part.decimals + 2 for part in question.parts))


def _live_answer(part: Part, formula: str) -> tuple[Formula, Style]:
    if not isinstance(part.answer, Fraction):
        return Formula(formula, part.show(), part.show()), _ANSWER
    # The inner rounding lets a tie such as 0.0125 round up, though its float is just below.
    text = f"ROUND(ROUND({formula},{part.decimals + 6}),{part.decimals})"
    value = stored(rounded(part.answer, part.decimals))
    return Formula(text, value), with_decimals(_ANSWER, part.decimals)


def _add_section(page: Page, heading: str) -> int:
    page.gap()
    return page.add((1, page.marks, heading, _SECTION))


def _add_inputs(page: Page, solution: Solution, templates: Templates, addresses: list[str]) -> None:
    """Several to a row, each to the right of its symbol."""
    if not solution.inputs:
        return
    first = _add_section(page, templates.words("workbooks")("inputs"))
    page.gap(4)
    span = page.span(_FIELD_PIXELS)
    starts = range(1, page.body - 2 * span + 2, 2 * span)
    for offset in range(0, len(solution.inputs), len(starts)):
        cells = []
        for start, (symbol, cell) in zip(starts, solution.inputs[offset:], strict=False):
            value = stored(solution.cells[cell].value)
            cells.append((start, start + span - 1, symbol, _SYMBOL))
            cells.append((start + span, start + 2 * span - 1, value, books.EDITABLE))
            addresses[cell] = address(page.row, start + span)
        page.add(*cells)
    page.keep_together(first)


def _add_steps(page: Page, question: Question, templates: Templates, addresses: list[str]) -> None:
    solution, words = question.solution, templates.words("workbooks")
    if not solution.steps:
        return
    half, body, column = page.body // 2, page.body, page.answer
    number = with_decimals(_VALUE, 1, _places(question))
    why = prose(templates.words("labels")("why") + " ")
    page.gap()
    top = page.add(
        (1, half, words("steps.symbols"), _SECTION),
        (half + 1, body, words("steps.numbers"), _SECTION),
        (column, column, words("steps.value"), _SECTION_CENTRED),
        (page.marks, page.marks, "", _SECTION),
    )
    page.keep_together(top, 4)
    for step in solution.steps:
        first = page.row
        if step.heading:
            page.add((1, page.marks, step.heading, SIDE_HEADING))
        value, formula = solution.cells[step.cell]
        held, sums = stored(value), plain(step.numbers)
        result = Formula(formula, held, held if isinstance(held, str) else "") if formula else held
        numbers = Formula(step.live_numbers, sums, sums) if step.live_numbers else step.numbers
        line = [(1, half, step.symbols, TEXT), (half + 1, body, numbers, TEXT)]
        row = page.add(
            *(line if sums else [(1, body, step.symbols, TEXT)]),
            (column, column, result, _VALUE if isinstance(held, str) else number),
        )
        addresses[step.cell] = address(row, column)
        if step.why:
            page.add((1, page.marks, why + step.why, _WHY))
        page.keep_together(first)


def _add_checks(page: Page, solution: Solution, heading: str) -> None:
    side = page.span(_FIELD_PIXELS)
    for check in solution.checks:
        tick = Formula(f'IF({check.formula},"{TICK}","{CROSS}")', TICK)
        page.add(
            (1, side, heading, SIDE_HEADING),
            (side + 1, page.body, check.text, TEXT),
            (page.answer, page.answer, tick, _VALUE),
            padding=4,
        )


def either(causes: tuple[Text, ...], templates: Templates) -> Text:
    """The feedback of several mistakes that give the same reply."""
    between = Span(f" {templates.words('labels')('or')} ")
    return tuple(span for cause in dict.fromkeys(causes) for span in (between, *cause))[1:]


def _add_slips(page: Page, question: Question, templates: Templates) -> None:
    if not question.solution.slips:
        return
    first = _add_section(page, templates.words("labels")("wrong_answers"))
    side = page.span(_REPLIES_PIXELS)
    for slip in question.solution.slips:
        replies = question.wrong_replies(slip).replace(" = ", "\xa0=\xa0")
        causes = either(slip.feedback, templates)
        page.add((1, side, replies, _WRONG), (side + 1, page.marks, causes, _SMALL), padding=2)
    page.keep_together(first)
