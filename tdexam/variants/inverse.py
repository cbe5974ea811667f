"""Works backwards: the value of a given that makes a result come out as stated."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

from tdexam.core.equations import eliminate
from tdexam.core.givens import RATES
from tdexam.errors import TdexamError
from tdexam.notation.expressions import Value
from tdexam.notation.numbers import Fraction

Guess = Mapping[str, Value]
_ITERATIONS = 12
_NEAT = 10_000
_NUDGES = [Fraction(1, 10), Fraction(1, 2), *map(Fraction, (1, 2, 5, 10, 30, 100, 1000))]


def find_roots(
    keys: Sequence[str], residuals: Callable[[Guess], Sequence[Fraction]], exact: bool = True
) -> dict[str, Fraction] | None:
    """Values that make every residual 0, by Newton's method over exact numbers.

    A linear equation takes one step. Any other is solved only if its root is a plain fraction,
    or if a very close one will do.
    """
    for start in (Fraction(1, 2), Fraction(100), Fraction(-100)):
        guess = {key: Fraction(1, 2) if key in RATES else start for key in keys}
        with suppress(ZeroDivisionError, TdexamError):
            if (found := _newton(guess, residuals, exact)) is not None:
                return found
    return None


def _newton(
    guess: dict[str, Fraction], residuals: Callable[[Guess], Sequence[Fraction]], exact: bool
) -> dict[str, Fraction] | None:
    nudge = Fraction(1, 10**6)
    for _ in range(_ITERATIONS):
        here = residuals(guess)
        moved = {key: residuals(guess | {key: x - nudge}) for key, x in guess.items()}
        slopes = [{key: (y - moved[key][i]) / nudge for key in guess} for i, y in enumerate(here)]
        equations = {
            own: (-y, {key: (key == own) - slope for key, slope in row.items()})
            for own, y, row in zip(guess, here, slopes, strict=True)
        }
        steps = eliminate(equations, Fraction(1))
        guess = {key: x + steps[key] for key, x in guess.items()}
        if not any(residuals(guess)):
            return guess
        neat = {key: x.limit_denominator(_NEAT) for key, x in guess.items()}
        if not any(residuals(neat)):
            return neat
        guess = {key: x.limit_denominator(10**15) for key, x in guess.items()}
        if not exact and max(map(abs, steps.values())) < nudge**2:
            return guess
    return None


def is_only_root(
    key: str, root: Fraction, decimals: int, miss: Callable[[Fraction], Fraction]
) -> bool:
    """Whether `miss` keeps one sign on each side of the root, over the given's whole range.

    A rate is scanned in twentieths; any other given from a unit of rounding out to 1000 away.
    """
    signs = set()
    for other in _probes(key, root, decimals):
        with suppress(TdexamError):  # Such a value is outside the formula's domain.
            difference = miss(other)
            signs.add(None if not difference else (difference > 0) == (other > root))
    return len(signs) == 1 and None not in signs


def _probes(key: str, root: Fraction, decimals: int) -> Iterator[Fraction]:
    unit = Fraction(1, 10**decimals)
    if key in RATES:
        rates = [root - unit, root + unit, *(Fraction(n, 20) for n in range(21))]
        yield from (x for x in rates if 0 <= x <= 1 and x != root and (x or key != "alpha"))
    else:
        yield from (root + side * nudge for nudge in (unit, *_NUDGES) for side in (-1, 1))
        yield from [-root] if root else []
