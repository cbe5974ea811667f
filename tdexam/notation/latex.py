"""LaTeX to MathML, and MathML to Unicode for formats that cannot typeset."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, ParseError, fromstring

from tdexam.errors import TdexamError
from tdexam.notation.text import END, SUB, SUP, shrink

if TYPE_CHECKING:
    from math_core import LatexToMathML

_SPACED = set("=<>≤≥≠≈←→⇒↦∈∣×·⋅+−±∼≔∝")
_SIGNS = set("+−±")
_ACCENTS = {"ˆ": "\u0302", "^": "\u0302", "¯": "\u0304", "‾": "\u0304", "˜": "\u0303"}
_ACCENTS |= {"~": "\u0303", "˙": "\u0307", "→": "\u20d7"}
_LETTER = f"[\\w.\ue000-\uf8ff]|[{SUB}{SUP}][^{END}]*{END}"
_SIMPLE = re.compile(rf"(?:{_LETTER})+(\([^()]*\))?|\([^()]*\)")


@cache
def _converter() -> "LatexToMathML":
    from math_core import LatexToMathML

    return LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)


@lru_cache(maxsize=2048)
def mathml(tex: str) -> str:
    """A `<math>` element that is well-formed as XML and as HTML."""
    from math_core import LatexError

    try:
        markup = _converter().convert_with_local_state(tex, displaystyle=False)
    except LatexError as error:
        reason = re.sub(r"^\d+: *", "", str(error).strip())
        shown = re.sub(r"\\text\{[\ue000-\uf8ff]\}", "{...}", tex[:60])
        raise TdexamError(
            f"cannot read the LaTeX ${shown}$: {reason} Correct it, or write \\$ for a dollar."
        ) from None
    return markup.replace("&ApplyFunction;", "\u2061").replace("&nbsp;", "\u00a0")


@lru_cache(maxsize=2048)
def to_unicode(tex: str) -> str:
    try:
        text = _row(fromstring(mathml(tex)), tight=False)
    except (ParseError, RecursionError):
        raise TdexamError(f"cannot read the LaTeX ${tex[:60]}$. Write it more simply.") from None
    return shrink(re.sub(r" {2,}", " ", text).strip())


def _row(parent: Element, tight: bool) -> str:
    text = ""
    nodes = list(parent)
    for index, node in enumerate(nodes):
        piece = _node(node, tight)
        beside = [*nodes[max(0, index - 1) : index], *nodes[index + 1 : index + 2]]
        if node.tag == "mfrac" and any(n.tag != "mo" or n.text in ("(", "/") for n in beside):
            piece = f"({piece})"
        if node.tag == "mo" and not tight:
            unary = piece in _SIGNS and (not text or text[-1] in " ([{")
            piece = f" {piece} " if piece in _SPACED and not unary else piece
            piece += " " if piece in (",", ";") else ""
        if piece.startswith("(") and text.endswith("\u2061"):
            text = text[:-1]
        text += piece
    return text if parent.tag == "mrow" else text.replace("\u2061", " ")


def _operand(node: Element, alone: bool = False) -> str:
    """Bracketed unless it reads as one thing. With `alone`, a product such as `2n` is not one."""
    text = _node(node, tight=False).replace("\u2061", " ").strip()
    is_product = alone and node.tag == "mrow" and len(node) > 1 and "(" not in text
    return text if _SIMPLE.fullmatch(text) and not is_product else f"({text})"


def _node(node: Element, tight: bool) -> str:
    parts = list(node)
    match node.tag:
        case "mi" | "mn" | "mo":
            # Few fonts have the bold and double-struck alphabets beyond the Basic Plane.
            letters = (node.text or "").replace("\u00a0", " ")
            return "".join(unicodedata.normalize("NFKC", c) if c > "\uffff" else c for c in letters)
        case "mtext":
            return (node.text or "").replace("\u00a0", " ")
        case "mspace":
            return " " if node.get("width", "-")[0] != "-" else ""
        case "mphantom":
            return ""
        case "mfrac" if node.get("linethickness", "").startswith("0"):
            return f"{_operand(parts[0])} choose {_operand(parts[1])}"
        case "mfrac":
            return f"{_operand(parts[0])}/{_operand(parts[1], alone=True)}"
        case "msqrt":
            return f"√{_operand(parts[0])}" if len(parts) == 1 else f"√({_row(node, False)})"
        case "mroot":
            return f"{SUP}{_node(parts[1], True)}{END}√{_operand(parts[0])}"
        case "mover" if parts[1].text in _ACCENTS:
            return _node(parts[0], tight) + _ACCENTS[parts[1].text or ""]
        case "munder" | "mover" if parts[1].text in ("⏟", "⏞", "_"):
            return f"[{_node(parts[0], tight)}]"
        case "msub" | "msup" | "msubsup" | "munder" | "mover" | "munderover":
            kinds = [SUP] if node.tag in ("msup", "mover") else [SUB, SUP]
            scripts = zip(kinds, parts[1:], strict=False)
            base = _node(parts[0], tight)
            return (f"({base})" if parts[0].tag == "mfrac" else base) + "".join(
                f"{kind}{shrink(_node(script, True))}{END}" for kind, script in scripts
            )
        case "mtable":
            return "; ".join(" ".join(_row(cell, False) for cell in row) for row in parts)
    return _row(node, tight)
