import os

import openpyxl
import pytest

import tdexam
from tdexam.writers.gradebook import workbook, worksheets
from tests.banks import KINDS
from tests.grading.classes import Exam, row

FIRST = {"Student": "001", "Part": "1a"}


@pytest.fixture
def graded(exam):
    exam.grade(exam.sheet(row("001", 9, 4, 3), row("002", "six", 5, 3.5)))
    return exam


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_override_survives_regrading_and_reaches_every_output(graded):
    graded.type_in("Replies", FIRST, Override=0.5, Comment="Good method")
    for _ in range(2):
        graded.grade(graded.home / "replies.csv")
        assert graded.scores()["001"] == "2.5"
        assert "2.5 out of 3" in graded.feedback("001")
        assert "Good method" in graded.feedback("001")
        assert graded.table("Replies")[0]["Override"] == 0.5
        graded.gradebook.unlink()


def test_clearing_an_override_takes_it_back(graded):
    for value, score in ((1, "3"), (None, "2")):
        graded.type_in("Replies", FIRST, Override=value)
        graded.grade()
        assert graded.scores()["001"] == score


def test_a_reading_is_marked_with_follow_through(graded):
    graded.type_in("Review", {"Student": "002"}, Read_as="6")
    graded.grade()
    assert graded.scores()["002"] == "2"
    graded.grade(graded.sheet(row("002", 5, 4, 3)))
    assert graded.scores()["002"] == "3"


def test_an_override_of_0_settles_an_unreadable_reply(graded):
    graded.type_in("Review", {"Student": "002"}, Override=0)
    graded.grade()
    assert graded.scores()["002"] == "1"


def test_an_override_is_queried_when_its_reply_changes(graded):
    graded.type_in("Replies", FIRST, Override=0.5)
    concerns = graded.grade(graded.sheet(row("001", 5, 4, 3))).concerns
    assert any('was "9"' in concern.text for concern in concerns)
    assert graded.scores()["001"] == "2.5"


@pytest.mark.parametrize("ending", ["xlsx", "ods"])
def test_a_sorted_gradebook_saved_by_libreoffice_is_read(graded, office, ending):
    graded.type_in("Replies", FIRST, Override="0,5")
    book = openpyxl.load_workbook(graded.gradebook)
    sheet = book["Replies"]
    for cells, values in zip(list(sheet.rows)[3:], list(sheet.values)[:2:-1], strict=True):
        for cell, value in zip(cells, values, strict=True):
            cell.value = value
    book.save(graded.home / "gradebook.xlsx")
    graded.gradebook.unlink()
    office.convert([graded.home / "gradebook.xlsx"], ending, graded.grades)
    graded.grade()
    assert graded.scores()["001"] == "2.5"
    graded.type_in("Replies", FIRST, Override=1)
    for _ in range(2):
        graded.grade()
        assert graded.scores()["001"] == "3"


def test_an_old_copy_saved_over_the_gradebook_undoes_nothing(graded):
    old = graded.gradebook.read_bytes()
    graded.type_in("Replies", FIRST, Override=1)
    graded.grade()
    graded.gradebook.write_bytes(old)
    graded.type_in("Review", {"Student": "002"}, Override=1)
    graded.grade()
    assert graded.scores() == {"001": "3", "002": "2", "003": "missing"}


def test_a_gradebook_that_the_teacher_saved_is_kept(graded):
    graded.type_in("Scores", {"Student": "001"}, Name="A note of my own")
    saved = graded.gradebook.read_bytes()
    graded.grade()
    assert [path.read_bytes() for path in (graded.grades / "earlier").iterdir()] == [saved]


@pytest.mark.parametrize("value", [2, -1, "full", "=1/2", "50%"])
def test_a_bad_override_is_located_and_nothing_changes(graded, value):
    graded.type_in("Replies", FIRST, Override=value)
    before = snapshot(graded.folder)
    with pytest.raises(tdexam.TdexamError, match=r"gradebook.xlsx, Replies!K4 \(Override\)"):
        graded.grade()
    assert snapshot(graded.folder) == before


def test_two_sheets_that_disagree_are_refused(graded):
    graded.type_in("Review", {"Student": "002"}, Override=1)
    graded.type_in("Replies", {"Student": "002", "Part": "1a"}, Override=0)
    with pytest.raises(tdexam.TdexamError, match=r"Replies!K7.*Review!I4"):
        graded.grade()


@pytest.mark.parametrize("name", ["gradebook.xlsx", "replies.json"])
def test_a_damaged_file_of_grades_is_not_overwritten(graded, name):
    (graded.grades / name).write_bytes(b"PK\x03\x04")
    with pytest.raises(tdexam.TdexamError, match=f"{name}.*damaged"):
        graded.grade()
    assert (graded.grades / name).read_bytes() == b"PK\x03\x04"


def test_an_interrupted_run_leaves_earlier_grades_whole(graded, monkeypatch):
    late, before, replace = graded.hand_in("003"), snapshot(graded.folder), os.replace

    def interrupted(source, target):
        if source.name == "gradebook.xlsx":
            raise KeyboardInterrupt
        replace(source, target)

    monkeypatch.setattr(os, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        graded.grade(late)
    assert snapshot(graded.folder) == before


def test_an_override_saved_during_a_run_is_not_overwritten(graded):
    with pytest.raises(tdexam.TdexamError, match="saved during this run"):
        graded.grade(progress=lambda *_: graded.type_in("Replies", FIRST, Override=1))
    graded.grade()
    assert graded.scores()["001"] == "3"


def test_a_very_large_class_runs_on_into_more_workbooks(graded, monkeypatch):
    monkeypatch.setattr(worksheets, "_ROWS", 2)
    monkeypatch.setattr(workbook, "_LONG_SHEETS", 3)
    graded.grade()
    graded.gradebook = graded.grades / "gradebook-2.xlsx"
    graded.type_in("Replies 3", {"Part": "1c"}, Override=1, Comment="Seen")
    graded.grade()
    assert "Seen" in graded.feedback("002")


def test_rulings_follow_the_problem_through_a_shuffle(tmp_path):
    exam = Exam(tmp_path, *KINDS[:2], students=4, shuffle=True)
    assert len({paper["questions"][0]["problem"] for paper in exam.papers.values()}) == 2
    rows = [{"student": id} | dict.fromkeys(exam.key(id), "-") for id in exam.papers]
    exam.grade(exam.sheet(*rows[:3]))
    exam.record["rulings"] = [
        {"problem": "order", "occurrence": 1, "part": 2, "ruling": "void"},
        {"problem": "one-step", "occurrence": 1, "part": 0, "ruling": "credit"},
    ]
    exam.save_record()
    exam.grade()
    assert [(row["score"], row["out_of"]) for row in exam.rows()] == [("1", "5")] * 3 + [("", "5")]


def test_choosing_a_file_does_not_set_aside_one_that_arrives_with_the_choice(exam):
    exam.grade(exam.hand_in("001"), exam.hand_in("001", {"1c": 1}, name="second.xlsx"))
    exam.type_in("Files", {"File": "second.xlsx"}, Use="yes")
    graded = exam.grade(exam.hand_in("001", {"1c": 2}, name="third.xlsx"))
    assert graded.concerns[0].file == "second.xlsx; third.xlsx"


def test_overrides_are_recovered_from_the_gradebook_if_the_store_is_lost(graded):
    graded.type_in("Replies", FIRST, Override=0.5)
    graded.grade()
    (graded.grades / "replies.json").unlink()
    graded.grade(graded.home / "replies.csv")
    assert graded.scores()["001"] == "2.5"
