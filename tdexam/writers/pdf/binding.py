"""Joins papers into one file to print."""

from collections.abc import Iterable
from pathlib import Path


def bind(papers: Iterable[Path], path: Path, title: str) -> None:
    """A paper with an odd number of pages gets a blank one, so the next starts a fresh sheet."""
    from pypdf import PdfReader, PdfWriter

    writer = PdfWriter()
    for paper in papers:
        reader = PdfReader(paper)
        for page in reader.pages:
            writer.add_page(page, excluded_keys=["/StructParents"])
        if len(reader.pages) % 2:
            writer.add_blank_page()
        writer.reset_translation(reader)
    writer.add_metadata({"/Title": title})
    writer.write(path)
