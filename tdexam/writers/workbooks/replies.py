"""Formulas that read a typed reply and compare it with an answer, the same in any locale."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from tdexam.notation.formulas import literal
from tdexam.notation.numbers import Fraction, tolerance
from tdexam.paper import Answer, Part
from tdexam.writers.workbooks.page import Formula, Page

_SPACES = dict.fromkeys("\xa0\u2009\u202f\u3000", " ")
_SIGNS = _SPACES | {"=": " ", "−": "-", "–": "-", ",": "."}
# What AutoCorrect makes of three fractions.
_SIGNS |= {"½": " 1/2", "¼": " 1/4", "¾": " 3/4"}
# A space between digits stays, or 1 1/2 would be read as 11/2.
_STRAY_SPACES = {"- ": "-", "+ ": "+", " /": "/", "/ ": "/", " .": ".", ". ": "."}
# What may be left of a decimal or a fraction without its digits and its leading sign.
_SHAPES = "||.|/|./|/.|./.|/-|./-|/-.|./-.| /|"
# A keyboard has no λ, and AutoCorrect makes signs of (c) and (e).
_SPELT = {"λ": "lambda", "©": " c ", "€": " e "}
_BETWEEN_WORDS = ",;/&().-–"
# The digits of a float that arithmetic leaves trustworthy.
_SURE_DIGITS = 14


class ReplyFormulas(NamedTuple):
    """Formulas about one reply. `matches` gives the test for an answer."""

    blank: str
    unreadable: str
    matches: Callable[[Answer], str]


def reader(page: Page, cell: str, part: Part, conjunction: str) -> ReplyFormulas:
    """Tidy a reply in hidden cells, and test it. Words may be joined by the `conjunction`."""
    if part.kind == "number":
        return _number_reader(page, cell, part.decimals)
    return _word_reader(page, cell, part, conjunction)


def _replaced(formula: str, changes: Iterable[tuple[str, str]]) -> str:
    for old, new in changes:
        formula = f"SUBSTITUTE({formula},{literal(old)},{literal(new)})"
    return formula


def _number_reader(page: Page, cell: str, decimals: int) -> ReplyFormulas:
    trimmed = f"TRIM({_replaced(f'CLEAN({cell})', _SIGNS.items())})"
    text = page.hide(Formula(f'IFERROR({_replaced(trimmed, _STRAY_SPACES.items())},"?")', ""))
    unsigned = f'MID({text},1+OR(LEFT({text},1)="-",LEFT({text},1)="+"),999)'
    shape = _replaced(unsigned, [(digit, "") for digit in "0123456789"])

    def value(digits: str) -> str:
        # The second character of 1/2 as text is this locale's decimal mark.
        return f'VALUE(SUBSTITUTE({digits},".",MID(1/2,2,1)))'

    # Only text of the right shape reaches VALUE, which would read 1-2 as a date.
    slash = f'FIND("/",{text}&"/")'
    space = page.hide(Formula(f'IFERROR(FIND(" ",{text}),0)', 0))
    top = value(f"MID({text},{space}+1,{slash}-{space}-1)")
    bottom = f"IF({slash}>LEN({text}),1,{value(f'MID({text},{slash}+1,999)')})"
    mixed = f'VALUE(LEFT({text},{space}-1))+IF(LEFT({text},1)="-",-1,1)*{top}/{bottom}'
    fraction = f"IF({space}=0,{top}/{bottom},{mixed})"
    read = f'IF(AND(LEN({text})>0,ISNUMBER(FIND("|"&{shape}&"|","{_SHAPES}"))),{fraction},"")'
    number = page.hide(Formula(f'IF(ISNUMBER({cell}),{cell},IFERROR({read},""))', ""))

    def matches(answer: Answer) -> str:
        assert isinstance(answer, Fraction)
        # Rounding the gap keeps the ends of the tolerance inside it.
        places = max(decimals + 1, _SURE_DIGITS - len(str(int(abs(answer)))))
        return f"ROUND(ABS({number}-{literal(answer)}),{places})<={literal(tolerance(decimals))}"

    return ReplyFormulas(f"LEN({text})=0", f"NOT(ISNUMBER({number}))", matches)


def _word_reader(page: Page, cell: str, part: Part, conjunction: str) -> ReplyFormulas:
    changes = [*_SPACES.items(), *_SPELT.items(), *((mark, " ") for mark in _BETWEEN_WORDS)]
    changes.append((f" {conjunction.lower()} ", " "))
    assert isinstance(part.answer, frozenset)
    words = part.answer.union(() if part.choices else part.replies)
    tidied = {_tidied(word, changes) for word in words}
    if "" in tidied or len(tidied) < len({word.lower() for word in words}):
        changes = [*_SPACES.items(), (",", " ")]  # The marks are all that tell these words apart.
    padded = f'" "&LOWER(CLEAN({cell}))&" "'
    text = page.hide(Formula(f"TRIM({_replaced(padded, changes)})", ""))

    def matches(answer: Answer) -> str:
        assert isinstance(answer, frozenset)
        wanted = [_tidied(word, changes) for word in sorted(answer)]
        if part.kind != "words":
            return f"OR({','.join(f'EXACT({text},{literal(word)})' for word in wanted)})"
        found = [f'ISNUMBER(FIND({literal(f" {word} ")}," "&{text}&" "))' for word in wanted]
        return f"AND(LEN({text})=LEN({literal(' '.join(wanted))}),{','.join(found)})"

    return ReplyFormulas(f"LEN({text})=0", "FALSE", matches)


def _tidied(word: str, changes: Iterable[tuple[str, str]]) -> str:
    """What the hidden cell makes of this word."""
    word = f" {word.lower()} "
    for old, new in changes:
        word = word.replace(old, new)
    return " ".join(word.split())
