"""Words each part: what it asks, and how to reply."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from tdexam.bank.model import FIRST_ERROR, OPTION, Ask, Problem
from tdexam.core.quantities import form_of
from tdexam.core.scenario import WORD_SETTINGS
from tdexam.core.steps import Symbol
from tdexam.notation import numbers
from tdexam.notation.expressions import Const, Ref, refs
from tdexam.notation.formulas import math
from tdexam.notation.phrases import Phrase
from tdexam.notation.text import Span, Text, prose, variable
from tdexam.paper import LETTERS, Answer, Block, Part, Table
from tdexam.variants.parts import label
from tdexam.variants.variant import Variant, is_right, printed
from tdexam.wording.mentions import mentions, names_method, wording_of
from tdexam.wording.stories import Story
from tdexam.wording.tables import paragraph


def as_issued(variant: Variant, index: int, result: Answer | None = None) -> Answer | None:
    """A part's answer, or another result, as it is replied: by letter where there are options."""
    if index not in variant.options:
        return variant.answers[index] if result is None else result
    if result is None:
        return frozenset(LETTERS[position] for position in variant.right_options(index))
    options, decimals = variant.options[index], variant.asks[index].decimals
    fits = [LETTERS[at] for at, option in enumerate(options) if is_right(option, result, decimals)]
    return frozenset(fits[:1]) or None


def parts(story: Story, number: int) -> Iterator[Part]:
    variant, words, symbols = story.variant, story.words, story.symbols
    for index, ask in enumerate(variant.asks):
        answer = as_issued(variant, index)
        assert answer is not None
        prompt = _prompt(story, ask)
        hint = _rounding_hint(story, ask)
        part = Part(label(number, index), prompt, hint, ask.marks, "number", answer, ask.decimals)
        if index in variant.options:
            options = tuple(_option(story, ask, option) for option in variant.options[index])
            part = part._replace(kind="choice", options=options, hint=words("hints.choice"))
        elif isinstance(answer, frozenset):
            names = [symbols.say(word) for word in variant.words(index)]
            names = names if len(names) > 1 else []
            several = isinstance(variant.trace[ask.expr], frozenset)
            hint = words("hints.words" if several else "hints.word", words=", ".join(names))
            part = part._replace(
                kind="words" if several else "word",
                answer=frozenset(map(symbols.say, answer)),
                options=tuple(map(prose, names)),
                hint=hint if names else "",
            )
        yield part._replace(in_table=True) if ask.table and not ask.choice else part


def _rounding_hint(story: Story, ask: Ask) -> str:
    words, decimals = story.words, ask.decimals
    return story.problem.notes.keep(
        ("hint", words, decimals),
        lambda: words.counted("hints.decimals", decimals) if decimals else words("hints.whole"),
    )


def _option(story: Story, ask: Ask, option: Answer) -> Text:
    if not isinstance(option, frozenset):
        return prose(numbers.typeset(numbers.fixed(option, ask.decimals)))
    (word,) = option
    if ask.expr.key == OPTION:
        return story.fill(story.problem.options[int(word)])
    return prose(story.symbols.say(word))


def _prompt(story: Story, ask: Ask) -> Text:
    if ask.prompt:
        return _with_what_ifs(story, ask, story.fill(ask.prompt))
    key = ("prompt", story.words, ask.expr)
    if isinstance(ref := ask.expr, Ref):
        usual = story.trace.runs.notes.keep(key, lambda: _usual_prompt(story, ref))
        prompt = _with_what_ifs(story, ask, usual)
    else:
        prompt = _sum_prompt(story, ask)
    is_a_repair = story.problem.plants_error and ask.expr.key != FIRST_ERROR
    return story.words.text("prompts.corrected", prompt=prompt) if is_a_repair else prompt


def _sum_prompt(story: Story, ask: Ask) -> Text:
    """`x − V(A)`: a letter stands for each result, since its symbol would not say when."""
    results = {r.key: r for r in refs(ask.expr) if r.run or r.key not in story.problem.givens}
    free = [letter for letter in "xyzuvabcdfghjkm" if letter not in story.problem.givens]
    letters = {
        key: variable(free[at] if len(results) <= len(free) else f"{free[0]}{at + 1}")
        for at, key in enumerate(results)
    }
    sums = math(ask.expr, lambda leaf, _: letters.get(leaf.key) or story.name(leaf))
    legend = [
        story.words.text(
            "prompts.letter", letter=letters[key], prompt=_prompt(story, ask._replace(expr=ref))
        )
        for key, ref in results.items()
    ]
    return paragraph(
        [story.words.text("prompts.sum" if legend else "prompts.value", symbol=sums), *legend]
    )


def _with_what_ifs(story: Story, ask: Ask, prompt: Text) -> Text:
    if not story.problem.what_ifs:
        return prompt
    runs = dict.fromkeys(ref.run for ref in refs(ask.expr) if ref.run)
    changes = [each for run in runs for each in what_if(story, run, ask.prompt)]
    return (
        story.words.text("prompts.what_if", prompt=prompt, changes=commas(changes))
        if changes
        else prompt
    )


def commas(texts: Sequence[Text]) -> Text:
    return tuple(span for text in texts for span in (Span(", "), *text))[1:]


