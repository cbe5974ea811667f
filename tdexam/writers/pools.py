"""What Moodle and Canvas share: each problem's variants, and the replies that count as right."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import permutations
from typing import NamedTuple

from tdexam.errors import Place, TdexamError
from tdexam.notation import numbers
from tdexam.notation.numbers import Fraction
from tdexam.paper import Part, Question, letters
from tdexam.templates import Templates
from tdexam.writers.labels import worth

# Both platforms hold a number as a float, which keeps this many digits safely.
FLOAT_DIGITS = 14
_MOST_IN_ANY_ORDER = 3


class Item(NamedTuple):
    """One question as a platform's XML, without its name. `figures` maps a file's name to SVG."""

    problem: str
    marks: Fraction
    xml: str
    figures: tuple[tuple[str, str], ...] = ()


class Pool(NamedTuple):
    """A problem's distinct variants, each with a name. A student is given `draw` of them."""

    name: str
    marks: Fraction
    draw: int
    items: list[tuple[str, Item]]


def pools(papers: Sequence[Sequence[Item]], templates: Templates) -> list[Pool]:
    """Pool the variants in the first paper's order, without titles, which may give answers."""
    variants: dict[str, dict[str, Item]] = {}
    for paper in papers:
        for item in paper:
            variants.setdefault(item.problem, {})[item.xml] = item
    times = Counter(item.problem for paper in papers[:1] for item in paper)
    words, found = templates.words("platforms"), []
    for number, (problem, items) in enumerate(variants.items(), 1):
        marks = max(item.marks for item in items.values())
        each = worth(templates.labels, marks)
        name = words("pool", number=_padded(number, len(variants)), problem=problem, marks=each)
        named = [
            (words("variant", number=number, variant=_padded(at, len(items))), item)
            for at, item in enumerate(items.values(), 1)
        ]
        found.append(Pool(name, marks, min(times[problem] or 1, len(items)), named))
    return found


def _padded(number: int, last: int) -> str:
    """Pad a number with zeros, since the platforms sort names as text."""
    return str(number).zfill(len(str(last)))


def accepted(answer: Fraction, decimals: int, places: int) -> tuple[int, int]:
    """The least and the greatest right reply of `places` decimals, in units of the last one."""
    scale, tolerance = 10**places, numbers.tolerance(decimals)
    low, high = answer - tolerance, answer + tolerance
    return -(-low.numerator * scale // low.denominator), high.numerator * scale // high.denominator


def whole_digits(number: Fraction) -> int:
    return len(str(abs(number.numerator) // number.denominator))


def typed_hint(part: Part, templates: Templates) -> str:
    """The hint for a part whose reply is typed, and then compared as text."""
    if part.kind != "words" or not part.hint:
        return part.hint
    return templates.words("platforms")("listed_words", hint=part.hint)


def word_spellings(part: Part, words: Iterable[str]) -> list[str]:
    """The ways to type a set of words. The first is in the order in which the part lists them."""
    listed = {word: at for at, word in enumerate(part.replies)}
    ordered = sorted(words, key=lambda word: (listed.get(word, 0), word))
    few = len(ordered) <= _MOST_IN_ANY_ORDER
    orders = permutations(ordered) if few else [tuple(ordered), tuple(sorted(ordered))]
    return list(dict.fromkeys(gap.join(each) for each in orders for gap in (", ", ",", "; ", " ")))


def refusal(file: str, question: Question, part: Part | None, why: str) -> TdexamError:
    which = f'problem "{question.problem}"' + (f", part {letters(part.label)}," if part else "")
    return TdexamError(f"{which} cannot be exported: {why}, or leave the problem out.", Place(file))
