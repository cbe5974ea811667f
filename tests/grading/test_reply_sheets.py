import openpyxl
import pytest
from click.testing import CliRunner

import tdexam
from tdexam.cli import main
from tests.banks import KINDS, ONE_STEP
from tests.grading.classes import Exam, fixed_step, row


def test_the_blank_sheet_is_filled_in_and_graded(tmp_path):
    exam, path = Exam(tmp_path, *KINDS[:4], shuffle=True), tmp_path / "blank.xlsx"
    run = CliRunner().invoke(main, ["grade", str(exam.folder), "--reply-sheet", str(path)])
    assert run.exit_code == 0
    book = openpyxl.load_workbook(path)
    header, *rows = book.active.rows
    for cells in rows[:2]:
        for title, cell in zip(header[3:], cells[3:], strict=True):
            cell.value = exam.key(cells[0].value).get(str(title.value).strip())
    assert "left, right" in [cell.value for row in rows[3:] for cell in row]
    book.save(path)
    first, second, third = exam.grade(path).results
    assert first.score == second.score == first.out_of
    assert third.status == "missing"
    with pytest.raises(tdexam.TdexamError, match="never overwritten"):
        tdexam.reply_sheet(exam.folder, path)


def test_versions_need_the_letter_of_each_paper(tmp_path):
    exam = Exam(tmp_path, ONE_STEP, versions=2)
    blank = tdexam.reply_sheet(exam.folder, tmp_path / "blank.csv")
    assert blank.read_text(encoding="utf-8-sig").startswith("student,name,version,1a,1b,1c\n")
    rows = [
        {"student": "0042", "version": "a", **exam.key("A")},
        {"student": "42", "version": "B", **exam.key("B")},
        {"student": "7", "version": "", **exam.key("B")},
    ]
    exam.grade(exam.sheet(*rows))
    assert exam.scores() == {"0042": "3", "42": "3", "7": "pending"}
    exam.grade(exam.sheet(rows[2] | {"version": "B"}))
    assert exam.scores() == {"0042": "3", "42": "3", "7": "3"}


def test_a_sheet_as_a_spreadsheet_saves_it(exam):
    path = exam.home / "saved.csv"
    path.write_bytes("\ufeffQuiz\r\n\r\n1C;Student ID;1A;1b;notes\r\n3,5;1;6;5,0;x\r\n".encode())
    assert "leading zeros" in exam.grade(path).concerns[0].text
    assert exam.scores()["001"] == "2"


@pytest.mark.parametrize(("name", "emptied"), [("replies.csv", "missing"), ("corrected.csv", "3")])
def test_a_corrected_sheet_updates_what_was_said_before(exam, name, emptied):
    exam.grade(exam.sheet(row("001", 5, 4, 30), row("002", 5, 4, 3)))
    graded = exam.grade(exam.sheet(row("001", 5, 4, 3), row("002", "", "", ""), name=name))
    assert exam.scores() == {"001": "3", "002": emptied, "003": "missing"}
    assert "001" in graded.notices[0]


def test_a_cleared_cell_takes_back_a_reply_and_a_dash_scores_0(exam):
    exam.grade(exam.sheet(row("001", 5, 4, 3)))
    exam.grade(exam.sheet(row("001", 5, 4, ""), row("002", "-", "", "")))
    assert exam.scores() == {"001": "2", "002": "0", "003": "missing"}


@pytest.mark.parametrize("together", [True, False])
def test_markers_can_share_out_the_parts(exam, together):
    sheets = [exam.sheet(row("001", 5, "", "")), exam.sheet(row("001", "", 4, 3), name="b.csv")]
    for paths in [sheets] if together else [sheets[:1], sheets[1:], sheets[:1]]:
        exam.grade(*paths)
    assert exam.scores()["001"] == "3"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("student,1a,1b,1c\n001,5,4,3\n001,5,4,2", "differ at 1c"),
        ("student,1a,1b,1c\n001,5,4,3,5", "more cells"),
        ("student,1a,1b,1c,2a\n001,5,4,3,1", "no part 2a"),
        ("student,1a,1b\n001,5,4", "no row or column"),
    ],
)
def test_a_doubtful_row_holds_the_score_until_it_is_mended(exam, text, reason):
    (path := exam.home / "replies.csv").write_text(text)
    assert reason in exam.grade(path).concerns[0].text
    assert exam.scores()["001"] == "pending"
    exam.grade(exam.sheet(row("001", 5, 4, 3)))
    assert exam.scores()["001"] == "3"


def test_rows_that_belong_to_nobody_are_named(exam):
    rows = [row("999", 5, 4, 3, code=""), row("", 5), row("002", 5, code="AAAA-BBBB")]
    graded = exam.grade(exam.sheet(*rows, row("001", 5, 4, 3)))
    assert [concern.file[-5:] for concern in graded.concerns[:3]] == ["row 2", "row 3", "row 4"]
    assert exam.scores() == {"001": "3", "002": "missing", "003": "missing"}


def test_a_reply_that_shows_no_work_is_listed_but_holds_nothing(tmp_path):
    exam = Exam(tmp_path, fixed_step(), students=1)
    graded = exam.grade(exam.sheet(row("001", 1, 0, 1)))
    assert [concern.line.mark.label for concern in graded.concerns] == ["1b", "1c"]
    assert exam.scores() == {"001": "0"}
