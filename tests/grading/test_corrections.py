"""A teacher makes a mistake, corrects it, and grades again."""

import json
import shutil
from pathlib import Path

import pytest

import tdexam
from tests.grading.classes import Exam, fixed_step, row

FIRST = {"Student": "001", "Part": "1a"}
# They earn 3, 2 and 1.
FULL, SLIP, ONE = (5, 4, 3), (6, 5, 3.5), (5, 77, 88)


@pytest.fixture
def hall(tmp_path):
    return Exam(tmp_path, fixed_step(), versions=2)


@pytest.fixture
def frozen(exam):
    """The exam that release 0.1.0 graded, in which 0042 has an override and a comment on 6b."""
    shutil.rmtree(exam.folder)
    shutil.copytree(Path(__file__).parents[1] / "frozen/format-1/exam", exam.folder)
    return exam


def marked(exam):
    return {id: score for id, score in exam.scores().items() if score != "missing"}


def under(id, name="", **replies):
    return {"name": "in/work.xlsx", "replies": replies, "fields": {"Student ID": id, "Name": name}}


def move(exam, name):
    exam.folder = exam.folder.rename(exam.home / name)
    exam.grades = exam.folder / "grades"
    exam.gradebook = exam.grades / "gradebook.xlsx"


def store_as_format_1(exam):
    path = exam.grades / "replies.json"
    stored = json.loads(path.read_text(encoding="utf-8")) | {"format": 1}
    del stored["written"]
    stored["decisions"] = [each for each in stored["decisions"] if each["field"] != "paper"]
    for each in stored["decisions"]:
        del each["code"], each["copy"]
    for each in stored["scripts"]:
        del each["origin"]
    path.write_text(json.dumps(stored), encoding="utf-8")
    exam.gradebook.unlink()


def redraw(exam, student):
    tdexam.extend(exam.folder, redraw=student)
    record = json.loads(exam.record_path.read_text(encoding="utf-8"))
    exam.papers = {paper["student"]: paper for paper in record["papers"]}


def test_an_id_corrected_in_a_workbook_takes_the_marks_and_decisions_with_it(hall):
    hall.grade(hall.hand_in("A", **under("0014", **{"1c": 9})))
    hall.type_in("Replies", {"Part": "1c"}, Override=0.5, Comment="Nearly")
    graded = hall.grade(hall.hand_in("A", **under("0041", **{"1c": 9})))
    assert hall.scores() == {"0041": "2.5"}
    assert "0014" in graded.notices[0]
    assert [path.name for path in (hall.grades / "feedback").iterdir()] == ["0041.md"]
    assert "Nearly" in hall.feedback("0041")


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("replies", [{}, {"1c": 9}])
def test_the_student_whose_id_was_borrowed_keeps_their_own_marks(hall, together, replies):
    files = [hall.hand_in("A", fields={"Student ID": "1"})]
    files.append(hall.hand_in("A", **under("1", **replies)))
    for paths in [files] if together else [files[:1], files[1:]]:
        hall.grade(*paths)
    hall.grade(hall.hand_in("A", **under("2", **replies)))
    assert hall.scores() == {"1": "3", "2": "2" if replies else "3"}


@pytest.mark.parametrize("second", [under("2", "Sample 1", **{"1c": 9}), under("2", "Sample 2")])
def test_a_workbook_that_may_be_corrected_or_anothers_waits_for_the_teacher(hall, second):
    hall.grade(hall.hand_in("A", **under("1", "Sample 1")))
    hall.grade(hall.hand_in("A", **second))
    assert hall.scores()["1"] == "pending"
    hall.type_in("Files", {"Student": "1"}, Use="no")
    hall.grade()
    assert list(hall.scores()) == ["2"]


def test_late_papers_downloaded_under_one_name_all_count(exam):
    for student in ("001", "002"):
        graded = exam.grade(exam.hand_in(student, name="download.xlsx"))
    assert marked(exam) == {"001": "3", "002": "3"}
    assert [concern.student for concern in graded.concerns] == ["003"]


@pytest.mark.parametrize(
    ("after", "scores"),
    [
        ([row("003", *FULL), row("002", *SLIP)], {"002": "2", "003": "3"}),
        ([row("001"), row("002", *ONE), row("003", *FULL)], {"002": "1", "003": "3"}),
        ([row("003", 5, 4, 9), row("002", *SLIP)], {"002": "2", "003": "2"}),
        ([row("001", *SLIP), row("002", *FULL)], {"001": "2", "002": "3"}),
        ([row("002", *FULL), row("003", *SLIP)], {"002": "3", "003": "2"}),
        ([row("001"), row("002", *SLIP)], {"002": "2"}),
        ([row("002", *SLIP)], {"002": "2"}),
    ],
    ids=["id", "moved", "id and reply", "swapped", "shifted", "emptied", "deleted"],
)
def test_only_the_right_students_keep_marks_from_a_corrected_sheet(exam, after, scores):
    exam.grade(exam.sheet(row("001", *FULL), row("002", *SLIP)))
    for _ in range(2):
        exam.grade(exam.sheet(*after))
        assert marked(exam) == scores


