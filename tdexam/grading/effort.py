"""Tells follow-through from replies that agree with one another at no cost.

"Old value, 0, old value" is consistent for any numbers, and so is a row of zeros. What they share
is that both a reply and every slip that it rests on can be copied from the question, or are 0.
"""

from collections.abc import Collection, Sequence

from tdexam.core.givens import RATES
from tdexam.core.steps import Step
from tdexam.notation.expressions import Value
from tdexam.notation.numbers import Fraction
from tdexam.paper import Answer
from tdexam.variants.variant import Variant

_UPDATES = ("new", "credit", "weight")


def shows_no_work(
    variant: Variant, earlier: Sequence[Answer | None], astray: Collection[int], reply: Answer
) -> bool:
    """For a reply that follows from the earlier ones. `astray` are those that are not the key."""
    pinned = {variant.step(at): at for at, pin in enumerate(earlier) if isinstance(pin, Fraction)}
    copies: set[Value | None] = {Fraction(0)}
    slips, seen, pending = [], set[Step](), [variant.step(len(earlier))]
    while pending:
        step = pending.pop()
        if step in seen:
            continue
        seen.add(step)
        if pinned.get(step) in astray:
            slips.append(earlier[pinned[step]])
            if step.kind in _UPDATES:
                copies.add(_before(variant, step))
        elif step in pinned:
            copies.add(earlier[pinned[step]])
        elif step.kind in ("given", "reward") and not step.inputs():
            if step.symbol.name not in RATES:
                copies.add(variant.trace.values.get(step))
        else:
            pending += step.inputs()
    costless = isinstance(reply, frozenset) or reply in copies
    return costless and bool(slips) and copies.issuperset(slips)


def _before(variant: Variant, update: Step) -> Value | None:
    """The value that an entry had at the start."""
    old = update.names.get("old")
    while isinstance(old, Step) and old.kind in _UPDATES:
        old = old.names.get("old")
    return variant.trace.values.get(old)
