"""Each command that tdexam suggests can be pasted."""

import shlex
import sys
from pathlib import Path, PureWindowsPath

import pytest
from click.testing import CliRunner

from tdexam.cli import main
from tdexam.hints import command
from tests.banks import ONE_STEP, write_bank, write_sheet

pytestmark = pytest.mark.skipif(
    sys.platform == "win32", reason="Splits lines as a POSIX shell does"
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command, and return the words of each one that it suggests."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        lines = [line for line in result.output.splitlines() if "run: tdexam " in line]
        return [shlex.split(line.partition("run: tdexam ")[2]) for line in lines]

    return run


@pytest.mark.parametrize("name", ["week 3.xlsx", "Sam's $5 (new).xlsx", "./-x.xlsx"])
def test_init_suggests_a_check_of_the_file(run, name):
    assert run("init", name) == [["check", name]]


def test_the_hints_about_an_exam_run(run):
    bank = write_bank(Path(), ONE_STEP | {"story": "Before."})
    plan = write_sheet(Path("my plan.csv"), [{"name": "week 1", "bank": bank, "roster": "a b.csv"}])
    write_sheet(Path("a b.csv"), [{"id": "a"}])
    run("batch", plan, "--out", ".")
    write_sheet(Path("a b.csv"), [{"id": "a"}, {"id": "b"}])
    write_bank(Path(), ONE_STEP | {"story": "After."})
    amend, extend = run("batch", plan, "--out", ".")
    (export,) = run(*amend)
    run(*export)
    run(*extend)
    assert "After." in Path("week 1/teacher/cards/b.md").read_text(encoding="utf-8")
    assert run("grade", "week 1", "--reply-sheet", "r 1.csv") == [["grade", "week 1", "r 1.csv"]]


def test_windows_gets_double_quotes_and_keeps_its_backslashes(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    words = PureWindowsPath(r"C:\output\quiz"), PureWindowsPath(r"My files\Q&A.xlsx"), "xlsx,md"
    assert command("grade", *words) == r'tdexam grade C:\output\quiz "My files\Q&A.xlsx" "xlsx,md"'
