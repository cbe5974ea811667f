"""Labels: their words and numbers, their SVG markup, and how wide they come out."""

import re
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from typing import NamedTuple
from unicodedata import east_asian_width, normalize

from tdexam.notation import numbers
from tdexam.notation.numbers import Fraction
from tdexam.notation.phrases import Phrase
from tdexam.notation.text import SUB, SUP, Span, Text, plain, runs
from tdexam.templates import Words

# Typst bundles the first. The next two are about as wide, and are on nearly every computer.
FONTS = "'Libertinus Serif','Times New Roman','Liberation Serif',serif"
_SCRIPT_SIZE = 72
_DROPS = {"": 0, SUB: 4, SUP: -6}
_SMALL = re.compile("([₀-ₜⱼᵢ]+)|([⁰¹²³⁴-ⁿ]+)")
_VARIABLE = re.compile("([α-ω]|(?<![A-Za-z0-9])[A-Za-z](?![A-Za-z0-9]))")
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
# Widths in ems, with room for the wider serif that a phone falls back to.
_EMS = {
    **dict.fromkeys("0123456789abcdeghknopqsuvxyz?$#_*", 0.53),
    **dict.fromkeys(" .,:;'’|!ijl·", 0.29),
    **dict.fromkeys("()[]-/frtI", 0.37),
    **dict.fromkeys("−+=≈×<>αγδλε", 0.6),
    **dict.fromkeys("mwMW@%&→←…—", 1.0),
}
_EXACT_PLACES = 4
_MOST_PLACES = 12


def escaped(text: str) -> str:
    return escape(_NOT_IN_XML.sub(" ", text))


def _ems(text: str) -> float:
    return sum([_EMS.get(c) or (1.05 if east_asian_width(c) in "WF" else 0.75) for c in text])


@lru_cache(maxsize=2048)
def typeset(label: Text) -> tuple[str, float]:
    """A label's markup, and its estimated width in ems."""
    markup, ems, level = "", 0.0, 0
    for span in label:
        pieces, width = _math(span) if span.tex else (((0, escaped(span.text)),), _ems(span.text))
        ems += width
        for drop, piece in pieces:
            size = f' font-size="{_SCRIPT_SIZE}%"' if drop else ""
            moves = drop or level
            markup += f'<tspan dy="{drop - level}"{size}>{piece}</tspan>' if moves else piece
            level = drop
    return markup, ems


@lru_cache(maxsize=4096)
def _math(span: Span) -> tuple[tuple[tuple[int, str], ...], float]:
    """Set math in italic, with real scripts, since few fonts have Unicode's small forms."""
    pieces: list[tuple[str, str]] = []
    for script, run in runs((span,)):
        for index, piece in enumerate(_SMALL.split(run)):
            if piece:
                small = index % 3
                pieces.append(
                    ((script, SUB, SUP)[small], normalize("NFKC", piece) if small else piece)
                )
    ems = sum(_ems(piece) * (_SCRIPT_SIZE / 100 if script else 1) for script, piece in pieces)
    return tuple((_DROPS[script], _italicised(piece)) for script, piece in pieces), ems


def _italicised(text: str) -> str:
    return "".join(
        f'<tspan font-style="italic">{piece}</tspan>' if index % 2 else escaped(piece)
        for index, piece in enumerate(_VARIABLE.split(text))
    )


def digits(value: Fraction, decimals: int) -> tuple[str, bool]:
    """A number's text, and whether that is exact. One that is not 0 never reads as 0."""
    return _digits(value.numerator, value.denominator, decimals)


@lru_cache(maxsize=2048)
def _digits(top: int, bottom: int, decimals: int) -> tuple[str, bool]:
    value = Fraction(top, bottom)
    places = numbers.places(value)
    decimals = places_to_see(value, decimals)
    shown = decimals if places is None or places > max(decimals, _EXACT_PLACES) else places
    return numbers.typeset(numbers.fixed(value, shown)), shown == places


def places_to_see(value: Fraction, decimals: int) -> int:
    """At least this many decimals, and enough to show two digits of the value."""
    top, bottom = abs(value.numerator), value.denominator
    while top and decimals < _MOST_PLACES and top * 10**decimals < 10 * bottom:
        decimals += 1
    return decimals


class Lettering(NamedTuple):
    """The words of figures.toml, and the decimals that the question's key is rounded to."""

    words: Words
    decimals: int = 3

    def number(self, value: Fraction) -> Text:
        return (Span(self.spoken(value)),)

    def equation(self, left: Text, value: Fraction) -> Text:
        text, exact = digits(value, self.decimals)
        return (*left, Span(f" = {text}" if exact else f" ≈ {text}"))

    def spoken(self, value: Fraction) -> str:
        text, exact = digits(value, self.decimals)
        return text if exact else f"≈{text}"

    def series(self, values: Iterable[Fraction]) -> str:
        return ", ".join(map(self.spoken, values))

    def alt(self, key: str, /, **fields: Text | str | int) -> str:
        """A phrase as plain text. Alt text is long, and this is quicker than filling in spans."""
        return _form(self.words, key).format_map(
            {name: plain(f) if isinstance(f, tuple) else f for name, f in fields.items()}
        )


@lru_cache(maxsize=256)
def _form(words: Words, key: str) -> str:
    """A phrase as a format string."""
    holes = Phrase(words.sources[key]).holes
    text = words(key, **{hole: f"\0{hole}\1" for hole in holes})
    return text.replace("{", "{{").replace("}", "}}").replace("\0", "{").replace("\1", "}")
