"""A method is whole: it has its wording, its reasons and its mistakes. Only core knows its name."""

import ast
from functools import cache
from pathlib import Path

import pytest

import tdexam
from tdexam.bank.banks import bundled_bank
from tdexam.core.kinds import FORMULAS, KINDS, lineage
from tdexam.core.methods import METHODS
from tdexam.exam.checking import example
from tdexam.templates import Templates

BANK, WORDS = bundled_bank(), Templates().words("questions")


@cache
def examples():
    return [example(BANK.problem(row.get("id"))) for row in BANK.problem_rows.values()]


def solved_by(method):
    found = [each for each in examples() if each.trace.work.method.name == method]
    assert found, f"no bundled problem uses {method}"
    return found


@pytest.mark.parametrize("method", METHODS)
def test_a_method_has_its_wording(method):
    rules = {rule for each in solved_by(method) for rule in each.trace.work.rules}
    keys = [f"use.{method}", *(f"rules.{rule}" for rule in rules)]
    assert [key for key in keys if key not in WORDS] == []


@pytest.mark.parametrize("method", METHODS)
def test_each_step_of_a_method_has_a_reason(method):
    kinds = {step.kind for each in solved_by(method) for step in each.plan.steps.values()}
    explained = {kind for kind in KINDS if BANK.shared.whys.keys() & set(lineage(kind))}
    self_evident = {"scratch", "direction", "given", "unknown", "answer", "change"}
    assert kinds - explained <= self_evident


@pytest.mark.parametrize("method", METHODS)
def test_a_method_has_mistakes_that_change_its_answers(method):
    shared = list(BANK.shared.mistakes.values())
    for each in solved_by(method):
        if any(each.mistaken_results([m for m in each.applicable_mistakes if m in shared])):
            return
    pytest.fail(f"no bundled mistake changes an answer of {method}")


def test_each_formula_can_be_got_wrong():
    replaced = {kind for each in BANK.shared.mistakes.values() for kind in each.change.formulas}
    assert [kind for kind in FORMULAS if replaced.isdisjoint(lineage(kind))] == []


def test_nothing_outside_the_methods_compares_with_a_methods_name():
    found = []
    for path in Path(tdexam.__file__).parent.rglob("*.py"):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        tests = (node for node in ast.walk(tree) if isinstance(node, ast.Compare))
        names = {n.value for test in tests for n in ast.walk(test) if isinstance(n, ast.Constant)}
        # `return` is also a quantity.
        if path.parent.name != "methods" and names & METHODS.keys() - {"return"}:
            found.append(path.name)
    assert found == []
