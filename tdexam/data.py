"""Finds the bundled folders, in an installed wheel or in a checkout."""

from pathlib import Path


def bundled(folder: str) -> Path:
    package = Path(__file__).parent
    installed = package / "_data" / folder
    return installed if installed.is_dir() else package.parent / folder
