"""Commands for the user to paste into their shell."""

import os
import re
import shlex
import sys
from pathlib import PurePath

_PLAIN_ON_WINDOWS = re.compile(r"[\w.:/\\-]+")


def command(*words: str | PurePath) -> str:
    """Write a tdexam command, with each word quoted if it needs to be."""
    return " ".join(["tdexam", *map(quoted, words)])


def quoted(word: str | PurePath) -> str:
    """Quote one word for this system's shell."""
    text = str(word)
    if isinstance(word, PurePath) and text.startswith("-"):
        text = os.path.join(os.curdir, text)
    if sys.platform == "win32" and not _PLAIN_ON_WINDOWS.fullmatch(text):
        # Double quotes are the only kind that both cmd and PowerShell read.
        return f'"{text}"'
    return text if sys.platform == "win32" else shlex.quote(text)
