"""The practice workbook, typed into and then recalculated by LibreOffice."""

from zipfile import ZipFile

import openpyxl
import pytest

from tdexam.exam.papers import Needs
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import plain, prose
from tdexam.paper import Part
from tdexam.templates import Templates
from tdexam.writers import Output, workbooks
from tests.banks import KINDS, ONE_STEP, every_kind, papers
from tests.office import Office

NEEDS = Needs(figures=2, wrong_answers="every")
RIGHT, WRONG, UNREADABLE, SILENT = "✓", "✗", "T", ""


def number(answer, decimals=3):
    return Part("", prose("Part"), "", Fraction(1), "number", Fraction(answer), decimals)


def words(kind, answer, options):
    options = tuple(map(prose, options))
    return Part("", prose("Part"), "", Fraction(1), kind, frozenset(answer), 0, options)


MOVES = words("words", ["left", "up"], ["up", "down", "left"])
METHOD = words("word", ["SARSA"], ["SARSA", "Expected SARSA", "Q-learning"])
REPLIES = [
    (number("0.53"), RIGHT, ["0.53", "0,53", "53/100", " 0.53\xa0", ".53", "+0.530", "5.3 / 10"]),
    (number("0.53"), RIGHT, [0.53, "0.5295", "0.5305"]),
    (number("0.53"), WRONG, ["0.52949", "0.5305001", "53", "-0.53"]),
    (number("0.53"), UNREADABLE, ["about half", "1-2", "0.5.3", "1/2/3", "1/0", "0.5 3", "-", "*"]),
    (number("0.53"), UNREADABLE, ["=1/0", "=gamma*2"]),
    (number("-1.25", 2), RIGHT, ["−1.25", "- 1,25", "-5/4", "-1.245", "-1.255"]),
    (number("5.5"), WRONG, ["1 1/2"]),
    (number("1.5"), RIGHT, ["1 1/2", "1 ½", "1½"]),
    (number("-1.75"), RIGHT, ["-1 3/4", "−1¾"]),
    (number("-0.25"), RIGHT, ["-¼"]),
    (number("12345.678"), RIGHT, ["12345.6785", "12345,6775"]),
    (number("1/3"), RIGHT, ["1/3", "0.333"]),
    (number("1/3"), WRONG, ["0.334"]),
    (number("0"), RIGHT, ["0", "-0.0", 0]),
    (number("0"), SILENT, [None, "  "]),
    (MOVES, RIGHT, ["left, up", "UP;Left", " up  left ", "up and left", "left/up"]),
    (MOVES, WRONG, ["up", "up, left, down", "up, up", "down, up"]),
    (METHOD, RIGHT, ["sarsa", " SARSA."]),
    (METHOD, WRONG, ["Expected SARSA", "S*", "SARSA, Q-learning"]),
    (METHOD._replace(answer=frozenset(["Q-learning"])), RIGHT, ["q learning", "Q-Learning"]),
    (words("word", ["-1"], ["-1", "1"]), WRONG, ["1"]),
    (words("choice", "BD", "wxyz"), RIGHT, ["b", "D", "(b)"]),
    (words("choice", "C", "wxyz"), RIGHT, ["©"]),
    (words("choice", "BD", "wxyz"), WRONG, ["A", "A, B"]),
    (words("choice", "BD", "wxyz"), SILENT, [None]),
]


def write(folder, paper):
    output = Output(folder, Templates(), "Practice", (), {}, "A4", True, True)
    workbooks.finish([workbooks.write_paper(paper, output)], output)
    return folder / "practice.xlsx"


def typed_in(office, path, replies):
    """The comment beside each reply, and the score. Replies fill the yellow cells in order."""
    book = openpyxl.load_workbook(path)
    cells = (cell for row in book.active.iter_rows() for cell in row)
    boxes = [c for c in cells if type(c) is openpyxl.cell.Cell and not c.protection.locked]
    for box, reply in zip(boxes, replies, strict=True):
        box.value = reply
    book.save(path.with_stem("typed"))
    (saved,) = office.convert([path.with_stem("typed")], "xlsx", path.parent / "marked")
    sheet = openpyxl.load_workbook(saved, data_only=True).active
    score = next(cell for cell in sheet[1] if str(cell.value).startswith("Score"))
    return [sheet.cell(box.row, score.column).value or "" for box in boxes], score.value


