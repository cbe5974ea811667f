"""Keeps what holds for all the variants of a problem or a plan, for as long as that is kept."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

# Results, by their function and its further arguments.
Memo = dict[Any, Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])


def cached_in(memo_of: Callable[[Any], Memo]) -> Callable[[_Function], _Function]:
    """Make a decorator like `functools.cache`, which finds its memo from the first argument."""

    def decorate(function: _Function) -> _Function:
        @wraps(function)
        def cached(owner: Any, *args: Any) -> Any:
            memo, key = memo_of(owner), (function, *args)
            if key not in memo:
                memo[key] = function(owner, *args)
            return memo[key]

        return cast(_Function, cached)

    return decorate
