"""export, extend and amend work from exam.json alone, and lose nothing."""

import json
import os
from fractions import Fraction

import pytest

import tdexam
from tests.banks import KINDS, ONE_STEP, write_bank, write_sheet
from tests.files import contents, record

CHOICE = {"id": "pick", "story": "Which?", "options": "red\ngreen\nblue", "given": "", "ask": ""}


def roster(folder, *ids):
    return write_sheet(folder / "class.csv", [{"id": each} for each in ids])


def made(folder, *rows, **options):
    bank = write_bank(folder, *rows)
    exam = tdexam.make(
        bank=bank, roster=roster(folder, "a", "b", "c"), out=folder / "quiz", **options
    )
    bank.unlink()
    return exam.folder


def test_an_export_is_what_make_would_have_written(tmp_path):
    exam = made(tmp_path, *KINDS, seed="s", format="md")
    tdexam.export(exam / "teacher" / "exam.json", format="xlsx")
    (tmp_path / "both").mkdir()
    both = contents(made(tmp_path / "both", *KINDS, seed="s", format="md,xlsx"))
    assert {name: data for name, data in contents(exam).items() if "earlier" not in name} == both
    assert tdexam.export(exam, format="xlsx").files == []


def test_late_students_get_unused_variants_and_no_other_file_changes(tmp_path):
    given = "alpha = 0.5\ngamma = 0.5\nR from 3 to 7\nV(A) = 1\nV(B) = 6"
    exam = made(tmp_path, ONE_STEP | {"given": given, "traps": "none"})
    (exam / "teacher" / "cards" / "a.md").write_text("my review notes")
    before = contents(exam)
    assert tdexam.extend(exam, roster=roster(tmp_path, "a", "A", "b", "d")).added == ["A", "d"]
    papers, after = record(exam)["papers"], contents(exam)
    assert sorted(paper["questions"][0]["given"]["R"] for paper in papers) == list("34567")
    assert len({paper["file"].lower() for paper in papers}) == 5
    assert {name for name in before if after[name] != before[name]} == {
        "teacher/exam.json",
        "teacher/key.xlsx",
    }


def test_a_redraw_changes_one_paper_and_keeps_the_one_it_replaces(tmp_path):
    exam = made(tmp_path, ONE_STEP)
    issued, before = record(exam)["papers"], contents(exam)
    tdexam.extend(exam, redraw="b")
    now = record(exam)
    assert (now["papers"][0], now["papers"][2], now["replaced"]) == (
        issued[0],
        issued[2],
        [issued[1]],
    )
    assert now["papers"][1]["questions"] != issued[1]["questions"]
    assert now["papers"][1]["code"] != issued[1]["code"]
    assert contents(exam)["teacher/earlier/1/handout/b.xlsx"] == before["handout/b.xlsx"]


def test_amending_keeps_the_numbers_the_handouts_and_the_issued_record(tmp_path):
    exam = made(tmp_path, ONE_STEP | {"story": "A to B costs {R}.", "require": "R <> 0"}, CHOICE)
    issued, before = record(exam), contents(exam)
    fixed = ONE_STEP | {"episode": "A -> B; reward -R", "story": "A to B costs {R}."}
    fixed["given"] = fixed["given"].replace("from -5 to 5", "from 100 to 200")
    amended = tdexam.amend(exam, bank=write_bank(tmp_path, fixed))
    assert len(amended.changed) == 9
    for old, new in zip(issued["papers"], record(exam)["papers"], strict=True):
        given = {key: Fraction(x) for key, x in new["questions"][0]["given"].items()}
        assert (new["code"], new["questions"][0]["given"]) == (
            old["code"],
            old["questions"][0]["given"],
        )
        assert (
            Fraction(new["questions"][0]["parts"][0]["answer"])
            == given["gamma"] * given["V(B)"] - given["R"]
        )
        assert new["questions"][1] == old["questions"][1]
    after = contents(exam)
    assert json.loads(after["teacher/earlier/1/teacher/exam.json"]) == issued
    assert after["handout/a.xlsx"] == before["handout/a.xlsx"]
    assert after["teacher/answers/a.xlsx"] != before["teacher/answers/a.xlsx"]


def test_moving_another_option_to_the_top_moves_the_key_and_not_the_options(tmp_path):
    exam = made(tmp_path, CHOICE)
    issued = [paper["questions"][0]["parts"][0] for paper in record(exam)["papers"]]
    amended = tdexam.amend(
        exam, bank=write_bank(tmp_path, CHOICE | {"options": "blue\nred\ngrene"})
    )
    assert [key.corrected for key in amended.changed] == [
        "ABC"[p["options"].index("2")] for p in issued
    ]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"ask": "final(A)"}, "number and kind cannot change"),
        ({"given": ONE_STEP["given"].replace("from -5 to 5", "= 1")}, "R was drawn"),
        (
            {"given": ONE_STEP["given"] + "\nnew from 1 to 2", "require": "new > 0"},
            "no value for it",
        ),
        ({"id": "other"}, "none of this exam's problems"),
    ],
)
def test_a_repair_that_cannot_keep_the_papers_changes_nothing(tmp_path, cells, message):
    exam = made(tmp_path, ONE_STEP)
    before = contents(exam)
    with pytest.raises(tdexam.TdexamError, match=message):
        tdexam.amend(exam, bank=write_bank(tmp_path, ONE_STEP | cells))
    assert contents(exam) == before


