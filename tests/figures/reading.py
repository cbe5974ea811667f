"""Reads an SVG back, with none of the drawing code's own measurements."""

import re
from itertools import combinations
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"


def elements(figure, tag):
    return list(ElementTree.fromstring(figure.svg).iter(SVG + tag))


def labels(figure):
    return ["".join(text.itertext()) for text in elements(figure, "text")]


def _ems(text):
    """Roughly the widths of Times."""
    return sum(1 if ord(c) > 0x2E7F else 0.25 if c in " .,:ijltfr()[]-" else 0.5 for c in text)


def boxes(figure):
    """Each label with its left, top, right and bottom in the frame."""
    (group,) = elements(figure, "g")
    dx, dy = map(float, re.findall(r"-?\d+", group.get("transform")))
    for text in group.iter(SVG + "text"):
        size = float(text.get("font-size", group.get("font-size")))
        scripts = "".join("".join(span.itertext()) for span in text if span.get("font-size"))
        label = "".join(text.itertext())
        width = (_ems(label) - 0.3 * _ems(scripts)) * size
        share = {"start": 0, "middle": 0.5, "end": 1}[text.get("text-anchor", "middle")]
        left, base = float(text.get("x")) + dx - share * width, float(text.get("y")) + dy
        yield label, (left, base - 0.75 * size, left + width, base + 0.25 * size)


def faults(figure, found):
    """The labels that leave the frame, and the pairs that overlap."""
    outside = [
        label
        for label, (left, top, right, bottom) in found
        if left < 0 or top < 0 or right > figure.width or bottom > figure.height
    ]
    return outside + [
        (one, other)
        for (one, a), (other, b) in combinations(found, 2)
        if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
    ]