@pytest.mark.parametrize("german", [False, True])
def test_replies_are_marked_alike_in_any_locale(tmp_path, office, german):
    if german:
        office = Office(office.program, tmp_path / "profile")
        office.set_up([("Setup/L10N", "ooSetupSystemLocale", "de-DE")])
    cases = [(part, reply, sign) for part, sign, replies in REPLIES for reply in replies]
    (paper,) = papers(ONE_STEP)
    (question,) = paper.questions
    solution = question.solution._replace(answers=("0",) * len(cases), wrong_answers=())
    question = question._replace(parts=tuple(part for part, _, _ in cases), solution=solution)
    path = write(tmp_path, paper._replace(questions=(question,)))
    comments, score = typed_in(office, path, [reply for _, reply, _ in cases])
    marked = [(case[1], comment[:1]) for case, comment in zip(cases, comments, strict=True)]
    assert marked == [(reply, sign) for _, reply, sign in cases]
    assert score == f"Score: {[sign for *_, sign in cases].count(RIGHT)} of {len(cases)}"


def test_the_key_of_every_kind_earns_full_marks(tmp_path, office):
    paper = every_kind(NEEDS)
    replies = []
    for question in paper.questions:
        replies += ["It rises"] * bool(question.solution.forecast)
        replies += [part.show() for part in question.parts]
    comments, score = typed_in(office, write(tmp_path, paper), replies)
    assert score == f"Score: {paper.marks} of {paper.marks}"
    assert len([each for each in comments if each.startswith("Compare: The old one")]) == 1


def test_a_mistake_is_named_and_the_forecast_waits_for_every_part(tmp_path, office):
    given = "alpha = 0.1\ngamma = 0.9\nR = 2\nV(A) = 0.5\nV(B) = 3"
    row = ONE_STEP | {"given": given, "forecast": "Which way? ::: Up, to 0.92."}
    (paper,) = papers(row, needs=NEEDS)
    wrong = next(
        s for s in paper.questions[0].solution.wrong_answers if "no-discount" in s.mistakes
    )
    # Without the discount the target is 2 + 3.
    comments, score = typed_in(office, write(tmp_path, paper), ["Up", "5", "4.2", None])
    assert "0.92" not in comments[0]
    assert plain(wrong.feedback[0]) in comments[1]
    assert (comments[2:], score) == (["✓ Correct.", ""], "Score: 1 of 3")


def test_libreoffice_agrees_with_the_stored_results_before_anything_is_typed(tmp_path, office):
    path = write(tmp_path, every_kind(NEEDS))
    (again,) = office.convert([path], "xlsx", tmp_path / "again")
    kept, worked = (openpyxl.load_workbook(each, data_only=True).active for each in (path, again))
    formulas = [c for row in openpyxl.load_workbook(path).active for c in row if c.data_type == "f"]
    assert len(formulas) > 100
    for cell in formulas:
        assert (kept[cell.coordinate].value or "") == (worked[cell.coordinate].value or "")
    assert "Score: 0 of" in "".join(str(cell.value) for cell in kept[1])


def test_solutions_are_out_of_sight_linked_and_illustrated(tmp_path):
    (paper,) = papers(*KINDS[:2], needs=NEEDS)
    path = write(tmp_path, paper)
    assert list(tmp_path.iterdir()) == [path]
    book = openpyxl.load_workbook(path, data_only=True)
    assert book.sheetnames == ["Practice", "Working", "Solution 1", "Solution 2"]
    cells = [cell for row in book.active[book.active.print_area.split("!")[1]] for cell in row]
    links = [cell.hyperlink.location for cell in cells if cell.hyperlink]
    assert links == ["'Solution 1'!A1", "'Solution 2'!A1"]
    visible = "\n".join(str(cell.value) for cell in cells)
    assert not [word for word in ("Update order", "The old one", "Why this") if word in visible]
    figure = paper.questions[0].solution.figures[0]
    assert figure.alt[:20] in ZipFile(path).read("xl/drawings/drawing1.xml").decode()
    assert write(tmp_path / "again", paper).read_bytes() == path.read_bytes()
