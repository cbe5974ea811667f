"""Reads the columns that say what is asked and shown: ask, story, forecast, verify, expect."""

import re
from collections.abc import Sequence

from tdexam import limits
from tdexam.bank import statements
from tdexam.bank.model import Ask, Expectation, Oversight, Reason, Statement
from tdexam.bank.statements import Names
from tdexam.core.scenario import WORD_SETTINGS
from tdexam.errors import Faults, Place, TdexamError, suggest
from tdexam.notation.expressions import COMPARISONS, Const, Expr, Op, Ref, refs
from tdexam.notation.numbers import Fraction
from tdexam.notation.parser import parse, split
from tdexam.notation.phrases import Phrase
from tdexam.sheets import Row, one_line, whole_number

_BLOCK = re.compile(r"\{ *(table|episode|world|rules) *\}[.,;]?", re.I)
_GUARD = re.compile(r"if\b ?(.+)", re.I)
_MARKS = re.compile(r"([0-9]{1,4}(?:[.,][0-9]{1,2})?|1/[24]) ?marks?", re.I)
_DECIMALS = re.compile(r"([0-9]+) ?decimals?", re.I)


def with_text(line: str, names: Names) -> tuple[str, Phrase | None]:
    """Split `statement ::: wording`."""
    source, _, text = line.partition(":::")
    return statements.statement(source), names.phrase(text.strip()) if text.strip() else None


def read_decimals(source: str) -> int:
    decimals = whole_number(source)
    if decimals is None or decimals > limits.DECIMALS:
        raise TdexamError(f'cannot round to "{source[:20]}" decimals. Use 0 to {limits.DECIMALS}.')
    return decimals


def read_ask(line: str, place: Place, names: Names, decimals: int, faults: Faults) -> Ask:
    source, prompt = with_text(line, names)
    quantity, *clauses = split(source)
    expr = names.expression(quantity)
    if any("*" in ref.args for ref in refs(expr)) and not isinstance(expr, Ref):
        raise TdexamError("* asks for a table of one quantity. Write, say, final(*) by itself.")
    ask = Ask(expr, quantity, place, Fraction(1), decimals, prompt=prompt)
    ending = re.split(";|:::", line.partition(":::")[2])[1:][-1:]
    if any(_MARKS.fullmatch(x.strip()) or _DECIMALS.fullmatch(x.strip()) for x in ending):
        message = f'"{ending[0].strip()}" is part of the wording here. Move it before the :::'
        faults.errors.append(Oversight(message, place))
    seen: set[str] = set()
    for clause in filter(None, clauses):
        if (found := _MARKS.fullmatch(clause)) and (marks := Fraction(found[1].replace(",", "."))):
            ask, what = ask._replace(marks=marks), "the number of marks"
        elif found := _DECIMALS.fullmatch(clause):
            ask, what = ask._replace(decimals=read_decimals(found[1])), "the number of decimals"
        elif clause.lower() == "choice":
            ask, what = ask._replace(choice=True), "choice"
        else:
            raise TdexamError(
                f'cannot read "{clause[:40]}". Ask one quantity on a line; after it can come '
                "`; 2 marks`, `; 1 decimal`, `; choice` and `::: the wording`."
            )
        statements.once(what, seen, place, faults)
    return ask


def _is_condition(expr: Expr) -> bool:
    return isinstance(expr, Op) and expr.op in (*COMPARISONS, "and", "or", "not")


def read_conditions(row: Row, column: str, names: Names | None, faults: Faults) -> list[Statement]:
    conditions = []
    for line, place in row.lines(column):
        with faults.at(place):
            source, text = with_text(line, names or Names(()))
            expr = names.expression(source) if names else parse(source)
            if not _is_condition(expr):
                raise TdexamError(f"{source[:60]} is no condition. Compare it, as in delta(1) > 0.")
            conditions.append(Statement(expr, source, place, text))
    return conditions


def read_reasons(row: Row, names: Names, faults: Faults) -> tuple[Reason, ...]:
    """Read each `quantity ::: reason`, or `quantity; if condition ::: reason`."""
    reasons = []
    for line, place in row.lines("reasons"):
        with faults.at(place):
            source, text = with_text(line, names)
            quantity, *clauses = split(source)
            expr, guard = names.expression(quantity), _GUARD.fullmatch("; ".join(clauses))
            when = names.expression(guard[1]) if guard else None
            is_one = not any("*" in ref.args for ref in refs(expr))
            if not (text and is_one) or (clauses and not (when and _is_condition(when))):
                raise TdexamError(
                    "name one step, and give its reason after :::, as in `delta(1) ::: ...` or "
                    "`delta(1); if delta(1) > 0 ::: ...`."
                )
            reasons.append(Reason(expr, when, text, place))
    return tuple(reasons)


def read_story(row: Row, names: Names, faults: Faults) -> tuple[Phrase | str, ...]:
    story: list[Phrase | str] = []
    for line, place in row.lines("story"):
        with faults.at(place):
            for index, piece in enumerate(_BLOCK.split(line)):
                if index % 2:
                    story.append(piece.lower())
                elif piece.strip():
                    story.append(names.phrase(piece.strip()))
    return tuple(story)


def read_tells(row: Row, own: Sequence[str], faults: Faults) -> frozenset[str]:
    """Read what the wording is declared to tell: a block, a setting, or one of `own` names."""
    known, told = [*own, "episode", "world", "rules", *WORD_SETTINGS], set[str]()
    for line, place in row.lines("tells"):
        with faults.at(place):
            pieces = (x for each in split(statements.statement(line)) for x in split(each, ","))
            for key in (parse(piece).key for piece in pieces if piece):
                if key not in own and str(key).lower() not in known:
                    raise TdexamError(f'the row has no "{key}" to tell. {suggest(str(key), known)}')
                told.add(key if key in own else key.lower())
    return frozenset(told)


def read_forecast(source: str, names: Names) -> tuple[Phrase, Phrase] | None:
    question, _, answer = one_line(source).partition(":::")
    return (names.phrase(question.strip()), names.phrase(answer.strip())) if source else None


def read_expectation(line: str, place: Place, names: Names) -> Expectation:
    source = statements.statement(line.replace("≈", "~"))
    actual, *about = split(source, "~")
    if about:
        written = re.fullmatch(r"[-+]? ?[0-9]*(?:[.,]([0-9]+))?", about[0])
        if len(about) > 1 or not written:
            raise TdexamError("~ matches the digits written. Write, say, final(A) ~ 0.53.")
        expected = parse(about[0].replace(",", "."))
        return Expectation(names.expression(actual), expected, len(written[1] or ""), source, place)
    left, *right = split(source, "=")
    if len(right) != 1:
        raise TdexamError("write one result on a line, as final(A) = 0.53 or final(A) ~ 0.5.")
    return Expectation(names.expression(left), _expected(right[0], names), None, source, place)


def _expected(source: str, names: Names) -> Expr:
    """A number, or words, which need no quotes here: `greedy(B) = left; up`."""
    items = [parse(item) for item in split(source)]
    bare = [
        Const(i.key) if isinstance(i, Ref) and not i.args and not names.knows(i) else i
        for i in items
    ]
    if len(bare) > 1:
        if not all(isinstance(item, Const) for item in bare):
            raise TdexamError("write one result on a line. Only words can be listed with ;")
        return Const(frozenset(str(item.value({})) for item in bare))
    names.check(bare)
    return bare[0]
