from tdexam.figures.raster import SCALE, png
from tests.figures.cases import DRAWINGS, drawn


def test_a_png_is_the_figure_at_a_fixed_scale():
    for figure in (drawn(each, True, 4)[0] for each in DRAWINGS):
        picture = png(figure)
        assert picture.startswith(b"\x89PNG")
        size = int.from_bytes(picture[16:20]), int.from_bytes(picture[20:24])
        assert size == (figure.width * SCALE, figure.height * SCALE)


def test_a_png_has_its_lettering_and_the_same_bytes_each_time():
    (figure,) = drawn(DRAWINGS[0], False, 1)
    first = png(figure)
    png.cache_clear()
    assert png(figure) == first
    assert png(figure._replace(svg=figure.svg.replace(">target<", ">aim<"))) != first
