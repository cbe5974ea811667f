import json
import subprocess
import sys
import time

import pytest

import tdexam
from tests.banks import ONE_STEP, write_bank, write_sheet
from tests.files import contents

ROWS = [
    {"name": "week 1", "bank": "bank.csv", "roster": "class.csv", "seed": "0042", "title": "One"},
    {"name": "drill", "kind": "Practice", "cells": "C1; C4", "format": "md", "seed": "s"},
    {"name": "week 2", "problems": "rise", "students": "2", "shuffle": "yes", "format": "md"},
]


def plan(folder, rows=ROWS):
    folder.mkdir(exist_ok=True)
    write_bank(folder, ONE_STEP)
    write_sheet(folder / "class.csv", [{"id": "a"}, {"id": "b"}])
    return write_sheet(folder / "plan.csv", rows)


def statuses(batched):
    return [each.status for each in batched.sets]


def test_a_row_means_what_the_same_options_mean(tmp_path):
    out = tdexam.batch(plan(tmp_path / "in"), out=tmp_path / "course").folder
    files = {"bank": tmp_path / "in" / "bank.csv", "roster": tmp_path / "in" / "class.csv"}
    exam = tdexam.make(seed="0042", title="One", out=tmp_path / "exam", **files)
    drill = tdexam.practice(cells="C1,C4", format="md", seed="s", out=tmp_path / "drill")
    assert contents(out / "week 1") == contents(exam.folder)
    assert contents(out / "drill") == contents(drill.folder)
    assert all(row["name"] in (out / "index.md").read_text(encoding="utf-8") for row in ROWS)


def test_a_second_run_makes_only_what_is_missing_and_reports_changes(tmp_path):
    out = tmp_path / "course"
    assert statuses(tdexam.batch(plan(tmp_path), out=out)) == ["made"] * 3
    before = contents(out)
    (out / "week 2").rename(tmp_path / "moved")
    again = tdexam.batch(plan(tmp_path, [ROWS[0] | {"title": "Uno"}, *ROWS[1:]]), out=out)
    assert statuses(again) == ["changed", "skipped", "made"]
    assert "title" in again.sets[0].notices[0]
    assert contents(out) == before
    plan(tmp_path)
    write_sheet(tmp_path / "class.csv", [{"id": "a"}])
    assert "roster" in tdexam.batch(tmp_path / "plan.csv", out=out).sets[0].notices[0]


def test_the_whole_plan_is_checked_before_anything_is_written(tmp_path):
    rows = [
        *ROWS,
        {"name": "../x"},
        {"name": "DRILL"},
        {"name": "y", "count": "two"},
        {"name": "z", "cells": "C11"},
    ]
    with pytest.raises(tdexam.TdexamError) as raised:
        tdexam.batch(plan(tmp_path, rows), out=tmp_path / "course")
    places = [line.split(":")[0] for line in str(raised.value).split("\n")]
    assert places == [
        "plan.csv, A5 (name)",
        "plan.csv, A6 (name)",
        "plan.csv, L7 (count)",
        "plan.csv, row 8",
    ]
    assert not (tmp_path / "course").exists()


def test_a_killed_run_finishes_with_the_same_files(tmp_path):
    rows = [
        {"name": f"week{n}", "students": "15", "cells": "C1,C2", "seed": f"s{n}"} for n in range(6)
    ]
    path, out = plan(tmp_path, rows), tmp_path / "killed"
    command = [sys.executable, "-m", "tdexam", "batch", path, "--out", out]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        while (
            run.poll() is None and not list(out.glob(".*week2*")) and not (out / "week2").exists()
        ):
            time.sleep(0.002)
        run.kill()
    assert statuses(tdexam.batch(path, out=out))[:2] == ["skipped", "skipped"]
    assert contents(out) == contents(tdexam.batch(path, out=tmp_path / "whole").folder)


def test_a_teachers_own_bank_can_change_but_a_bundled_one_cannot(tmp_path):
    path, out = plan(tmp_path), tmp_path / "course"
    ledger = tdexam.batch(path, out=out).folder / "batch.json"
    saved = json.loads(ledger.read_text(encoding="utf-8"))
    for name in ("drill", "week 2"):
        saved["sets"][name]["bank"] = "as an older tdexam worded it"
    ledger.write_text(json.dumps(saved), encoding="utf-8")
    write_bank(tmp_path, ONE_STEP | {"title": "Reworded"})
    assert statuses(tdexam.batch(path, out=out)) == ["changed", "skipped", "skipped"]


def test_notes_in_the_index_are_kept_once(tmp_path):
    out = tmp_path / "course"
    index = tdexam.batch(plan(tmp_path, ROWS[1:2]), out=out).index_file
    noted = index.read_bytes() + b"Set the drill on Monday.\n"
    index.write_bytes(noted)
    assert "index.1.md" in tdexam.batch(plan(tmp_path), out=out).notices[0]
    assert not tdexam.batch(plan(tmp_path), out=out).notices
    assert [path.read_bytes() for path in out.glob("index.*.md")] == [noted]