def test_a_new_sheet_under_an_old_name_takes_nothing_away_and_says_so(exam):
    exam.grade(exam.sheet(row("001", *FULL)))
    for _ in range(2):
        graded = exam.grade(exam.sheet(row("002", *SLIP)))
        assert marked(exam) == {"001": "3", "002": "2"}
        assert "still count" in graded.concerns[0].text


def test_a_late_row_under_the_wrong_id_gives_back_what_it_replaced(exam):
    exam.grade(exam.sheet(row("001", *FULL)))
    exam.grade(exam.sheet(row("001", *SLIP), name="late.csv"))
    exam.grade(exam.sheet(row("002", *SLIP), name="late.csv"))
    assert marked(exam) == {"001": "3", "002": "2"}


def test_one_markers_correction_leaves_the_others_parts(exam):
    exam.grade(exam.sheet(row("001", 5, "", "")), exam.sheet(row("001", "", 4, 3), name="b.csv"))
    exam.grade(exam.sheet(row("001", "", 4, ""), name="b.csv"))
    assert marked(exam) == {"001": "2"}
    exam.grade(exam.sheet(row("002", "", 4, ""), name="b.csv"))
    assert marked(exam) == {"001": "1", "002": "1"}


def test_choosing_two_markers_sheets_over_a_workbook_keeps_both(exam):
    sheets = exam.sheet(row("001", 5, "", "")), exam.sheet(row("001", "", 4, 3), name="b.csv")
    exam.grade(*sheets, exam.hand_in("001", {"1c": 9}))
    exam.type_in("Files", {"File": "b.csv, row 2; replies.csv, row 2"}, Use="yes")
    exam.grade()
    assert marked(exam) == {"001": "3"}


def test_blanks_in_a_copy_of_a_sheet_are_pointed_out_and_can_be_cleared(exam):
    exam.grade(exam.sheet(row("001", *FULL)))
    graded = exam.grade(exam.sheet(row("001", 5, 4, ""), name="copy.csv"))
    assert "keeps the reply in replies.csv" in graded.concerns[0].text
    for last in (3, ""):
        exam.grade(exam.sheet(row("001", 5, 4, last), name="copy.csv"))
    assert marked(exam) == {"001": "2"}


@pytest.mark.parametrize("format_1", [False, True])
@pytest.mark.parametrize("sheet", ["{}/replies.csv", "replies.csv"])
@pytest.mark.parametrize(
    ("after", "scores"), [(row("001", 5, "", ""), {"001": "1"}), (row("002", *FULL), {"002": "3"})]
)
def test_a_sheet_is_corrected_after_the_exam_is_moved(exam, format_1, sheet, after, scores):
    exam.grade(exam.sheet(row("001", *FULL), name=sheet.format("exam")))
    if format_1:
        store_as_format_1(exam)
    (exam.home / "archive").mkdir()
    move(exam, "archive/quiz 1")
    exam.grade(exam.sheet(after, name=sheet.format("archive/quiz 1")))
    assert marked(exam) == scores


def test_a_folder_of_workbooks_that_was_renamed_is_still_corrected(exam):
    exam.grade(exam.hand_in("001").parent)
    exam.grade((exam.home / "returned").rename(exam.home / "papers"))
    exam.grade(exam.hand_in("001", {"1c": 9}, name="papers/001.xlsx"))
    assert marked(exam) == {"001": "2"}


@pytest.mark.parametrize("format_1", [False, True])
def test_two_markers_sheets_of_one_name_stay_apart(exam, format_1):
    exam.grade(exam.sheet(row("001", 5, "", "")))
    if format_1:
        store_as_format_1(exam)
    exam.grade(exam.sheet(row("001", "", 4, 3), name="exam/replies.csv"))
    assert marked(exam) == {"001": "3"}


class TestAnOpenGradebook:
    """The teacher's copy stays open, so each save puts it back over the one that `grade` wrote."""

    @pytest.fixture
    def save(self, exam):
        exam.grade(exam.sheet(row("001", 9, 4, 3), row("002", "six", 5, 3.5)))
        held = [exam.gradebook.read_bytes()]

        def save(sheet, where, **cells):
            exam.gradebook.write_bytes(held[-1])
            exam.type_in(sheet, where, **cells)
            held.append(exam.gradebook.read_bytes())
            return " ".join(exam.grade().notices)

        return save

    @pytest.mark.parametrize("sheet", ["Review", "Replies"])
    @pytest.mark.parametrize("cell", [{"Override": 0}, {"Read_as": "7"}])
    def test_a_cleared_cell_is_taken_back(self, exam, save, sheet, cell):
        where = {"Student": "002", "Part": "1a"}
        save(sheet, where, **cell)
        assert exam.scores()["002"] == "1"
        assert "took back" in save(sheet, where, **dict.fromkeys(cell))
        assert exam.scores()["002"] == "pending"

    def test_one_of_several_is_taken_back_as_another_is_typed(self, exam, save):
        save("Replies", FIRST, Override=1, Comment="Seen")
        save("Replies", FIRST, Override=None, Read_as="8")
        assert exam.scores()["001"] == "2"
        assert "Seen" in exam.feedback("001")

    def test_what_may_be_another_copy_undoes_nothing_and_says_so(self, exam, save):
        save("Replies", FIRST, Override=1)
        assert "Override for 001 1a" in save("Replies", FIRST, Override=None, Comment="Seen")
        assert exam.scores()["001"] == "3"

    @pytest.mark.parametrize("cell", [{"Override": None}, {"Comment": "Seen"}])
    def test_it_does_not_undo_what_was_typed_in_a_newer_copy(self, exam, save, cell):
        save("Replies", FIRST, Override=1)
        exam.type_in("Replies", FIRST, Override=0.5)
        exam.grade()
        assert "older copy" in save("Replies", FIRST, **cell)
        assert exam.scores()["001"] == "2.5"


