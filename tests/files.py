"""Reads back what a command wrote."""

import json


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def record(folder):
    return json.loads((folder / "teacher" / "exam.json").read_text(encoding="utf-8"))
