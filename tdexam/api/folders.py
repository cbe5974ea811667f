"""Writes a folder whole or not at all, and never over earlier work."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from tdexam.errors import Place, TdexamError

_PARTIAL = ".tdexam-partial"
_REMEDIES = {
    errno.ENOSPC: "Free some space, or write somewhere else.",
    errno.EACCES: "Choose a folder that you may write to, and close its open files.",
    errno.EROFS: "Choose a folder that you may write to.",
}


@contextmanager
def plain_os_errors(path: Path) -> Iterator[None]:
    """A full disk or a read-only folder is the user's to mend."""
    try:
        yield
    except OSError as error:
        remedy = _REMEDIES.get(error.errno or 0, "Check the path, and try again.")
        reason = error.strerror or error
        raise TdexamError(f"cannot write here: {reason}. {remedy}", Place(str(path))) from None


def refuse_if_used(out: Path) -> None:
    with plain_os_errors(out):
        if out.exists() and (not out.is_dir() or any(_contents(out))):
            message = (
                "this already holds files, and work is never overwritten. Choose another --out."
            )
            raise TdexamError(message, Place(str(out)))


def _contents(folder: Path) -> Iterator[Path]:
    return (path for path in folder.iterdir() if not path.name.startswith((_PARTIAL, ".DS_Store")))


@dataclass
class Draft:
    """Write into `path`. Once the block has ended, `folder` is where the files are."""

    path: Path
    folder: Path

    def files(self) -> list[Path]:
        found = os.walk(self.folder)
        return [Path(parent, name) for parent, _, names in sorted(found) for name in sorted(names)]


@contextmanager
def scratch_in(parent: Path, tag: str = "") -> Iterator[Path]:
    """A hidden folder that is gone after the block, as are any parents made for it and left empty.

    With `tag`, it also clears what a killed run with that tag left behind.
    """
    made = [folder for folder in (parent, *parent.parents) if not folder.exists()]
    prefix = f"{_PARTIAL}-{tag[:60]}-"
    path = parent / f"{prefix}{secrets.token_hex(4)}"
    try:
        with plain_os_errors(parent):
            path.mkdir(parents=True)
            for other in parent.iterdir() if tag else ():
                if other.name[:-8] == prefix and other != path:
                    shutil.rmtree(other, ignore_errors=True)
            yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)
        for folder in made:
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def new_folder(out: Path | None, usual_name: str) -> Iterator[Draft]:
    """Without `out`, the files go to the next free folder under output/."""
    if out is None:
        with scratch_in(Path("output")) as path:
            draft = Draft(path, path)
            yield draft
            numbered = (
                Path("output", f"{usual_name}-{n}" if n > 1 else usual_name) for n in count(1)
            )
            draft.folder = path.rename(next(each for each in numbered if not each.exists()))
        return
    refuse_if_used(out)
    # An empty folder may be somebody's working directory, so it is filled rather than replaced.
    with scratch_in(out if out.exists() else out.parent, out.name or ".") as path:
        yield Draft(path, out)
        refuse_if_used(out)
        if out.exists():
            for child in path.iterdir():
                child.rename(out / child.name)
        else:
            path.rename(out)


def move_in(draft: Path, folder: Path, last: Path | None = None) -> list[Path]:
    """Move finished files into an existing folder, each whole, and `last` last.

    If one cannot be moved, or the run is interrupted, the folder is put back as it was.
    """
    files = sorted(path.relative_to(draft) for path in draft.rglob("*") if path.is_file())
    files.sort(key=lambda name: name == last)
    moved: list[tuple[Path, Path | None]] = []
    try:
        for index, name in enumerate(files):
            target, kept = folder / name, None
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.exists():
                kept = Path(shutil.copy2(target, draft / f"{_PARTIAL}-{index}"))
            moved.append((target, kept))
            os.replace(draft / name, target)
    except BaseException:
        for target, kept in reversed(moved):
            with suppress(OSError):
                os.replace(kept, target) if kept else target.unlink()
        raise
    return [folder / name for name in files]
