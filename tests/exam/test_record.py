"""An issued exam is restored as it was issued, or not at all."""

import json
import shutil
from pathlib import Path

import pytest

import tdexam
from tdexam.core.work import Work
from tests.banks import ONE_STEP, write_bank
from tests.grading.classes import Exam, fixed_step, row


def test_a_key_that_differs_from_the_stored_one_stops_every_command(tmp_path):
    exam = Exam(tmp_path, fixed_step())
    sheet = exam.sheet(row("001", 5, 4, 3))
    exam.papers["001"]["questions"][0]["parts"][1]["answer"] = "4.5"
    exam.save_record()
    for command in (lambda: exam.grade(sheet), lambda: tdexam.export(exam.folder, format="md")):
        with pytest.raises(tdexam.TdexamError, match=r"1b \(step\) was issued as 4.5, but .* 4\."):
            command()


@pytest.fixture
def spare_target(monkeypatch):
    """Changes the engine, so that it uses the target's formula once more before each use."""

    def change():
        usual = Work.target

        def twice(work, line, ahead):
            usual(work, line, ahead)
            return usual(work, line, ahead)

        monkeypatch.setattr(Work, "target", twice)

    return change


def test_a_planted_mistake_does_not_depend_on_the_engines_order(tmp_path, spare_target):
    episode = "A -> B; reward R\nB -> A; reward 3"
    asked = {"episode": episode, "ask": "first_error\nfinal(B)", "traps": "no-discount"}
    exam = Exam(tmp_path, ONE_STEP | asked, students=8, format="md")
    steps = {paper["questions"][0]["planted"]["step"] for paper in exam.papers.values()}
    assert steps == {"target 0", "target 1"}
    spare_target()
    assert tdexam.export(exam.folder, format="md").files == []


def test_nor_does_one_of_format_1(tmp_path, spare_target):
    frozen = shutil.copytree(Path(__file__).parent.parent / "frozen/format-1/exam", tmp_path / "e")
    spare_target()
    assert [float(result.score) for result in tdexam.grade(frozen).results] == [20, 16.5, 16, 19]


@pytest.mark.parametrize("format", [1, 2])
def test_the_issued_precision_holds_through_an_amendment(tmp_path, format):
    problem = {"id": "x", "given": "k = 4.0655\nx = k / 2", "ask": "x", "decimals": "2"}
    exam = Exam(tmp_path, problem, students=1)
    if format == 1:
        exam.record["format"] = 1
        del exam.papers["001"]["questions"][0]["parts"][0]["decimals"]
        exam.save_record()
    tdexam.amend(exam.folder, bank=write_bank(tmp_path, problem | {"decimals": "3"}))
    assert exam.grade(exam.sheet(row("001", "2.03"))).results[0].score == 1
    assert json.loads(exam.record_path.read_text(encoding="utf-8"))["format"] == 2


SIX = ONE_STEP | {
    "given": "alpha = 0.5\ngamma = 0.5\nR from 701 to 706\nV(A) = 1\nV(B) = 2",
    "story": "It pays {R} ducats.",
}


def rewards_in(path):
    text = path.read_text(encoding="utf-8")
    return {reward for reward in range(701, 707) if f"pays {reward} ducats" in text}


@pytest.mark.parametrize("students", [3, 6])
def test_a_revision_set_never_shows_an_absent_students_question(tmp_path, students):
    exam = Exam(tmp_path, SIX, students=students)
    exam.grade(exam.sheet(row("001", 0, 9, 9)))
    made = tdexam.revise(exam.folder, format="html", count=4, out=tmp_path / "again")
    shown = rewards_in(next(made.folder.rglob("*.html")))
    issued = [int(paper["questions"][0]["given"]["R"]) for paper in exam.papers.values()]
    assert shown
    assert shown.isdisjoint(issued[1:])


def test_an_exams_page_offers_no_other_students_numbers(tmp_path):
    exam = Exam(tmp_path, SIX, students=4, format="html")
    issued = {id: int(paper["questions"][0]["given"]["R"]) for id, paper in exam.papers.items()}
    for id, own in issued.items():
        shown = rewards_in(next(exam.folder.rglob(f"{id}.html")))
        assert shown & set(issued.values()) == {own}
        assert len(shown) == 3
