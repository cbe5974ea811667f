import pytest

from tdexam.notation.text import Span, prose
from tdexam.paper import Table
from tdexam.writers.html import attribute, with_mathjax
from tdexam.writers.html.questions import printed
from tdexam.writers.page.typesetting import block
from tests.writers.platforms import MARKUP, Page


@pytest.mark.parametrize("printer", [printed, block])
def test_markup_in_prose_stays_text(printer):
    page = Page(printer(prose(MARKUP)))
    assert page.text == MARKUP
    assert page.tags <= {"p", "span"}


@pytest.mark.parametrize(
    "markup",
    [r"\(", r"\[", r"\begin", "$$", "[$]", "[latex]", "[sound:a]", "{#1}", "{1:NM:", "{{", "@@"],
)
def test_no_platform_finds_its_markup_in_prose_wherever_the_spans_break(markup):
    for at in range(len(markup)):
        source = printed((Span(markup[:at]), Span(markup[at:])))
        assert markup not in source
        assert Page(source).text == markup


@pytest.mark.parametrize("tex", ["a<b>c", r"\newcommand{\f}[1]{#1}", "x^{1:NM:=2}", "a & b"])
def test_mathjax_gets_the_tex_as_written_and_moodle_sees_no_gap(tex):
    source = with_mathjax(Span("", tex))
    assert Page(source).formulas == [tex]
    assert "{#" not in source
    assert "{1:" not in source


def test_an_attribute_stays_text():
    source = f'<img alt="{attribute(MARKUP + chr(34))}">'
    assert Page(source).pictures == [{"alt": MARKUP + '"'}]
    assert not any(markup in source for markup in ("{#1}", r"\(", "]]>"))


def test_a_table_names_its_kind_and_its_walls():
    table = Table((prose("A"), prose("B")), ((None, (Span("x", "x"),)),), "grid")
    assert block(table) == (
        '<div class="wide"><table class="grid"><thead><tr><th>A</th><th>B</th></tr></thead>'
        '<tbody><tr><td class="wall"></td><td><math aria-label="x"><mi>x</mi></math></td>'
        "</tr></tbody></table></div>"
    )


def test_a_character_that_would_spoil_an_import_becomes_a_space():
    assert with_mathjax(Span("a\x1fb\x00c\uffff")) == "a b c "
