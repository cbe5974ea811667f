"""The answer workbook: worked solutions whose steps and answers are formulas over the inputs."""

from itertools import chain
from pathlib import Path

from tdexam.notation.formulas import literal
from tdexam.notation.numbers import Fraction, rounded
from tdexam.notation.text import END, Span, plain, prose
from tdexam.paper import Paper, Part, Question, Solution, WorkedStep
from tdexam.writers import Output
from tdexam.writers.labels import either, worth
from tdexam.writers.workbooks import book as books
from tdexam.writers.workbooks import questions
from tdexam.writers.workbooks.book import BOLD, BOXED, NOTE, TEXT, stored, with_decimals
from tdexam.writers.workbooks.entry import NUMERIC
from tdexam.writers.workbooks.page import Formula, Page, Placed, address

TICK, CROSS = "✓", "✗"

_ANSWER = BOXED.but(bold=True, font_color=books.GREEN, bg_color="#E8F5EC")
_SECTION = BOLD.but(font_size=12, valign="bottom")
_SYMBOL = TEXT.but(align="right", indent=1)
_VALUE = questions.LABEL
_WHY = NOTE.but(italic=True, indent=1, valign="top")
_WRONG_ANSWER = TEXT.but(font_size=10, valign="top")
_WRONG_ANSWERS_IN_A_CELL = 8
_BOX_PIXELS = 76
_SECTION_HEIGHT = 26


def write_solutions(path: Path, paper: Paper, output: Output) -> None:
    with questions.open_paper(path, paper, output, "solutions") as page:
        questions.add_identity(page, paper, blanks=False)
        page.paragraph(page.words.text("instructions.solutions"), NOTE)
        for question in paper.questions:
            add_solution(page, question)


def add_solution(page: Page, question: Question) -> None:
    solution = question.solution
    first = questions.add_heading(page, question, question.title)
    questions.add_story(page, question)
    if solution.forecast:
        page.paragraph((lead(page, "forecast"), *solution.forecast[0]))
    for part, formula in zip(question.parts, solution.answers, strict=True):
        _add_answer(page, part, formula)
    page.keep_together(first)

    addresses = [""] * len(solution.cells)
    _add_inputs(page, solution, addresses)
    for note in solution.notes:
        page.paragraph(note)
    _add_steps(page, question, addresses)
    _add_checks(page, solution)
    closing = ((Span("\n"), lead(page, label), *text) for label, text in solution.closing)
    page.paragraph(tuple(chain(*closing))[1:])
    for figure in solution.figures:
        page.picture(figure)
    _add_wrong_answers(page, question)
    for index, (value, formula) in enumerate(solution.cells):
        if not addresses[index]:
            held = stored(value)
            addresses[index] = page.hide(Formula(formula, held) if formula else held)
    page.write_formulas(addresses)


def lead(page: Page, label: str) -> Span:
    """A label as the opening words of a line."""
    return Span(page.words("lead", label=page.labels(label)))


def _add_answer(page: Page, part: Part, formula: str) -> None:
    if isinstance(part.answer, Fraction):
        # The inner rounding lets a tie such as 0.0125 round up, though its float is just below.
        text = f"ROUND(ROUND({formula},{part.decimals + 6}),{part.decimals})"
        answer = Formula(text, stored(rounded(part.answer, part.decimals)))
        style = with_decimals(_ANSWER, part.decimals)
    else:
        answer, style = Formula(formula, part.show(), part.show()), _ANSWER
    about = worth(page.labels, part.marks, part.hint)
    row = page.add(
        (0, 0, part.label, questions.LABEL),
        (1, page.body, (*part.prompt, Span(f"  [{about}]")), TEXT),
        (page.answer, page.answer, answer, style),
        padding=2,
    )
    questions.add_options(page, part, row)


def _add_section(page: Page, heading: str) -> int:
    return page.add((1, page.marks, heading, _SECTION), least=_SECTION_HEIGHT)


