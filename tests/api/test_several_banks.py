"""Every bank that is named is used."""

import json

import pytest
from click.testing import CliRunner

import tdexam
from tdexam.cli import main
from tests.banks import ONE_STEP, write_sheet


@pytest.fixture
def mine(tmp_path):
    return write_sheet(tmp_path / "mine.csv", [ONE_STEP])


def problems(exam):
    return json.loads((exam / "teacher" / "exam.json").read_text(encoding="utf-8"))["problems"]


def ids(bank):
    return [each.id for each in tdexam.list_problems(bank=bank)]


def test_make_sets_the_problems_of_both(tmp_path, mine):
    out = tmp_path / "quiz"
    words = ["make", "--bank", mine, "--bank", "linear", "--format", "md", "--out", out]
    assert CliRunner().invoke(main, list(map(str, words))).exit_code == 0
    assert problems(out) == ["one-step", *ids("linear")]


@pytest.mark.parametrize("command", [["list"], ["check", "--draws", "1"], ["show", "one-step"]])
def test_other_commands_keep_the_first(mine, command):
    result = CliRunner().invoke(main, [*command, "--bank", str(mine), "--bank", "linear"])
    assert result.exit_code == 0
    assert "one-step" in result.output


def test_init_writes_both(tmp_path, mine):
    book = tdexam.init(tmp_path / "both.xlsx", bank=[mine, "linear"])
    assert ids(book) == ["one-step", *ids("linear")]


@pytest.mark.parametrize("cell", ["mine.csv, linear", "mine.csv; linear", "mine.csv\nlinear"])
def test_a_plans_cell_lists_banks(tmp_path, mine, cell):
    row = {"name": "one", "bank": cell, "problems": "one-step, lin-update", "format": "md"}
    tdexam.batch(write_sheet(tmp_path / "plan.csv", [row]), out=tmp_path / "course")
    assert problems(tmp_path / "course" / "one") == ["one-step", "lin-update"]


def test_a_file_with_a_comma_in_its_name_is_one_bank(tmp_path):
    assert ids(str(write_sheet(tmp_path / "week 3, resit.csv", [ONE_STEP]))) == ["one-step"]


def test_a_teachers_row_replaces_the_bundled_one(tmp_path):
    own = write_sheet(tmp_path / "own.csv", [ONE_STEP | {"id": "lin-update", "title": "Mine"}])
    for banks in ([own, "linear"], ["linear", own]):
        listed = tdexam.list_problems(bank=banks)
        assert [each.title for each in listed if each.id == "lin-update"] == ["Mine"]


def test_two_files_share_an_id_only_for_the_same_row(tmp_path, mine):
    assert ids([mine, write_sheet(tmp_path / "copy.csv", [ONE_STEP])]) == ["one-step"]
    other = write_sheet(tmp_path / "other.csv", [ONE_STEP | {"ask": "final(A)"}])
    with pytest.raises(tdexam.TdexamError, match=r"other.csv, A2 .* from row 2 of mine.csv"):
        ids([mine, other])
