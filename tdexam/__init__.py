"""Exams on Temporal-Difference learning from a spreadsheet of problems.

Each command is one of these functions. Each is imported when first used, for a quick start.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tdexam.errors import TdexamError

if TYPE_CHECKING:
    from tdexam.api.banks import check, init, list_problems, show, write_templates
    from tdexam.api.batches import batch
    from tdexam.api.grading import grade, reply_sheet
    from tdexam.api.issued import amend, export, extend
    from tdexam.api.making import make, practice
    from tdexam.api.revising import revise

__all__ = [
    "TdexamError",
    "amend",
    "batch",
    "check",
    "export",
    "extend",
    "grade",
    "init",
    "list_problems",
    "make",
    "practice",
    "reply_sheet",
    "revise",
    "show",
    "write_templates",
]
_MODULES = {
    "banks": ("check", "init", "list_problems", "show", "write_templates"),
    "batches": ("batch",),
    "grading": ("grade", "reply_sheet"),
    "issued": ("amend", "export", "extend"),
    "making": ("make", "practice"),
    "revising": ("revise",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"tdexam.api.{module}"), name)
    raise AttributeError(f"module 'tdexam' has no attribute {name!r}")
