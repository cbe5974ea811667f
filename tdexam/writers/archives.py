"""A zip whose bytes depend only on what it holds."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile


def write_zip(path: Path, files: Mapping[str, Iterable[bytes]]) -> None:
    """Write files that come in pieces, so that a large one is never held twice."""
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, pieces in files.items():
            # Unlike writestr, this does not record the time.
            with archive.open(name, "w") as file:
                file.writelines(pieces)
