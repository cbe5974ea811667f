"""A built wheel, and an install from a git URL, each make an exam from an empty folder."""

import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = "Scripts" if sys.platform == "win32" else "bin"


def makes_an_exam(requirement: str, scratch: Path) -> None:
    environment, empty = scratch / "environment", scratch / "empty"
    empty.mkdir(parents=True)
    venv.create(environment, with_pip=True)
    subprocess.run([environment / PROGRAMS / "pip", "install", "-q", requirement], check=True)
    for command in (["make", "--format", "xlsx,md,pdf,html,anki,moodle,canvas"], ["practice"]):
        subprocess.run([environment / PROGRAMS / "tdexam", *command], cwd=empty, check=True)
    assert (empty / "output" / "quiz" / "handout" / "001.xlsx").is_file()


with TemporaryDirectory() as folder:
    scratch = Path(folder)
    build = [sys.executable, "-m", "build", "--outdir", scratch / "dist", ROOT]
    subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
    makes_an_exam(str(next((scratch / "dist").glob("*.whl"))), scratch / "wheel")
    makes_an_exam(f"git+{ROOT.as_uri()}", scratch / "git")
