"""Ctrl-C ends a run plainly, whenever it comes."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SCRIPT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["scripts"]["tdexam"]
STARTS = {
    "script": "from {} import {} as main; main()".format(*SCRIPT.split(":")),
    "module": "import runpy; runpy.run_module('tdexam', run_name='__main__')",
}
PRESS = """
import signal, sys
def press(event, details):
    if event == "import" and details[0] == {!r}:
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(press)
"""
PLAIN = (130, "\nInterrupted. Nothing is left half-written.\n")


def run(folder, *words):
    paths = {"PYTHONPATH": os.pathsep.join(map(str, (folder, ROOT)))}
    options = {"cwd": folder, "env": os.environ | paths, "start_new_session": True}
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, **options)
    return done.returncode, done.stderr


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("module", ["click", "tdexam.errors", "tdexam.api.folders", "xlsxwriter"])
def test_during_an_import(tmp_path, start, module):
    assert run(tmp_path, "-c", PRESS.format(module) + STARTS[start], "make") == PLAIN
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="Needs process groups")
def test_while_a_worker_starts(tmp_path):
    press = "import os, sys\nif '--process-name' in sys.orig_argv: os.killpg(0, 2)\n"
    (tmp_path / "sitecustomize.py").write_text(press)
    assert run(tmp_path, "-m", "tdexam", "make", "--students", "40", "--workers", "2") == PLAIN
    assert not (tmp_path / "output").exists()
