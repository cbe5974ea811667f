"""Joins papers into one file to print."""

import os
import re
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

_FILE_ID = re.compile(rb"(?<=<)[0-9A-F]{32}(?=>)")
_TRAILER_BYTES = 200


def bind(papers: Iterable[Path], path: Path) -> None:
    """Join papers, with a blank page after an odd one, so that the next starts a fresh sheet."""
    from pypdfium2 import PdfDocument, raw

    # PDFium would stamp the file with the time and a random id, and no two runs would match.
    raw.FPDF_SetSandBoxPolicy(raw.FPDF_POLICY_MACHINETIME_ACCESS, False)
    digest = sha256()
    with PdfDocument.new() as whole, path.open("w+b") as file:
        for each in papers:
            content = each.read_bytes()
            digest.update(content)
            with PdfDocument(content) as paper:
                whole.import_pages(paper)
                if len(paper) % 2:
                    whole.new_page(*paper.get_page_size(0)).close()
        whole.save(file, version=17)
        trailer = file.seek(-_TRAILER_BYTES, os.SEEK_END)
        settled = _FILE_ID.sub(digest.hexdigest()[:32].upper().encode(), file.read())
        file.seek(trailer)
        file.write(settled)