def what_if(story: Story, run: str, beside: Phrase | None = None) -> list[Text]:
    """A what-if's changes in words. Beside a teacher's wording, only those that it leaves out."""
    problem, words, symbols = story.problem, story.words, story.symbols
    changes = []
    for key, (ref, formula, _) in problem.what_ifs[run].givens.items():
        assert formula
        if beside and problem.notes.keep(
            (run, key, beside), partial(_is_said, problem, run, key, beside)
        ):
            continue
        if key == "method":
            changes.append(words.text("what_ifs.method", method=symbols.say(formula.value({}))))
        elif key in WORD_SETTINGS:
            changes.append(words.text(f"what_ifs.{key}.{formula.value({})}"))
        else:
            changes.append(words.text("what_ifs.value", change=story.equation(ref, formula)))
    return changes


def _is_said(problem: Problem, run: str, key: str, prompt: Phrase) -> bool:
    formula = problem.what_ifs[run].givens[key].formula
    assert formula
    named = {ref.key for expr in printed(problem) for ref in refs(expr)}
    if f"{run}.{key}" in named:
        return True
    if not isinstance(formula, Const):
        return {ref.key for ref in refs(formula)} <= named - {key}
    if key == "method":
        return names_method(prompt.source, formula.constant)
    if key in WORD_SETTINGS:
        return formula.constant.replace("-", " ") in prompt.source.lower().replace("-", " ")
    # A small whole number may be in the story for any reason.
    return mentions(
        prompt.source if formula.constant in (0, 1, 2) else wording_of(problem), formula.constant
    )


def _usual_prompt(story: Story, ref: Ref) -> Text:
    words, runs = story.words, story.trace.runs
    if ref.key in (OPTION, FIRST_ERROR):
        return words.text(f"prompts.{ref.key}")
    if ref.key in ("method", *WORD_SETTINGS):
        return words.text("prompts.method" if ref.key == "method" else "prompts.convention")
    symbol = story.name(ref)
    if Ref(ref.name, ref.args).key in story.problem.givens:
        starting = ref.name in ("V", "Q") and bool(runs.main.method)
        return words.text("prompts.starting" if starting else "prompts.value", symbol=symbol)
    run = runs.by_name[ref.run]
    names = run.names(ref)
    form = form_of(ref.name, len(names))
    fields = {letter: story.symbols.say(name) for letter, name in zip(form, names, strict=False)}
    if fields.get("k", "").lower() == "last":
        fields["k"] = str(sum(map(len, run.work.episodes)))
    if fields.get("e", "").lower() == "last":
        fields["e"] = str(len(run.work.after_episode))
    if ref.name == "trace":
        symbol = story.symbols.symbol(Symbol("e", names[1:]))
    planning = not run.work.episodes
    settled = run.method == "batch TD" or (planning and "sweeps" not in run.givens)
    cases = [
        ("n_step", "n" in fields),
        ("alone", len(run.work.moves) == len(run.work.episodes) == 1),
        ("settled", settled),
        ("model", planning),
    ]
    keys = [f"prompts.{ref.name}.{case}" for case, holds in [*cases, ("usual", True)] if holds]
    key = next((key for key in keys if key in words), "prompts.value")
    return words.text(key, symbol=symbol, **fields)


def fill_tables(story: Story, number: int) -> Iterator[Block]:
    """For each table asked for, its wording and a grid of the parts' labels."""
    numbered = enumerate(story.variant.asks)
    for table, group in groupby(numbered, key=lambda each: not each[1].choice and each[1].table):
        if not table:
            continue
        cells = {_place(story, ask): prose(label(number, index)) for index, ask in group}
        rows = list(dict.fromkeys(row for row, _ in cells))
        columns = list(dict.fromkeys(column for _, column in cells))
        wording = story.fill(table.prompt) if table.prompt else story.words.text("prompts.table")
        yield _with_what_ifs(story, table, wording)
        if len(columns) > max(len(rows), 6):
            cells = {(column, row): cell for (row, column), cell in cells.items()}
            rows, columns = columns, rows
        body = tuple((row, *(cells.get((row, column), ()) for column in columns)) for row in rows)
        yield Table(((), *columns), body, "fill")


def _place(story: Story, cell: Ask) -> tuple[Text, Text]:
    """A cell's row and column headings: when down the side, and what across the top."""
    ref, words, symbols = cell.expr, story.words, story.symbols
    assert isinstance(ref, Ref)
    form = form_of(ref.name, len(ref.args))
    at = dict(zip(form, ref.names, strict=True))
    planning = not story.trace.runs.by_name[ref.run].work.episodes
    entry = tuple(at[letter] for letter in "sa" if letter in at)
    if ref.name in ("after", "after_step", "trace"):
        unit = "step" if "k" in at else "sweep" if planning else "episode"
        name = "e" if ref.name == "trace" else "VQ"[len(entry) - 1]
        when = words.text(f"tables.{'at' if name == 'e' else 'after'}_{unit}", number=ref.names[0])
        return when, (symbols.symbol(Symbol(name, entry)),)
    if "k" in at:
        when = words.text(f"tables.at_{'outcome' if planning else 'step'}", number=at["k"])
        return when, words.text(
            f"tables.of.{ref.name}" if f"tables.of.{ref.name}" in words else "tables.of.new"
        )
    if len(entry) == 2:
        return prose(symbols.say(entry[0])), (
            symbols.symbol(Symbol("Q2" if ref.name == "final_q2" else "Q", ("*", entry[1]))),
        )
    return words.text("tables.of.final"), (story.name(ref),)
