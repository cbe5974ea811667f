"""A zip whose bytes depend only on what it holds."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

_UNIX = 3


def write_zip(path: Path, files: Mapping[str, Iterable[bytes]]) -> None:
    """Each file's content comes in pieces, so that a large one is never held twice."""
    with ZipFile(path, "w") as archive:
        for name, pieces in files.items():
            entry = ZipInfo(name)
            entry.compress_type, entry.create_system = ZIP_DEFLATED, _UNIX
            entry.external_attr = 0o644 << 16
            with archive.open(entry, "w") as file:
                file.writelines(pieces)
