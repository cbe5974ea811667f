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
# These open math, a Moodle gap or file, a Canvas blank, or an Anki sound. What follows one may be
# in the next span, so each is treated wherever it stands.
_OPENER = re.compile(r"[\\$\[{@]")
_GAP_IN_TEX = re.compile(r"\{(?=#|\d*:)")
# One of these makes Moodle or Anki refuse the whole file.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def with_mathml(span: Span) -> str:
    return escape(span.text) if span.tex is None else mathml(span.tex)


@lru_cache(maxsize=2048)
def with_mathjax(span: Span) -> str:
    """Prose that looks like a platform's markup is split by a tag, so that it is passed by."""
    if span.tex is None:
        return _OPENER.sub(r"<span>\g<0></span>", escaped(span.text))
    return f"\\({_GAP_IN_TEX.sub('&#123;', escaped(span.tex))}\\)"


def escaped(words: str) -> str:
    """The content of an XML or HTML element."""
    return escape(_NOT_XML.sub(" ", words), quote=False)


def attribute(words: str) -> str:
    """What goes between an attribute's double quotes."""
    return _OPENER.sub(lambda found: f"&#{ord(found[0])};", escaped(words).replace('"', "&quot;"))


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
    body = f"<thead><tr>{header}</tr></thead><tbody>{rows}</tbody>"
    return f'<table class="{content.kind}">{body}</table>'
