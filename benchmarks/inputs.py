"""The files that the benchmark's rows read."""

import csv
import json
import random
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import openpyxl

import tdexam


def _write_csv(path: Path, rows: list[dict[str, str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def returned(folder: Path, students: int) -> None:
    """An exam, and its workbooks filled in with one reply in four wrong."""
    exam = tdexam.make(
        students=students, seed="graded", format="xlsx", out=folder / f"exam{students}"
    )
    record = json.loads((exam.folder / "teacher" / "exam.json").read_text(encoding="utf-8"))
    (folder / f"returned{students}").mkdir()
    draw = random.Random(0)
    for paper in record["papers"]:
        key = {p["label"]: p["answer"] for each in paper["questions"] for p in each["parts"]}
        book = openpyxl.load_workbook(exam.folder / "handout" / f"{paper['file']}.xlsx")
        for label, *cells in book.worksheets[0].iter_rows():
            if label.value in key:
                reply = Fraction(key[label.value]) + draw.choice([0, 0, 0, 1])
                next(c for c in cells if not c.protection.locked).value = f"{float(reply):.3f}"
        book.save(folder / f"returned{students}" / f"{paper['file']}.xlsx")


def plan(folder: Path) -> None:
    """Twelve weekly exams of six questions, for 300 students."""
    topics = ["returns", "planning", "monte-carlo", "matrix", "multi-step", "control"] * 2
    rows = [
        {"name": f"week-{week}", "bank": topic, "count": "6", "students": "300", "seed": f"w{week}"}
        for week, topic in enumerate(topics, 1)
    ]
    _write_csv(folder / "twelve-weeks.csv", rows)


def large_bank(folder: Path) -> None:
    """A teacher's own workbook of 1,000 different rows, with no traps listed."""
    draw, book = random.Random(0), openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.append(["id", "method", "given", "episode", "story", "ask"])
    for number in range(1000):
        path = [*(f"s{number}{letter}" for letter in "abc"[: draw.randint(1, 3)]), "end"]
        lines = [f"{a} -> {b}; reward R + {draw.randint(0, 9)}" for a, b in pairwise(path)]
        given = "alpha one of 0.1; 0.5\ngamma one of 0.5; 0.8\nV(*) from 1 to 20\n"
        given += f"R from 1 to {number + 9}"
        story = f"Story {number}, with {{alpha=}} and $\\gamma = {{gamma}}$. {{table}} {{episode}}"
        sheet.append(
            [f"p{number}", "TD(0)", given, "\n".join(lines), story, f"delta(1)\nfinal({path[0]})"]
        )
    book.save(folder / "1000-rows.xlsx")


def long_episode(folder: Path) -> None:
    draw = random.Random(0)
    path = [*draw.choices("ABCDEFGH", k=200), "end"]
    lines = [f"{a} -> {b}; reward {draw.randint(-3, 3)}" for a, b in pairwise(path)]
    given = "alpha one of 0.2; 0.5\ngamma one of 0.5; 0.9\nV(*) from 0 to 9"
    row = {"id": "long", "method": "TD(0)", "given": given, "episode": "\n".join(lines)}
    _write_csv(
        folder / "200-steps.csv", [row | {"ask": "delta(1)\nfinal(A)", "traps": "no-discount"}]
    )


def large_grid(folder: Path) -> None:
    """Value iteration, solved exactly."""
    world = "grid 10 by 10\nwalls C3; D7; G4\nstep reward -1\nslip 0.2\n"
    world += "goal J1; reward 10\npit J2; reward -10"
    row = {"id": "grid", "method": "value iteration", "given": "gamma = 0.9", "world": world}
    _write_csv(folder / "10-by-10.csv", [row | {"ask": "final(A10)\ngreedy(A10)"}])
