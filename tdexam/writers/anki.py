"""An Anki package for each paper: a deck for each topic, of recall cards and worked problems."""

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from itertools import count
from typing import NamedTuple
from zlib import crc32

import genanki

from tdexam.paper import Paper, Question
from tdexam.templates import Templates
from tdexam.writers import Output
from tdexam.writers.archives import write_zip
from tdexam.writers.html import questions as html

# Anki updates a note only while this id and the fields stay as they are.
_MODEL_ID = 1_730_412_859
_FIELDS = ("Front", "Back")
_SIDES = {"qfmt": "{{Front}}", "afmt": '{{FrontSide}}<hr id="answer">{{Back}}'}
_FIRST_DECK_ID = 1 << 32


class _Note(NamedTuple):
    guid: str
    topic: str
    front: str
    back: str


class _Run(NamedTuple):
    """What one process's packages share."""

    stamp: int
    model: genanki.Model


@lru_cache(maxsize=1)
def _run(templates: Templates) -> _Run:
    fields, sides = [{"name": name} for name in _FIELDS], [{"name": "Card", **_SIDES}]
    model = genanki.Model(_MODEL_ID, "tdexam", fields, sides, templates.render("anki.css.j2"))
    return _Run(int(time.time()), model)


def write_paper(paper: Paper, output: Output) -> int:
    stamp, model = _run(output.templates)
    decks: dict[str, genanki.Deck] = {}
    # Anki would import both of two notes with one GUID.
    for note in {note.guid: note for note in _notes(paper, output)}.values():
        name = _deck_name(output.topics.get(note.topic.lower(), note.topic), output.templates)
        key = name.casefold()
        if key not in decks:
            decks[key] = genanki.Deck(_FIRST_DECK_ID + crc32(key.encode()), name)
        decks[key].add_note(genanki.Note(model, [note.front, note.back], guid=note.guid))
    # Package.write_to_file would leave a copy of the answers in the temporary folder.
    with closing(sqlite3.connect(":memory:")) as database:
        package = genanki.Package(list(decks.values()))
        package.write_to_db(database.cursor(), stamp, count(stamp * 1000))
        database.commit()
        collection = database.serialize()
    figures = {
        html.file_name(figure): figure.svg
        for question in paper.questions
        for figure in (*question.figures, *question.solution.figures)
    }
    files = {
        "collection.anki2": [collection],
        "media": [json.dumps(dict(enumerate(figures))).encode()],
        **{str(number): [svg.encode()] for number, svg in enumerate(figures.values())},
    }
    write_zip(output.answers(paper, "decks", "cards.apkg"), files)
    return stamp


def finish(stamps: Sequence[int], output: Output) -> None:
    """Anki takes a correction only if its stamp is a later second, so this one must run out."""
    _run.cache_clear()
    time.sleep(min(1, max(0, max(stamps, default=0) + 1 - time.time())))


def _notes(paper: Paper, output: Output) -> Iterator[_Note]:
    for card in output.cards:
        sides = (f"<p>{html.printed(side)}</p>" for side in (card.front, card.back))
        yield _Note(_guid("card", card.id.lower()), card.topic, *sides)
    for question in paper.questions:
        yield _problem(question, output.templates)


@lru_cache(maxsize=1024)
def _guid(kind: str, identity: str) -> str:
    guid: str = genanki.guid_for("tdexam", kind, identity)
    return guid


def _problem(question: Question, templates: Templates) -> _Note:
    fields = [html.ReplyBox(part.hint, html.lettered_options(part)) for part in question.parts]
    front = html.asked(question, fields, templates, "")
    front += html.forecast(question, templates, slice(0, 1))
    back = html.answers(question, templates, lettered=True)
    back += html.forecast(question, templates, slice(1, 2)) + html.working(question, templates, "")
    return _Note(_guid("problem", question.variant), question.topic, front, back)


@lru_cache(maxsize=256)
def _deck_name(topic: str, templates: Templates) -> str:
    """Two colons would start a sub-deck, so a topic's own become the one sign that looks alike."""
    words = templates.words("platforms")
    name = " ".join(topic.split()).replace("::", "∷").strip(": ") or words("anki.no_topic")
    return f"{words('anki.deck')}::{name}"
