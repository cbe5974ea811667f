"""output/sample/ is what the product makes today. Run this module to write it again."""

import shutil
from pathlib import Path

import tdexam
from tdexam.sheets import read_sheets

SAMPLE = Path(__file__).parent.parent / "output" / "sample"


def make(out):
    return tdexam.make(
        problems="rise,commute,order", seed="sample", title="Sample quiz", out=out
    ).folder


def contents(folder):
    """A workbook by its cells, since its bytes vary with the versions of zlib and XlsxWriter."""
    return {
        path.relative_to(folder).as_posix(): [sheet.grid() for sheet in read_sheets(path)]
        if path.suffix == ".xlsx"
        else path.read_text(encoding="utf-8")
        for path in folder.rglob("*.*")
    }


def test_the_sample_is_current(tmp_path):
    assert contents(SAMPLE) == contents(make(tmp_path / "sample"))


if __name__ == "__main__":
    shutil.rmtree(SAMPLE, ignore_errors=True)
    make(SAMPLE)
