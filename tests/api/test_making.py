import errno
import json
import re
from fractions import Fraction

import pytest

import tdexam
from tests.banks import KINDS, ONE_STEP, write_bank, write_sheet
from tests.files import contents, record


def problems(made, paper=0):
    return [question["problem"] for question in record(made.folder)["papers"][paper]["questions"]]


def test_with_no_options_one_paper_has_c1_to_c10_in_the_next_free_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = tdexam.make(), tdexam.make()
    assert [made.folder.as_posix() for made in (first, second)] == ["output/quiz", "output/quiz-2"]
    assert {name for name in contents(first.folder) if "/figures/" not in name} == {
        "handout/001.xlsx",
        "teacher/answers/001.xlsx",
        "teacher/cards/001.md",
        "teacher/exam.json",
        "teacher/key.xlsx",
    }
    cells = {each.id: each.cell for each in tdexam.list_problems()}
    assert [cells[name] for name in problems(first)] == [f"C{n}" for n in range(1, 11)]
    assert first.seed != second.seed
    assert record(first.folder)["seed"] == first.seed


def test_the_record_holds_every_given_and_each_exact_answer(tmp_path):
    row = ONE_STEP | {
        "given": "alpha = 1/3\ngamma = 1\nR one of 2; 2\nV(*) = R / 4",
        "traps": "none",
    }
    made = tdexam.make(bank=write_bank(tmp_path, row), format="md", out=tmp_path / "quiz")
    (question,) = record(made.folder)["papers"][0]["questions"]
    assert question["given"] == {
        "alpha": "1/3",
        "gamma": "1",
        "R": "2",
        "V(A)": "0.5",
        "V(B)": "0.5",
    }
    assert question["parts"][2] == {"label": "1c", "answer": "7/6", "marks": 1, "decimals": 3}
    assert str(tmp_path) not in json.dumps(record(made.folder))


def test_the_bytes_are_the_same_with_any_number_of_workers(tmp_path):
    options = {"bank": write_bank(tmp_path), "students": 12, "seed": "s", "shuffle": True}
    alone, shared = (tdexam.make(out=tmp_path / str(n), workers=n, **options) for n in (1, 3))
    assert contents(alone.folder) == contents(shared.folder)


def test_ids_stay_text_and_inside_the_folder(tmp_path):
    ids = ["0042", "42", "../x", "ab", "AB", "key"]
    roster = write_sheet(tmp_path / "class.csv", [{"id": each, "name": "=1+1"} for each in ids])
    made = tdexam.make(roster=roster, cells="C1", out=tmp_path / "a" / "quiz")
    assert [paper["student"] for paper in record(made.folder)["papers"]] == ids
    assert len({path.name.lower() for path in (made.folder / "handout").iterdir()}) == len(ids)
    assert [path.name for path in (tmp_path / "a").iterdir()] == ["quiz"]


def test_the_teacher_is_told_when_variants_run_out(tmp_path):
    given = "alpha one of 0.1; 0.2\ngamma = 0.5\nR one of 3; 4\nV(A) = 1\nV(B) = 6"
    bank = write_bank(tmp_path, ONE_STEP | {"given": given})
    made = tdexam.make(bank=bank, students=5, format="md", out=tmp_path / "quiz")
    assert re.match("one-step has only 4 variants", *made.notices)


def test_a_count_is_spread_evenly_and_a_shuffle_keeps_the_problems(tmp_path):
    cells = {each.id: each.cell for each in tdexam.list_problems()}
    options = {"cells": "C4,c1", "count": 8, "concepts": 2, "students": 6, "shuffle": True}
    made = tdexam.make(format="md", out=tmp_path / "quiz", **options)
    orders = [problems(made, paper) for paper in range(6)]
    assert (
        sorted(cells.get(name, "card") for name in orders[0])
        == ["C1"] * 4 + ["C4"] * 4 + ["card"] * 2
    )
    assert len({tuple(sorted(order)) for order in orders}) == 1 < len(set(map(tuple, orders)))


def test_a_paper_can_be_asked_for_by_topic_and_difficulty(tmp_path):
    options = {"topic": "control,planning", "difficulty": "easy,medium", "count": 4}
    made = tdexam.make(format="md", out=tmp_path / "quiz", **options)
    listed = {each.id: each for each in tdexam.list_problems()}
    assert (
        sorted(listed[name].topic for name in problems(made)) == ["control"] * 2 + ["planning"] * 2
    )
    assert all(listed[name].difficulty != "hard" for name in problems(made))


def test_an_own_bank_gives_one_problem_from_each_cell_and_all_the_rest(tmp_path):
    rows = [ONE_STEP | {"id": "a", "cell": "C1"}, ONE_STEP | {"id": "b", "cell": "C1"}, *KINDS[2:4]]
    made = tdexam.make(bank=write_bank(tmp_path, *rows), format="md", out=tmp_path / "quiz")
    assert problems(made) in (["a", "table", "words"], ["b", "table", "words"])
    target = record(made.folder)["papers"][0]["questions"][0]["parts"][1]["answer"]
    assert Fraction(target) > 0


def test_work_is_never_overwritten(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(tdexam.TdexamError, match="never overwritten"):
        tdexam.make(out=tmp_path)
    assert contents(tmp_path) == {"notes.txt": b"mine"}


@pytest.mark.parametrize(
    ("failure", "seen"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt),
        (OSError(errno.ENOSPC, "Disk full"), tdexam.TdexamError),
    ],
)
def test_a_run_that_stops_leaves_nothing(tmp_path, failure, seen):
    def stop(done, total):
        if done == 2:
            raise failure

    with pytest.raises(seen):
        tdexam.make(students=3, out=tmp_path / "new" / "quiz", progress=stop)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cells": "C11"}, 'no problem of the bank has the cell "C11"'),
        ({"problems": "rize"}, 'Did you mean "rise"'),
        ({"format": "xslx"}, 'Did you mean "xlsx"'),
        ({"students": 10**9}, "10,000"),
        ({"count": 10**9}, "1 to 200 questions"),
        ({"students": 2, "versions": 2}, "only one"),
        ({"roster": "absent.csv"}, "absent.csv: there is no such file"),
    ],
)
def test_a_bad_option_is_explained(tmp_path, options, message):
    with pytest.raises(tdexam.TdexamError, match=message):
        tdexam.make(out=tmp_path / "quiz", **options)
    assert list(tmp_path.iterdir()) == []
