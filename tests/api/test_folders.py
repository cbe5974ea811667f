"""Two commands at once, and files that another program holds."""

import errno
import os
import subprocess
import sys

import pytest

import tdexam
from tests.banks import write_sheet
from tests.files import contents, record
from tests.grading.classes import Exam, fixed_step

BUSY = "another tdexam command"
COMMANDS = {
    "amend": lambda exam, **more: tdexam.amend(exam.folder, bank=exam.bank, void="1a", **more),
    "extend": lambda exam, **more: tdexam.extend(exam.folder, students=4, **more),
    "export": lambda exam, **more: tdexam.export(exam.folder, format="md", **more),
    "grade": lambda exam, **more: exam.grade(exam.hand_in("001"), **more),
}


@pytest.fixture
def exam(tmp_path):
    return Exam(tmp_path, fixed_step())


@pytest.mark.parametrize("first", COMMANDS)
def test_a_second_command_on_an_exam_is_told_and_leaves_nothing(exam, first):
    refusals = []

    def meanwhile(*_):
        for second in COMMANDS.values():
            with pytest.raises(tdexam.TdexamError, match=BUSY) as raised:
                second(exam)
            refusals.append(raised)

    COMMANDS[first](exam, progress=meanwhile)
    assert refusals
    assert not list(exam.folder.rglob(".*"))


def test_a_killed_run_leaves_the_exam_free(exam):
    wait = "lambda *_: (print(flush=True), input())"
    script = f"import sys, tdexam; tdexam.extend(sys.argv[1], students=4, progress={wait})"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, exam.folder], **pipes) as run:
        run.stdout.readline()
        with pytest.raises(tdexam.TdexamError, match=BUSY):
            tdexam.amend(exam.folder, void="1a")
        run.kill()
    tdexam.amend(exam.folder, void="1a")
    assert len(record(exam.folder)["rulings"]) == 1
    assert not list(exam.folder.rglob(".*"))


def test_a_second_batch_in_one_folder_is_told(tmp_path):
    plan = write_sheet(tmp_path / "plan.csv", [{"name": "one", "cells": "C1", "format": "md"}])

    def meanwhile(*_):
        with pytest.raises(tdexam.TdexamError, match=BUSY):
            tdexam.batch(plan, out=tmp_path / "course")

    assert tdexam.batch(plan, out=tmp_path / "course", progress=meanwhile).sets[0].status == "made"


def test_of_two_exams_made_into_one_folder_the_first_to_end_stays_whole(tmp_path):
    options = {"cells": "C1", "students": 2, "format": "md", "out": tmp_path / "quiz"}

    def meanwhile(done, _):
        if done == 1:
            tdexam.make(title="First", **options)

    with pytest.raises(tdexam.TdexamError, match="already holds files"):
        tdexam.make(title="Second", progress=meanwhile, **options)
    assert record(tmp_path / "quiz")["title"] == "First"
    assert len([name for name in contents(tmp_path) if not name.endswith(".svg")]) == 3


@pytest.mark.parametrize("name", ["gradebook.xlsx", "grades.csv", "key.xlsx"])
def test_a_file_that_windows_holds_open_is_named_and_nothing_changes(exam, monkeypatch, name):
    exam.grade(exam.hand_in("001"))
    exam.type_in("Replies", {"Part": "1a"}, Override=0)
    before, replace = sorted(exam.folder.rglob("*")), os.replace
    files = contents(exam.folder)

    def as_on_windows(source, target):
        if target.name == name and target.exists():
            raise PermissionError(errno.EACCES, "Access is denied", str(source), None, str(target))
        replace(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    with pytest.raises(tdexam.TdexamError, match=f"{name} may be open in Excel. Save and close it"):
        COMMANDS["extend" if name == "key.xlsx" else "grade"](exam)
    assert (sorted(exam.folder.rglob("*")), contents(exam.folder)) == (before, files)
