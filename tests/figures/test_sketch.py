"""What holds for every kind of figure, whatever its numbers."""

import re
from xml.etree import ElementTree

import pytest

from tdexam.figures.chain import Route, episodes
from tdexam.figures.sketch import Crowded
from tdexam.figures.states import State
from tdexam.notation.text import prose
from tests.figures.cases import DRAWINGS, LETTERING, a_number_line, drawn
from tests.figures.reading import SVG, boxes, faults, labels

each_kind = pytest.mark.parametrize("drawing", DRAWINGS)
# A label's ink: the browser's width, between the tops of capitals and the tails of letters.
MEASURE = """() => [...document.querySelectorAll("svg")].map(svg => {
    const frame = svg.getBoundingClientRect();
    return [...svg.querySelectorAll("text")].map(text => {
        const box = text.getBoundingClientRect();
        const size = parseFloat(getComputedStyle(text).fontSize);
        const base = text.y.baseVal[0].value + text.getCTM().f;
        const sides = [box.left - frame.left, box.right - frame.left];
        return [text.textContent, [sides[0], base - 0.75 * size, sides[1], base + 0.25 * size]];
    });
})"""


@each_kind
@pytest.mark.parametrize("awkward", [False, True])
def test_labels_neither_collide_nor_leave_the_frame(drawing, awkward):
    figures = drawn(drawing, awkward, 100)
    # Refusing to draw would also avoid collisions.
    assert len(figures) >= (100 if drawing is a_number_line else 45 if awkward else 85)
    for figure in figures:
        assert figure.width <= 520
        assert faults(figure, list(boxes(figure))) == [], figure.alt


def test_labels_keep_apart_in_a_browser_with_its_own_fonts(chromium):
    from playwright.sync_api import sync_playwright

    figures = [f for each in DRAWINGS for awkward in (0, 1) for f in drawn(each, awkward, 10)]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_content("".join(f"<p>{figure.svg}</p>" for figure in figures))
        measured = page.evaluate(MEASURE)
    for figure, found in zip(figures, measured, strict=True):
        assert faults(figure, found) == [], figure.alt


@each_kind
def test_a_figure_stands_alone_and_can_share_a_page(drawing):
    for figure in drawn(drawing, True, 20):
        root = ElementTree.fromstring(figure.svg)
        assert root.get("viewBox") == f"0 0 {figure.width} {figure.height}"
        assert root.get("aria-label") == figure.alt
        assert root[0].attrib == {
            "width": str(figure.width),
            "height": str(figure.height),
            "fill": "#fff",
        }
        for element in root.iter():
            tag = element.tag.removeprefix(SVG)
            assert tag in ("svg", "g", "rect", "path", "circle", "text", "tspan")
            assert element.attrib.keys().isdisjoint({"id", "class", "style", "href"})
        assert not re.search(r"-\d", " ".join([*labels(figure), figure.alt]))


@each_kind
def test_the_same_numbers_give_the_same_bytes(drawing):
    assert drawn(drawing, True, 10) == drawn(drawing, True, 10)


def between(name):
    states = [State(prose(name)), State(prose("end"), True)]
    return episodes([Route(states, [prose("1")], [()])], LETTERING)


@pytest.mark.parametrize("name", ["<script>", "#panic()", "]]>", '"a" & {b}', "*_$x$", "市中心"])
def test_a_name_stays_text(name):
    assert name in labels(between(name))
    assert name in between(name).alt


def test_a_control_character_does_not_break_the_xml():
    assert "a b" in labels(between("a\x0bb"))


def test_a_name_too_long_for_the_page_is_refused_rather_than_shrunk():
    with pytest.raises(Crowded):
        between("a very long name " * 6)