def _add_inputs(page: Page, solution: Solution, addresses: list[str]) -> None:
    """Add the inputs, several to a row, each to the right of its symbol."""
    if not solution.inputs:
        return
    first = _add_section(page, page.words("inputs"))
    box = page.span(_BOX_PIXELS)
    widest = max(books.width(plain(each.symbol), _SYMBOL) for each in solution.inputs)
    name = min(page.span(widest), page.body - box)
    starts = range(1 + name, page.body - box + 2, name + box)
    for offset in range(0, len(solution.inputs), len(starts)):
        cells: list[Placed] = []
        inputs = solution.inputs[offset : offset + len(starts)]
        for start, (symbol, cell) in zip(starts, inputs, strict=False):
            value = stored(solution.cells[cell].value)
            style = NUMERIC if isinstance(value, float) else books.EDITABLE
            cells.append((start - name, start - 1, symbol, _SYMBOL))
            cells.append((start, start + box - 1, value, style))
            addresses[cell] = address(page.row, start)
        page.add(*cells)
    page.keep_together(first)


def _add_steps(page: Page, question: Question, addresses: list[str]) -> None:
    solution, column = question.solution, page.answer
    if not solution.steps:
        return
    number = with_decimals(_VALUE, 1, solution.places)
    why = prose(page.labels("why") + " ")
    page.keep_together(_add_section(page, page.words("working")), 4)
    for step in solution.steps:
        first = page.row
        if step.heading:
            page.add((1, page.marks, step.heading, BOLD))
        if step.cell is None:
            is_live = step.live_numbers and not step.result
            page.add(_add_sums(page, step) if is_live else (1, page.marks, step.line, TEXT))
        else:
            value, formula = solution.cells[step.cell]
            held = stored(value)
            room, style = (held, _VALUE) if isinstance(held, str) else ("", number)
            result = Formula(formula, held, room) if formula else held
            row = page.add(_add_sums(page, step), (column, column, result, style))
            addresses[step.cell] = address(row, column)
        if step.why:
            page.add((1, page.marks, why + step.why, _WHY))
        page.keep_together(first)


def _add_sums(page: Page, step: WorkedStep) -> Placed:
    """The cell to go beside a step's value. Symbols that do not fit in it get a row above."""
    if not step.numbers:
        return 1, page.body, step.symbols, TEXT
    sums = plain(step.numbers)
    if step.live_numbers and not any(END in span.text for span in step.symbols):
        opening = f"{plain(step.symbols)} = "
        whole = opening + sums
        quoted = literal(opening).replace("{", "{{").replace("}", "}}")
        line = (1, page.body, Formula(f"{quoted}&{step.live_numbers}", whole, whole), TEXT)
        if page.fits(line):
            return line
    page.add((1, page.marks, step.symbols, TEXT))
    live = Formula(f'"= "&{step.live_numbers}', f"= {sums}", f"= {sums}")
    return 2, page.body, live if step.live_numbers else (Span("= "), *step.numbers), TEXT


def _add_checks(page: Page, solution: Solution) -> None:
    for check in solution.checks:
        tick = Formula(f'IF({check.formula},"{TICK}","{CROSS}")', TICK)
        page.add(
            (1, page.body, (lead(page, "verify"), *check.text), TEXT),
            (page.answer, page.answer, tick, _VALUE),
            padding=2,
        )


def _add_wrong_answers(page: Page, question: Question) -> None:
    if not question.solution.wrong_answers:
        return
    first = _add_section(page, page.labels("wrong_answers"))
    # They share cells, since a merged row is slow to write.
    lines = []
    for wrong in question.solution.wrong_answers:
        replies = Span(f"\n{CROSS}  {question.wrong_replies(wrong)}  —  ")
        lines.append((replies, *either(page.labels, wrong.feedback)))
    for start in range(0, len(lines), _WRONG_ANSWERS_IN_A_CELL):
        opening, *rest = chain(*lines[start : start + _WRONG_ANSWERS_IN_A_CELL])
        page.add((1, page.marks, (Span(opening.text[1:]), *rest), _WRONG_ANSWER), padding=4)
    page.keep_together(first)
