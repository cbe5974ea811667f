"""A number as a spreadsheet shows it under a format such as `0.0%` or `# ?/?`."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

_PIECE = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].'
    r"|(?P<digits>general|(?:[#0]+\\? )?[#0?]+/[#0-9?]+|\.?[#0?][#0?,.]*(?:e[-+][#0]+)?)"
    r"|(?P<sign>.)",
    re.IGNORECASE,
)
_WIDE = Context(prec=700, rounding=ROUND_HALF_UP)


def shown(number: str, number_format: str) -> str:
    """The number in this format; empty if that leaves it as it is, or is not understood."""
    sections, value = _sections(number_format[:255]), Decimal(number)
    if not sections:
        return ""
    at = 1 if value < 0 and sections[1:] else 2 if value == 0 and sections[2:] else 0
    before, digits, after, percents = sections[at]
    text = before + _digits(abs(value) * 100**percents, digits) + after
    return ("-" * (value < 0 and at == 0) + text).strip()


@lru_cache(maxsize=256)
def _sections(number_format: str) -> list[tuple[str, str, str, int]]:
    """The formats of positives, negatives and 0: text, digits, text, and a count of % signs."""
    if number_format.lower() in ("", "general", "@") or re.search(r"\[[<=>]", number_format):
        return []
    sections = [("", "", "", 0)]
    for piece in _PIECE.finditer(number_format):
        before, digits, after, percents = sections[-1]
        text = piece[piece.lastgroup] if piece.lastgroup else ""
        if piece["sign"] == ";":
            sections.append(("", "", "", 0))
        elif piece["digits"] and digits:
            return []
        elif piece["digits"]:
            sections[-1] = before, text.lower(), after, percents
        else:
            before, after = (before, after + text) if digits else (before + text, after)
            sections[-1] = before, digits, after, percents + (piece["sign"] == "%")
    return [section for section in sections if "@" not in section[0]]


def _digits(value: Decimal, pattern: str) -> str:
    if pattern in ("", "general"):
        return pattern and format(value.normalize(), "f")
    if "/" in pattern:
        return _fraction(Fraction(value), pattern)
    pattern, _, exponent = pattern.partition("e")
    if exponent:
        power = value.adjusted() if value else 0
        sign = "-" if power < 0 else exponent[0].strip("-")
        tail = f"E{sign}{abs(power):0{exponent.count('0')}}"
        return _digits(value.scaleb(-power), pattern) + tail
    # Each comma at the end divides by a thousand.
    kept = pattern.rstrip(",")
    whole, _, places = kept.partition(".")
    value = value.scaleb(3 * (len(kept) - len(pattern)))
    value = value.quantize(Decimal(1).scaleb(-len(places)), context=_WIDE)
    units, _, decimals = format(value, ",f" if "," in whole else "f").partition(".")
    decimals = decimals.rstrip("0").ljust(places.count("0"), "0")
    return f"{units.lstrip('0').zfill(whole.count('0'))}.{decimals}".rstrip(".")


def _fraction(value: Fraction, pattern: str) -> str:
    under = pattern.partition("/")[2]
    fixed = int(under) if under.isdecimal() else 0
    bottom = fixed or value.limit_denominator(10 ** len(under) - 1).denominator
    top = round(value * bottom)
    if " " not in pattern:
        return f"{top}/{bottom}"
    whole, top = divmod(top, bottom)
    return f"{whole or ''} {top}/{bottom}".strip() if top else str(whole)
