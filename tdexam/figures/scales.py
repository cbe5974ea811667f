"""From values to pixels."""

from collections.abc import Iterable
from math import ceil, floor, log10

from tdexam.figures.sketch import Crowded
from tdexam.notation.numbers import Fraction

# Past this, either way, a span of values has no label short enough to print.
_VAST = 10**18


class Scale:
    """Puts the least value at `start` and the greatest at `end`; equal values go half way."""

    def __init__(self, values: Iterable[Fraction], start: float, end: float) -> None:
        ordered = sorted(values)
        self.low, self.high = ordered[0], ordered[-1]
        span = self.high - self.low
        if (span and not span * _VAST > 1) or span > _VAST:
            raise Crowded
        self._span = float(span)
        self._start = start if span else (start + end) / 2
        self._rate = (end - start) / self._span if span else 0.0

    def __call__(self, value: Fraction) -> float:
        # Subtracting first, and exactly, keeps a tiny difference between two huge values.
        return self._start + float(value - self.low) * self._rate

    def ticks(self, most: int) -> list[Fraction]:
        """Round values within the scale, at most `most` steps apart from first to last."""
        if not self._span:
            return [self.low]
        power = floor(log10(self._span / most))
        times = next(n for n in (1, 2, 5, 10) if n * 10.0**power * most >= self._span * 0.999)
        step = Fraction(times * 10**power) if power >= 0 else Fraction(times, 10**-power)
        return [n * step for n in range(ceil(self.low / step), floor(self.high / step) + 1)]
