"""The practice workbook, typed into and then recalculated by LibreOffice."""

import re
from html import unescape
from itertools import accumulate
from zipfile import ZipFile

import openpyxl

from tdexam import limits
from tdexam.exam.papers import Needs
from tdexam.notation.text import plain
from tdexam.templates import Templates
from tdexam.writers import Output, workbooks
from tests.banks import KINDS, ONE_STEP, every_kind, papers
from tests.grading.classes import fixed_step

NEEDS = Needs(figures=2, wrong_answers="every", scheme=True)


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


def test_what_only_a_spreadsheet_is_given(tmp_path, office):
    """Numbers, formulas and options. test_practice_marking.py has what every format is given."""
    cells = [0.53, 0.5305, "=0.5+0.03", " 0.53\xa0", 0.5305001, 0, "=1/0", "=gamma*2", "*", "  "]
    number = {
        "id": "number",
        "given": "x = 0.53",
        "ask": "\n".join(f"x + {n} - {n}" for n in range(10)),
    }
    choice = fixed_step(gamma=0.9, ask="final(A); choice")  # 2.85
    copies = [choice | {"id": f"choice-{n}"} for n in range(8)]
    method = next(row for row in KINDS if row["id"] == "which-method")
    (paper,) = papers(number, *copies, method, method | {"id": "again"}, needs=NEEDS)
    _, *choices, first, second = (question.parts[0] for question in paper.questions)
    ways = ["{small}", "({small})", "option {}", "{}) 2.850", "2,85", "{other}", "A, B", "77"]
    for way, part in zip(ways, choices, strict=True):
        letter = part.show()
        cells.append(way.format(letter, small=letter.lower(), other="AB"[letter == "A"]))
    cells.append(f" {first.show().lower().replace('-', ' ')}.")
    cells.append("SARSA" if second.show() == "Expected SARSA" else "Expected SARSA")
    comments, score = typed_in(office, write(tmp_path, paper), cells)
    assert "".join(comment[:1] or "_" for comment in comments) == "✓✓✓✓✗✗TTT_" + "✓✓✓✓✓✗TT" + "✓✗"
    assert score == "Score: 10 of 20"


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


def test_the_most_parts_keep_within_excels_limits_on_a_formula(tmp_path):
    lines = "\n".join(f"s{k % 9} -> s{(k + 1) % 9}; reward {k % 7}" for k in range(limits.PARTS))
    row = ONE_STEP | {"given": "alpha = 0.5\ngamma = 1\nV(*) = 1", "episode": lines}
    (paper,) = papers(row | {"ask": "delta(*)"}, needs=NEEDS)
    sheet = ZipFile(write(tmp_path, paper)).read("xl/worksheets/sheet1.xml").decode()
    formulas = list(map(unescape, re.findall("<f>([^<]*)", sheet)))
    assert max(map(len, formulas)) <= 8_192
    for formula in formulas:
        brackets = re.findall("[()]", re.sub('"[^"]*"', "", formula))
        assert max(accumulate([0, *(1 if each == "(" else -1 for each in brackets)])) <= 64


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
