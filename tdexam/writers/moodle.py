"""Moodle XML: a category for each problem, and in it a cloze question for each variant."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from math import lcm

from tdexam.notation import numbers
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import Span
from tdexam.paper import Answer, Figure, Paper, Part, Question
from tdexam.templates import Templates
from tdexam.writers import Output, pools
from tdexam.writers.html import escaped
from tdexam.writers.html import questions as html
from tdexam.writers.labels import worth
from tdexam.writers.pools import Item, Pool

_FILE = "moodle.xml"
_FOLDER = "@@PLUGINFILE@@/"
_LONGEST_NAME = 200
# Replies are marked as tdexam marks them to this many decimals more than a part asks for.
_FINER = 4
# Every set of this many words is a list of 15.
_MOST_IN_A_LIST = 4
# Moodle decodes a gap's entities once, and then drops the backslash from `\}` and `\#`.
_LOSES_BACKSLASH = re.compile(r"\\(?=[}#])")
_ENDS_A_GAP = re.compile(r"[&}#~]|\\$")

# Each known wrong answer, with its feedback as it is written in a gap.
_Wrong = dict[Answer, str]


def write_paper(paper: Paper, output: Output) -> list[Item]:
    return [_item(question, output.templates) for question in paper.questions]


def finish(papers: Sequence[list[Item]], output: Output) -> None:
    with output.whole(_FILE).open("w", encoding="utf-8", newline="\n") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n')
        for pool in pools.pools(papers, output.templates):
            file.write(_category(pool, output))
            for name, item in pool.items:
                named = f"<name><text>{escaped(name)}</text></name>"
                file.write(f'<question type="cloze">{named}{item.xml}</question>\n')
        file.write("</quiz>\n")


def _category(pool: Pool, output: Output) -> str:
    path = "/".join(["$course$/top", _category_name(output.title), _category_name(pool.name)])
    how = {"count": str(pool.draw), "marks": numbers.exact(pool.marks)}
    info = _html("info", html.said(output.templates, "platforms", "moodle.draw", **how), ())
    named = f"<category><text>{escaped(path)}</text></category>"
    return f'<question type="category">{named}{info}</question>\n'


def _category_name(name: str) -> str:
    # Moodle drops whatever looks like a tag, and nests at a slash that is not doubled.
    text = name[:_LONGEST_NAME].replace("<", "＜").replace(">", "＞").replace("/", "//")
    # A slash at either end would pair up with the one between two names.
    return re.sub(r"^(?=/)|(?<=/)$", " ", text)


def _item(question: Question, templates: Templates) -> Item:
    # A gap's weight must be whole, so half marks double every weight in their question.
    scale = lcm(*(part.marks.denominator for part in question.parts))
    fields = [_field(question, index, scale, templates) for index in range(len(question.parts))]
    solution = (
        html.answers(question, templates, lettered=False)
        + html.forecast(question, templates)
        + html.working(question, templates, _FOLDER)
    )
    xml = _html("questiontext", html.asked(question, fields, templates, _FOLDER), question.figures)
    xml += _html("generalfeedback", solution, question.solution.figures)
    return Item(question.problem, question.marks, xml)


def _html(element: str, page: str, figures: Iterable[Figure]) -> str:
    files = "".join(
        f'<file name="{html.file_name(figure)}" path="/" encoding="base64">'
        f"{b64encode(figure.svg.encode()).decode()}</file>"
        for figure in figures
    )
    # The page's own text has every `>` escaped, so it cannot end the CDATA.
    return f'<{element} format="html"><text><![CDATA[{page}]]></text>{files}</{element}>'


def _field(question: Question, index: int, scale: int, templates: Templates) -> html.ReplyBox:
    part = question.parts[index]
    wrong = {
        answer: "#" + _in_gap(html.feedback(causes, templates))
        for answer, causes in question.wrong_answers_to(index)
    }
    hint = ""
    if part.kind == "number":
        kind, hint, replies = "NUMERICAL", part.hint, _numbers(question, part, wrong)
    elif offers := _offers(part):
        kind = "MULTICHOICE_V" if part.kind == "choice" else "MULTICHOICE"
        hint, replies = part.hint * (part.kind == "words"), _choices(part, offers, wrong)
    else:
        kind, hint, replies = "SHORTANSWER", pools.typed_hint(part, templates), _words(part, wrong)
    gap = f"{{{part.marks * scale}:{kind}:{'~'.join(replies)}}}"
    return html.ReplyBox(worth(templates.labels, part.marks, hint), gap)


@lru_cache(maxsize=4096)
def _in_gap(text: str) -> str:
    return _ENDS_A_GAP.sub(lambda found: f"&#{ord(found[0])};", _LOSES_BACKSLASH.sub(r"\\\\", text))


def _numbers(question: Question, part: Part, wrong: _Wrong) -> Iterator[str]:
    # Moodle takes the first answer that matches, and shows the first right one as the key.
    answer, decimals = part.answer, part.decimals
    assert isinstance(answer, Fraction)
    places = min(decimals + _FINER, pools.FLOAT_DIGITS - 1 - pools.whole_digits(answer))
    if places <= decimals:
        why = "its answer has more digits than Moodle keeps. Ask for fewer decimals"
        raise pools.refusal(_FILE, question, part, f"{why}, use smaller numbers")
    low, high = pools.accepted(answer, decimals, places)
    key = numbers.fixed(answer, decimals)
    middle = int(key.replace(".", "")) * 10 ** (places - decimals)
    yield f"={key}:{numbers.from_units(min(middle - low, high - middle), places)}"
    # Moodle sizes the box to its longest answer. This one is as long for 0 as for a third.
    yield "=" + ":".join([numbers.from_units(5 * n, places + 1) for n in (high + low, high - low)])
    reach = numbers.from_units(5, decimals + 1)
    for reply, feedback in wrong.items():
        if isinstance(reply, Fraction) and pools.whole_digits(reply) < pools.FLOAT_DIGITS:
            yield f"%0%{numbers.fixed(reply, decimals)}:{reach}{feedback}"


def _offers(part: Part) -> dict[frozenset[str], str]:
    """Every possible reply with its HTML; none where there are too many, or they are unknown.

    Tick boxes would give part of the mark for part of a tie, so each set of words is an option.
    """
    if part.kind == "choice":
        return {frozenset(name): html.printed(option) for name, option in part.choices}
    most = len(part.options) if part.kind == "words" else 1
    sizes = range(1, most + 1) if most <= _MOST_IN_A_LIST else ()
    sets = [each for size in sizes for each in combinations(part.replies, size)]
    offers = {frozenset(each): html.printed((Span(", ".join(each)),)) for each in sets}
    # One list with no right option would make Moodle refuse the whole file.
    return offers if part.answer in offers else {}


def _choices(part: Part, offers: dict[frozenset[str], str], wrong: _Wrong) -> Iterator[str]:
    assert isinstance(part.answer, frozenset)
    for reply, text in offers.items():
        right = reply <= part.answer if part.kind == "choice" else reply == part.answer
        yield f"={_in_gap(text)}" if right else f"%0%{_in_gap(text)}{wrong.get(reply, '')}"


def _words(part: Part, wrong: _Wrong) -> Iterator[str]:
    for reply, feedback in {part.answer: "", **wrong}.items():
        assert isinstance(reply, frozenset)
        for spelling in pools.word_spellings(part, reply):
            # A bare star would match any reply. A `>` is kept from ending the CDATA.
            text = _in_gap(spelling.replace("*", "\\*")).replace("<", "&#60;").replace(">", "&#62;")
            yield f"{'=' if reply == part.answer else '%0%'}{text}{feedback}"
