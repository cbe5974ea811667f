"""What release 0.1.0 stored still opens. `format-1/` is its own output: never write it again.

The exam is shuffled, has reworded phrases, two find-the-error questions and a loosely written
row. Student 0042 has an override and follow-through, and 0044 was redrawn.
"""

import csv
import shutil
from pathlib import Path

import pytest

import tdexam

SCORES = {"0041": 20, "0042": 16.5, "0043": 16, "0044": 19}


@pytest.fixture
def frozen(tmp_path):
    return shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "frozen")


def scores(graded):
    return {result.student: result.score for result in graded.results}


def test_the_stated_scores_are_the_frozen_ones(frozen):
    with (frozen / "exam/grades/grades.csv").open(encoding="utf-8") as file:
        assert {row["student"]: float(row["score"]) for row in csv.DictReader(file)} == SCORES


def test_the_stored_replies_and_decisions_give_the_same_scores(frozen):
    assert scores(tdexam.grade(frozen / "exam")) == SCORES
    assert "Give one number." in (frozen / "exam/grades/feedback/0042.md").read_text("utf-8")


def test_the_returned_papers_give_the_same_scores_again(frozen):
    assert scores(tdexam.grade(frozen / "exam", frozen / "returned")) == SCORES


def test_the_gradebook_alone_brings_back_the_override(frozen):
    (frozen / "exam/grades/replies.json").unlink()
    assert scores(tdexam.grade(frozen / "exam", frozen / "returned")) == SCORES


def test_the_exam_is_exported_extended_and_amended(frozen):
    exam = frozen / "exam"
    tdexam.export(exam, format="md,moodle")
    assert "Utilisez TD(0)." in (exam / "teacher/cards/0041.md").read_text("utf-8")
    tdexam.extend(exam, redraw="0043")
    tdexam.amend(exam, credit="loose:")
    assert scores(tdexam.grade(exam)) == SCORES | {"0043": 20}


def test_the_phrase_overrides_still_apply(frozen):
    row = 'id,method,given,episode,ask\nx,TD(0),"alpha = 1\ngamma = 1\nV(A) = 1",'
    (frozen / "x.csv").write_text(row + "A -> end; reward 2,target(1)\n", encoding="utf-8")
    assert "La cible" in tdexam.show("x", bank=frozen / "x.csv", templates=frozen / "words")


def test_the_plan_makes_only_what_is_missing_with_its_stored_seed(frozen):
    shutil.rmtree(frozen / "course/drill")
    batched = tdexam.batch(frozen / "plan.csv", out=frozen / "course")
    assert [each.status for each in batched.sets] == ["skipped", "made"]
    assert "c68c22e06eba220073b90156" in (frozen / "course/batch.json").read_text("utf-8")