def test_parts_are_voided_credited_and_restored(tmp_path):
    exam = made(tmp_path, ONE_STEP, CHOICE)

    def rulings(**options):
        return {
            (r["problem"], r["part"], r["ruling"]) for r in tdexam.amend(exam, **options).rulings
        }

    assert rulings(void="1B", credit="pick:") == {("one-step", 1, "void"), ("pick", 0, "credit")}
    assert rulings(restore="2") == {("one-step", 1, "void")}
    with pytest.raises(tdexam.TdexamError, match="no part 1d"):
        rulings(void="1d")


def test_a_shuffled_exams_part_is_named_by_its_problem(tmp_path):
    exam = made(tmp_path, ONE_STEP, CHOICE, shuffle=True)
    with pytest.raises(tdexam.TdexamError, match="one-step:b"):
        tdexam.amend(exam, void="1b")


def test_an_interrupted_update_is_undone(tmp_path, monkeypatch):
    exam = made(tmp_path, ONE_STEP)
    before, replace = contents(exam), os.replace

    def interrupt(source, target):
        if "partial" in source.parent.parent.name and target.name == "exam.json":
            raise KeyboardInterrupt
        replace(source, target)

    monkeypatch.setattr(os, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        tdexam.extend(exam, redraw="a")
    assert contents(exam) == before


@pytest.mark.parametrize(
    ("text", "message"), [("{", "damaged"), ('{"format": 99}', "newer tdexam")]
)
def test_a_record_that_cannot_be_read_is_named(tmp_path, text, message):
    (tmp_path / "teacher").mkdir()
    (tmp_path / "teacher" / "exam.json").write_text(text)
    with pytest.raises(tdexam.TdexamError, match=message):
        tdexam.export(tmp_path, format="md")


def test_a_reply_sheet_row_waits_when_it_could_be_for_either_of_a_students_papers(tmp_path):
    exam = made(tmp_path, ONE_STEP)
    issued = record(exam)["papers"][0]
    replies = {"student": "a"} | {p["label"]: p["answer"] for p in issued["questions"][0]["parts"]}
    tdexam.extend(exam, redraw="a")
    unsure = tdexam.grade(exam, write_sheet(tmp_path / "replies.csv", [replies]))
    assert unsure.results[0].status == "pending"
    sure = tdexam.grade(
        exam, write_sheet(tmp_path / "replies.csv", [replies | {"code": issued["code"]}])
    )
    assert (sure.results[0].status, sure.results[0].score) == ("marked", 3)


@pytest.mark.parametrize(
    ("issued", "saved"), [("0041", "41"), ("41", "0041"), ("AB12", "ab12"), ("00x", "X")]
)
def test_an_id_that_a_spreadsheet_changed_is_no_new_student(tmp_path, issued, saved):
    options = {"cells": "C1", "format": "md", "out": tmp_path / "quiz"}
    exam = tdexam.make(roster=roster(tmp_path, issued), **options).folder
    extended = tdexam.extend(exam, roster=roster(tmp_path, saved, "late"))
    assert [paper["student"] for paper in record(exam)["papers"]] == [issued, "late"]
    assert f'"{saved}" is taken for "{issued}"' in extended.notices[0]
    sheet = write_sheet(tmp_path / "replies.csv", [{"student": saved, "1a": "-"}])
    graded = tdexam.grade(exam, sheet, roster=tmp_path / "class.csv")
    assert [result.student for result in graded.results] == [issued, "late"]


@pytest.mark.parametrize(
    ("issued", "saved"),
    [
        ({"0041": "", "041": ""}, {"41": ""}),
        ({"0041": ""}, {"41": "", "041": ""}),
        ({"0041": "Sample One"}, {"41": "Sample Two"}),
    ],
)
def test_an_id_that_may_or_may_not_have_a_paper_is_refused(tmp_path, issued, saved):
    def listing(names):
        return write_sheet(tmp_path / "class.csv", [{"id": i, "name": names[i]} for i in names])

    exam = tdexam.make(roster=listing(issued), cells="C1", format="md", out=tmp_path / "q").folder
    with pytest.raises(tdexam.TdexamError, match=r'"41" may be "0041".*list both'):
        tdexam.extend(exam, roster=listing(saved))
    assert tdexam.extend(exam, roster=listing(issued | saved)).added == list(saved)
