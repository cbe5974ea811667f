"""The practice workbook: one sheet that marks what is typed, and a sheet for each solution."""

from pathlib import Path

from xlsxwriter.utility import quote_sheetname

from tdexam.notation.formulas import literal
from tdexam.notation.numbers import exact
from tdexam.paper import Paper, Question
from tdexam.writers import Output
from tdexam.writers.labels import either
from tdexam.writers.workbooks import book as books
from tdexam.writers.workbooks import questions, solutions
from tdexam.writers.workbooks.book import NOTE, TEXT
from tdexam.writers.workbooks.entry import TYPED
from tdexam.writers.workbooks.page import Formula, Page, address
from tdexam.writers.workbooks.replies import reader
from tdexam.writers.workbooks.solutions import CROSS, TICK

_COMMENT = NOTE.but(hidden=True, indent=1)
_FORECAST = TYPED.but(align="left", font_size=10)
_LINK = NOTE.but(font_color="#1558B0", underline=1, text_wrap=False)
_SCORE = books.BOLD.but(font_size=14, indent=1)
_COMMENT_PIXELS, _FORECAST_POINTS = 440, 44
# Excel nests 64 functions deep, and takes formulas of 8,192 characters.
_MOST_DIAGNOSES, _LONGEST_FORMULA = 40, 7_000
_MOST_CAUSES = 3
_STOCK = ("right", "unreadable", "wrong", "forecast_first", "forecast_made")
_BLANK, _RIGHT, _UNREADABLE, _WRONG = range(4)


def write_practice(path: Path, paper: Paper, output: Output) -> None:
    boxes = sum(len(each.parts) + bool(each.solution.forecast) for each in paper.questions)
    with questions.open_paper(path, paper, output, "practice", _COMMENT_PIXELS, boxes) as page:
        book, words = page.book, page.words
        page.sheet.freeze_panes(page.row, 0)
        if paper.name:
            page.add((1, page.marks, paper.name, books.BOLD))
        page.paragraph(words.text("instructions.practice"), NOTE)
        questions.add_working_sheet(book, words)
        stock = {key: page.hide(words(f"comments.{key}")) for key in _STOCK}
        for question in paper.questions:
            first = questions.add_heading(page, question)
            _add_question(page, question, stock)
            name = words("sheets.solution", number=question.number)
            solution = Page(book, output, name, question.story)
            _add_link(page, words("links.solution"), solution, 0)
            page.keep_together(first)
            _add_link(solution, words("links.back"), page, first)
            solutions.add_solution(solution, question)
            solution.gap()
            solution.paragraph(words.text("instructions.solutions"), NOTE)
            questions.finish_page(solution, paper)
        _add_score(page, paper)
        comments, top = (0, page.last, page.row, page.last), address(0, page.last)
        for sign, colour in ((TICK, books.GREEN), (CROSS, books.RED)):
            book.shade(page.sheet, comments, f'=LEFT({top},1)="{sign}"', font_color=colour)


def _add_link(page: Page, text: str, target: Page, row: int) -> None:
    at = page.add((1, 1, text, _LINK))
    place = f"internal:{quote_sheetname(target.sheet.name)}!{address(row, 0)}"
    page.sheet.write_url(at, 1, place, page.book.format(_LINK), text)


def _add_question(page: Page, question: Question, stock: dict[str, str]) -> None:
    questions.add_story(page, question)
    forecast = question.solution.forecast
    if forecast:
        asked = (solutions.lead(page, "forecast"), *forecast[0])
        expected = page.words("comments.forecast", answer=forecast[1])
        box, room = page.box(_FORECAST, page.marks), Formula("", "", expected)
        row = page.add(
            (1, page.body, asked, books.BOLD),
            box,
            (page.last, page.last, room, _COMMENT),
            least=_FORECAST_POINTS,
        )
    questions.add_captions(page)
    tried = [_add_part(page, question, i, stock) for i in range(len(question.parts))]
    if forecast:
        # The forecast's answer can give a part away, so it waits until all have been tried.
        after = (
            f"IF(MIN({','.join(tried)})={_BLANK},{stock['forecast_made']},{page.hide(expected)})"
        )
        text = f"IF(LEN(TRIM({address(row, box[0])}))=0,{stock['forecast_first']},{after})"
        nudge = page.words("comments.forecast_first")
        page.put(row, page.last, Formula(text, nudge), _COMMENT)


def _add_part(page: Page, question: Question, index: int, stock: dict[str, str]) -> str:
    """Add a part, and return the address of its verdict, a number from `_BLANK` on."""
    part, words = question.parts[index], page.words
    box = questions.box_for(page, part)
    reply = reader(page, address(page.row, box[0]), part, words("and"))
    tests = [
        (reply.blank, _BLANK),
        (reply.unreadable, _UNREADABLE),
        (reply.matches(part.answer), _RIGHT),
    ]
    diagnoses: list[str] = []
    for answer, causes in question.wrong_answers_to(index)[:_MOST_DIAGNOSES]:
        test = reply.matches(answer)
        if len(test) + sum(len(each) for each, _ in tests) < _LONGEST_FORMULA:
            likeliest = either(page.labels, causes[:_MOST_CAUSES])
            diagnoses.append(words("comments.diagnosed", feedback=likeliest))
            tests.append((test, _WRONG + len(diagnoses)))
    nested = "".join(f"IF({test},{verdict}," for test, verdict in tests)
    verdict = page.hide(Formula(f"{nested}{_WRONG}{')' * len(tests)}", _BLANK))
    said = ['""', stock["right"], stock["unreadable"], stock["wrong"], *map(page.hide, diagnoses)]
    room = max([words("comments.unreadable"), words("comments.wrong"), *diagnoses], key=len)
    comment = Formula(f"CHOOSE({verdict}+1,{','.join(said)})", "", room)
    row = questions.add_part(page, part, box, (page.last, page.last, comment, _COMMENT))
    page.put(
        row, page.last + 1, Formula(f"IF({verdict}={_RIGHT},{literal(part.marks)},0)", 0), TEXT
    )
    return verdict


def _add_score(page: Page, paper: Paper) -> None:
    """Show the sum of the marks, which are in the hidden column beside the comments."""
    earned = f"SUM({address(1, page.last + 1)}:{address(page.row, page.last + 1)})"
    phrase = page.words("score", score="{score}", total=exact(paper.marks))
    text = f'SUBSTITUTE({literal(phrase)},"{{score}}",ROUND({earned},4))'
    page.put(0, page.last, Formula(text, phrase.replace("{score}", "0")), _SCORE)
