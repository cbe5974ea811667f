"""A figure as a PNG, for the formats that cannot show SVG."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from tdexam.paper import Figure

if TYPE_CHECKING:
    from typst import Fonts

# Pixels of the PNG to each CSS pixel of the figure, so that it stays sharp on a dense screen.
SCALE = 2
_PAGE = b"""#set page(width: auto, height: auto, margin: 0pt)
#image(bytes(sys.inputs.svg), format: "svg", width: float(sys.inputs.width) * 1pt)"""
# Anything but Latin, Greek, Cyrillic, punctuation and mathematical signs.
_NEEDS_SYSTEM_FONT = re.compile("[^\x00-\u04ff\u1d00-\u22ff]")


@cache
def _fonts(system: bool) -> "Fonts":
    from typst import Fonts

    return Fonts(include_system_fonts=system)


@lru_cache(maxsize=256)
def png(figure: Figure) -> bytes:
    """Render a figure at `SCALE` times its size, to be shown at its own."""
    import typst

    picture = typst.compile(
        _PAGE,
        font_paths=_fonts(bool(_NEEDS_SYSTEM_FONT.search(figure.svg))),
        format="png",
        ppi=72 * SCALE,
        sys_inputs={"svg": figure.svg, "width": str(figure.width)},
    )
    assert isinstance(picture, bytes)
    return picture