@pytest.mark.parametrize("when", ["read", "unread", "typed in an older copy", "format 1"])
def test_decisions_stay_with_the_paper_that_they_were_made_on(exam, when):
    old = exam.hand_in("001", {"1a": 9, "1b": "?", "1c": 9})
    exam.grade(old)
    exam.type_in("Replies", FIRST, Override=1, Comment="Seen")
    exam.type_in("Replies", {"Part": "1b"}, Read_as="4")
    typed = exam.gradebook.read_bytes()
    if when == "typed in an older copy":
        exam.gradebook.unlink()
    elif when != "unread":
        exam.grade()
    if when == "format 1":
        store_as_format_1(exam)
    redraw(exam, "001")
    exam.grade(exam.hand_in("001", {"1a": 9, "1b": "?", "1c": 9}, name="resit.xlsx"), replace=True)
    if when == "typed in an older copy":
        exam.gradebook.write_bytes(typed)
        exam.grade()
    assert [each["Verdict"] for each in exam.table("Replies")[:2]] == ["wrong", "unreadable"]
    assert "Seen" not in exam.feedback("001")
    exam.grade(old, replace=True)
    assert exam.scores()["001"] == "2"
    assert "Seen" in exam.feedback("001")


def test_decisions_of_release_0_1_0_stay_with_their_paper(frozen):
    frozen.type_in("Replies", {"Student": "0042", "Part": "1a"}, Override=0)
    first = frozen.gradebook.read_bytes()
    redraw(frozen, "0042")
    frozen.grade(frozen.hand_in("0042", dict.fromkeys(frozen.key("0042"))), replace=True)
    frozen.gradebook.write_bytes(first)
    frozen.type_in("Replies", {"Student": "0042", "Part": "2a"}, Override=0)
    frozen.grade()
    resit = [each for each in frozen.table("Replies") if each["Student"] == "0042"]
    assert {(each["Override"], each["Comment"]) for each in resit} == {(None, None)}


def test_a_paper_that_release_0_1_0_graded_elsewhere_is_corrected(frozen):
    record = json.loads(frozen.record_path.read_text(encoding="utf-8"))
    frozen.papers = {paper["student"]: paper for paper in record["papers"]}
    frozen.grade(frozen.hand_in("0041", {"6a": None}).parent)
    # It had 20, and 6a is worth 2.
    assert frozen.scores()["0041"] == "18"


def add_note(path):
    path.write_bytes(path.read_bytes() + b"My note\n")
    return path.read_bytes()


def kept(exam):
    files = [path for path in (exam.grades / "earlier").rglob("*") if path.is_file()]
    return {path.name: path.read_bytes() for path in files}


def test_edited_feedback_stays_until_it_is_out_of_date_and_is_then_copied(exam):
    exam.grade(exam.hand_in("001"))
    page, scores = add_note(exam.grades / "feedback/001.md"), add_note(exam.grades / "grades.csv")
    assert "grades.1.csv" in exam.grade(exam.hand_in("002")).notices[0]
    assert "My note" in exam.feedback("001")
    for _ in range(2):
        exam.grade(exam.hand_in("001", {"1c": 9}), exam.hand_in("002", {"1c": 9}))
    assert "2 out of 3" in exam.feedback("001")
    assert kept(exam) == {"grades.1.csv": scores, "001.1.md": page}


def test_edited_feedback_is_copied_before_it_is_removed(exam):
    exam.grade(exam.hand_in("001"), exam.hand_in("002"))
    page = add_note(exam.grades / "feedback/001.md")
    exam.grade(*(exam.hand_in(id, {"1c": 9}, name=f"again {id}.xlsx") for id in ("001", "002")))
    assert not list((exam.grades / "feedback").iterdir())
    assert kept(exam) == {"001.1.md": page}


def test_edited_feedback_of_release_0_1_0_is_copied(frozen):
    page = add_note(frozen.grades / "feedback/0041.md")
    frozen.grade()
    assert kept(frozen)["0041.1.md"] == page
