"""Text and tables as HTML, with math as MathML or left for a platform's MathJax."""

import re
from collections.abc import Callable
from functools import lru_cache
from html import escape

from tdexam.notation.latex import mathml
from tdexam.notation.text import Span, Text
from tdexam.paper import Block, Table

# Prints one span as HTML.
Printer = Callable[[Span], str]
_DELIMITER = re.compile(r"\\(?=[(\[)\]]|begin)|\$(?=\$)|\[(?=/?(?:\$|latex))")


def with_mathml(span: Span) -> str:
    return escape(span.text) if span.tex is None else mathml(span.tex)


@lru_cache(maxsize=16384)
def with_mathjax(span: Span) -> str:
    """Prose that looks like a math delimiter is split by a tag, so that MathJax passes it by."""
    if span.tex is None:
        return _DELIMITER.sub(r"<span>\g<0></span>", escape(span.text, quote=False))
    return f"\\({escape(span.tex, quote=False)}\\)"


def inline(text: Text, printer: Printer) -> str:
    return "".join(map(printer, text))


def block(content: Block, printer: Printer) -> str:
    """A paragraph or a table. A table's class is its kind, and a wall's is `wall`."""
    if not isinstance(content, Table):
        return f"<p>{inline(content, printer)}</p>"
    header = "".join(f"<th>{inline(cell, printer)}</th>" for cell in content.header)
    rows = "".join(
        "<tr>"
        + "".join(
            '<td class="wall"></td>' if c is None else f"<td>{inline(c, printer)}</td>" for c in row
        )
        + "</tr>"
        for row in content.rows
    )
    return f'<table class="{content.kind}"><thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table>'
