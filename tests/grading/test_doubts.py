"""No final zero where the student may well have been right."""

from datetime import date

import openpyxl
import pytest

from tests.grading.classes import Exam, boxes, fixed_step, row

EMPTY = dict.fromkeys(["1a", "1b", "1c"])
MARCH_8, JULY_12 = ((date(2027, *day) - date(1899, 12, 30)).days for day in ((3, 8), (7, 12)))
KEYS = ["2/3", "3/7", "1.234", "1234", "-2.5", "53", "3/8", "12.7"]


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    rows = [
        {"id": f"k{n}", "given": f"x = {key}", "ask": "2 * x / 2"} for n, key in enumerate(KEYS)
    ]
    return Exam(tmp_path_factory.mktemp("keys"), *rows, students=1)


def marks(exam, file):
    return {line.mark.label: line.mark.earned for line in exam.grade(file).results[0].lines}


def changed(file, change):
    book = openpyxl.load_workbook(file)
    change(book)
    book.save(file)
    return file


@pytest.mark.parametrize(
    ("key", "reply", "earned"),
    [
        *(("2/3", reply, 1) for reply in ("0.666...", "0.66…")),
        *(("2/3", reply, None) for reply in ("0.6...", "0.(6)", "0.6\u0305", "0.6 recurring")),
        *(("2/3", reply, 0) for reply in ("0.666", "0.555...", "-0.666...")),
        ("3/7", "0.428...", None),
        ("3/7", "0.427...", 0),
        ("1.234", 1234, None),
        ("1234", "1.234", None),
        ("-2.5", "(2.5)", None),
        ("-2.5", 2.5, 0),
        ("53", "53%", None),
        ("53", 0.53, None),
        ("3/8", MARCH_8, None),
        ("3/8", MARCH_8 + 1, 0),
        ("12.7", JULY_12, None),
    ],
)
def test_another_reading_earns_the_mark_or_waits(keys, key, reply, earned):
    label = f"{KEYS.index(key) + 1}a"
    assert marks(keys, keys.hand_in("001", {label: reply}))[label] == earned


def test_a_reading_that_would_follow_through_waits(exam):
    # From a target of 4.217 the error is 3.217, and from a target of -7 it is -8.
    assert marks(exam, exam.hand_in("001", {"1a": 4.217, "1b": 3217}))["1b"] is None
    assert marks(exam, exam.hand_in("001", {"1a": "(7)", "1b": -8}))["1a"] is None


def test_the_teachers_reading_ends_a_doubt(exam):
    exam.grade(exam.hand_in("001", {"1a": 5000}))
    exam.type_in("Review", {"Part": "1a"}, Read_as=5000)
    exam.grade()
    assert exam.scores()["001"] == "2"


def test_a_number_that_autocomplete_may_have_copied_waits(tmp_path):
    exam = Exam(tmp_path, fixed_step(reward="9.7"))
    book = openpyxl.Workbook()
    for cells in (["student", "1a"], ["001", "12,75"], ["002", "12,75"], ["003", "12,76"]):
        book.active.append(cells)
    book.save(tmp_path / "replies.xlsx")
    results = exam.grade(tmp_path / "replies.xlsx").results
    assert [result.lines[0].mark.earned for result in results] == [None, None, 0]


def test_a_paper_with_its_answers_in_one_column_is_read_with_that_doubt(tmp_path):
    exam = Exam(tmp_path, fixed_step(reward="9.75", old="0.05"))
    book = openpyxl.Workbook()
    book.active.append(["Paper code", exam.papers["001"]["code"]])
    book.active.append([None, None, "Answer", "Marks"])
    for label, reply in (("1a", "12.75"), ("1b", "12.75"), ("1c", "6.4")):
        book.active.append([label, "Prompt", reply, 1])
    book.save(tmp_path / "paper.xlsx")
    assert marks(exam, tmp_path / "paper.xlsx") == {"1a": 1, "1b": None, "1c": 1}


def test_an_untouched_workbook_is_held_until_it_is_accepted(exam):
    exam.grade(exam.folder / "handout/001.xlsx", exam.sheet(row("002", "-", "-", "-")))
    assert exam.scores() == {"001": "pending", "002": "0", "003": "missing"}
    assert "empty" in exam.table("Review")[0]["What needs your eye"]
    exam.type_in("Files", {"Student": "001"}, Use="yes")
    exam.grade()
    assert exam.scores()["001"] == "0"


@pytest.mark.parametrize("where", ["past the marks", "on the marks", "on the hint", "below"])
def test_a_reply_beside_its_cell_is_listed(exam, where):
    def stray(book):
        at, marks = boxes(book.active)["1c"].row, book.active.max_column
        places = {"past the marks": (at, marks + 1), "on the marks": (at, marks)}
        places |= {"on the hint": (at, 7), "below": (at + 1, marks - 1)}
        book.active.cell(*places[where]).value = 3

    exam.grade(changed(exam.hand_in("001", {"1c": None}), stray))
    listed = exam.table("Review")[0]
    assert (listed["Part"], listed["Reply"], exam.scores()["001"]) == ("1c", "3", "pending")
    exam.type_in("Review", {"Part": "1c"}, Read_as=3)
    exam.grade()
    assert exam.scores()["001"] == "3"


@pytest.mark.parametrize(
    ("replies", "working", "score"),
    [
        (EMPTY, [[5], [4], [3]], "pending"),
        (EMPTY, [["I ran out of time"]], "pending"),
        ({"1c": None}, [["new value", 3]], "pending"),
        ({"1c": None}, [["1c)", 3.5]], "pending"),
        ({"1c": None}, [[5, 4, 17]], "2"),
        ({"1c": 9}, [["1c", 3]], "2"),
        ({}, [["student", "1a", "1b"], ["002", 5, 4]], "3"),
    ],
)
def test_the_working_sheet_is_never_marked_but_can_raise_a_doubt(exam, replies, working, score):
    def work(book):
        for cells in working:
            book["Working"].append(cells)

    exam.grade(changed(exam.hand_in("001", replies), work))
    assert exam.scores() == {"001": score, "002": "missing", "003": "missing"}


def test_a_copy_of_the_paper_on_the_working_sheet_is_not_a_second_paper(exam):
    def copy(book):
        del book["Working"]
        working = book.copy_worksheet(book.active)
        working.title, boxes(working)["1a"].value = "Working", 99

    exam.grade(changed(exam.hand_in("001"), copy))
    assert exam.scores()["001"] == "3"


def test_replies_on_a_copy_of_the_sheet_are_marked(exam):
    def copy(book):
        book.copy_worksheet(book.active)
        for box in boxes(book.active).values():
            box.value = None

    exam.grade(changed(exam.hand_in("001"), copy))
    assert exam.scores()["001"] == "3"
