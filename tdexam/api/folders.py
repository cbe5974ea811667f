"""Writes a folder whole or not at all, one command at a time, and never over earlier work."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from tdexam.api.options import Location
from tdexam.errors import TdexamError

_PARTIAL, _LOCK = ".tdexam-partial", ".tdexam-lock"
_REMEDIES = {
    errno.ENOSPC: "Free some space, or write somewhere else.",
    errno.EACCES: "Choose a folder that you may write to, and close its open files.",
    errno.EROFS: "Choose a folder that you may write to.",
}


@contextmanager
def plain_os_errors(path: Path) -> Iterator[None]:
    """Report a full disk or a read-only folder as an error for the user to mend."""
    try:
        yield
    except OSError as error:
        file = Path(str(error.filename2 or error.filename))
        # Windows denies a file that another program has open, whatever its permissions.
        if error.errno == errno.EACCES and os.path.isfile(file) and os.access(file.parent, os.W_OK):
            program = "Excel" if file.suffix in (".xlsx", ".csv") else "another program"
            message = f"{file.name} may be open in {program}. Save and close it."
            raise TdexamError(f"{message} Then run this again.", file.parent) from None
        remedy = _REMEDIES.get(error.errno or 0, "Check the path, and try again.")
        reason = error.strerror or error
        raise TdexamError(f"cannot write here: {reason}. {remedy}", path) from None


def refuse_if_used(out: Location | None) -> None:
    if not out:
        return
    path, own = Path(out), (_PARTIAL, _LOCK, ".DS_Store")
    with plain_os_errors(path):
        is_empty = path.is_dir() and all(name.startswith(own) for name in os.listdir(path))
        if is_empty or not path.exists():
            return
    message = "this already holds files, and work is never overwritten. Choose another --out."
    raise TdexamError(message, path)


@dataclass
class Draft:
    """A folder being written at `path`. Once the block has ended, its files are in `folder`."""

    path: Path
    folder: Path

    def files(self) -> list[Path]:
        found = os.walk(self.folder)
        return [Path(parent, name) for parent, _, names in sorted(found) for name in sorted(names)]


@contextmanager
def _made_for_now(folder: Path) -> Iterator[None]:
    """Make a folder and its parents, and remove those of them that the block leaves empty."""
    made = [each for each in (folder, *folder.parents) if not each.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    finally:
        for each in made:
            with suppress(OSError):
                each.rmdir()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other commands from changing a folder. The system frees a killed run's lock."""
    from filelock import FileLock, Timeout

    with plain_os_errors(folder), _made_for_now(folder):
        try:
            lock = FileLock(folder / _LOCK).acquire(blocking=False)
        except Timeout:
            message = "another tdexam command is working here. Run this again when it has ended."
            raise TdexamError(message, folder) from None
        with lock:
            try:
                yield
            finally:
                # Windows refuses while the lock is held, and there filelock removes the file.
                with suppress(OSError):
                    (folder / _LOCK).unlink()


@contextmanager
def scratch_in(parent: Path, tag: str = "") -> Iterator[Path]:
    """A hidden folder that is gone after the block, as are any parents made for it and left empty.

    With `tag`, a block that ends well also clears what a killed run with that tag left behind.
    """
    prefix = f"{_PARTIAL}-{tag[:60]}-"
    path = parent / f"{prefix}{secrets.token_hex(4)}"
    with plain_os_errors(parent), _made_for_now(parent):
        try:
            path.mkdir()
            yield path
        finally:
            shutil.rmtree(path, ignore_errors=True)
        for other in parent.iterdir() if tag else ():
            if other.name[:-8] == prefix:
                shutil.rmtree(other, ignore_errors=True)


@contextmanager
def new_folder(out: Location | None, usual_name: str = "") -> Iterator[Draft]:
    """A draft that becomes `out`, or else the next free folder under output/, after the block."""
    if not out:
        with scratch_in(Path("output")) as path:
            draft = Draft(path, path)
            yield draft
            numbered = (
                Path("output", f"{usual_name}-{n}" if n > 1 else usual_name) for n in count(1)
            )
            draft.folder = path.rename(next(each for each in numbered if not each.exists()))
        return
    refuse_if_used(out := Path(out))
    # An empty folder may be somebody's working directory, so it is filled rather than replaced.
    with scratch_in(out if out.exists() else out.parent, out.name or ".") as path:
        try:
            yield Draft(path, out)
        except OSError:
            # Another run that filled `out` first has cleared this draft away.
            refuse_if_used(out)
            raise
        refuse_if_used(out)
        if out.exists():
            for child in path.iterdir():
                child.rename(out / child.name)
        else:
            path.rename(out)


def keep_copy(file: Path, draft: Path, folder: Path, within: Path = Path()) -> Path:
    """Copy a file into the draft of `folder`, under the first free name such as index.1.md."""
    names = (within / f"{file.stem}.{n}{file.suffix}" for n in count(1))
    name = next(name for name in names if not (folder / name).exists())
    (draft / within).mkdir(parents=True, exist_ok=True)
    shutil.copy2(file, draft / name)
    return folder / name


def move_in(draft: Path, folder: Path, last: Path | None = None) -> list[Path]:
    """Move finished files into an existing folder, each whole, and `last` last.

    If one cannot be moved, or the run is interrupted, the folder is put back as it was.
    """
    files = sorted(path.relative_to(draft) for path in draft.rglob("*") if path.is_file())
    files.sort(key=lambda name: name == last)
    moved: list[tuple[Path, Path | None]] = []
    with ExitStack() as parents:
        try:
            for parent in dict.fromkeys(name.parent for name in files):
                parents.enter_context(_made_for_now(folder / parent))
            for index, name in enumerate(files):
                target, kept = folder / name, None
                if target.exists():
                    kept = Path(shutil.copy2(target, draft / f"{_PARTIAL}-{index}"))
                moved.append((target, kept))
                os.replace(draft / name, target)
        except BaseException as error:
            for target, kept in reversed(moved):
                with suppress(OSError):
                    os.replace(kept, target) if kept else target.unlink()
            if isinstance(error, PermissionError) and moved and not error.filename:
                error.filename = moved[-1][0]
            raise
    return [folder / name for name in files]
