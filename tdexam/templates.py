"""The files that hold every word and layout a student sees, and a teacher's overrides of them."""

import tomllib
from collections.abc import Mapping
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tdexam import limits
from tdexam.data import bundled
from tdexam.errors import Faults, Place, TdexamError, suggest
from tdexam.notation.phrases import Phrase
from tdexam.notation.text import Span, Text, plain, prose

if TYPE_CHECKING:
    from jinja2 import Environment

Field = Text | Span | str | int


class Words:
    """One .toml file of phrases. A phrase may hold `$LaTeX$` and `{fields}`."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self.sources = sources
        self._phrase = cache(lambda key: Phrase(sources[key]))
        # Paper after paper repeats the same few phrases.
        self._plain = lru_cache(1024)(lambda key, /, **fields: plain(self.text(key, **fields)))

    def __contains__(self, key: str) -> bool:
        return key in self.sources

    def text(self, key: str, /, **fields: Field) -> Text:
        return self._phrase(key).fill({name: _as_text(field) for name, field in fields.items()})

    def __call__(self, key: str, /, **fields: Field) -> str:
        return self._plain(key, **fields)

    def counted(self, key: str, count: object, /, **fields: Field) -> str:
        """The phrase `key.one` for a count of 1, and otherwise `key.other`."""
        return self(f"{key}.{'one' if str(count) == '1' else 'other'}", count=str(count), **fields)


def _as_text(field: Field) -> Text:
    if isinstance(field, str | int):
        return prose(str(field))
    return (field,) if isinstance(field, Span) else field


class Templates:
    """The bundled files, under `overrides` by name. A .toml one need hold only its changes."""

    def __init__(self, overrides: Mapping[str, str] | None = None) -> None:
        self.overrides = dict(overrides or {})
        self._words: dict[str, Words] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Templates, (self.overrides,)

    def source(self, name: str) -> str:
        return self.overrides[name] if name in self.overrides else _bundled_text(name)

    def words(self, topic: str) -> Words:
        """The phrases of `<topic>.toml`, under dotted keys."""
        if topic not in self._words:
            name = f"{topic}.toml"
            changed = _phrases(name, self.overrides.get(name, ""))
            self._words[topic] = Words(_phrases(name, _bundled_text(name)) | changed)
        return self._words[topic]

    @cached_property
    def labels(self) -> Words:
        return self.words("labels")

    @cached_property
    def _jinja(self) -> "Environment":
        from jinja2 import FunctionLoader, StrictUndefined
        from jinja2.sandbox import SandboxedEnvironment

        return SandboxedEnvironment(
            loader=FunctionLoader(self.source),
            autoescape=lambda name: ".html" in (name or "") or ".xml" in (name or ""),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )

    def render(self, name: str, /, **context: Any) -> str:
        """Lay out a page. Jinja is given finished text, and never evaluates a bank's cells."""
        try:
            return self._jinja.get_template(name).render(context)
        except Exception as error:
            if not any(file.endswith(".j2") for file in self.overrides):
                raise
            place = Place(getattr(error, "name", None) or name, line=getattr(error, "lineno", 0))
            raise template_failure(error, place) from None


def template_failure(reason: object, place: Place) -> TdexamError:
    remedy = "Compare it with the bundled template (`tdexam templates DIR` writes them)."
    return TdexamError(f"the template fails: {reason}. {remedy}", place)


def bundled_names() -> list[str]:
    return sorted(path.name for path in bundled("templates").iterdir() if path.is_file())


@cache
def _bundled_text(name: str) -> str:
    return (bundled("templates") / Path(name).name).read_text(encoding="utf-8")


def _phrases(name: str, source: str) -> dict[str, str]:
    def flatten(table: dict[str, Any], prefix: str) -> dict[str, str]:
        found: dict[str, str] = {}
        for key, value in table.items():
            nested = isinstance(value, dict)
            found |= flatten(value, f"{prefix}{key}.") if nested else {prefix + key: str(value)}
        return found

    try:
        return flatten(tomllib.loads(source), "")
    except tomllib.TOMLDecodeError as error:
        raise TdexamError(f"{error}. Write each line as key = 'text'.", Place(name)) from None


def read_templates(folder: Path | str | None) -> Templates:
    """Read a folder of overrides, and check it before anything is made."""
    if folder is None:
        return Templates()
    if not Path(folder).is_dir():
        raise TdexamError("no such folder. `tdexam templates DIR` makes one.", Place(str(folder)))
    overrides, faults, known = {}, Faults(), bundled_names()
    for path in sorted(Path(folder).iterdir()):
        with faults.at(Place(str(path))):
            if path.name in known:
                overrides[path.name] = _read(path)
                if path.suffix == ".toml":
                    _check_phrases(path, overrides[path.name], faults)
            elif path.suffix in (".toml", ".j2", ".typ") and not path.name.startswith("."):
                raise TdexamError(f"no template has this name. {suggest(path.name, known)}")
    if not overrides and not faults.errors:
        faults.add(f"the folder holds no template. {suggest('', known)}", Place(str(folder)))
    faults.raise_any()
    # A file left as it was copied is no override, and follows later releases.
    return Templates({n: text for n, text in overrides.items() if text != _bundled_text(n)})


def _read(path: Path) -> str:
    if path.stat().st_size > limits.FILE_BYTES:
        raise TdexamError(f"the file is over {limits.FILE_BYTES:,} bytes. Shorten it.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise TdexamError("the file is not UTF-8. Save it again as UTF-8.") from None


def _check_phrases(path: Path, source: str, faults: Faults) -> None:
    originals = _phrases(path.name, _bundled_text(path.name))
    for key, phrase in _phrases(str(path), source).items():
        with faults.at(Place(str(path), column=key)):
            if key not in originals:
                raise TdexamError(f"unknown key. {suggest(key, originals, 'Remove it.')}")
            fields = Phrase(originals[key]).holes
            for field in Phrase(phrase).holes:
                if field not in fields:
                    remedy = suggest(field, fields) if fields else "This phrase takes none."
                    raise TdexamError(f'unknown field "{field}". {remedy}')
