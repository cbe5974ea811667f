"""What has been worked out once about a problem or a plan, and holds for all its variants."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

_Note = TypeVar("_Note")


class Notes(dict[Hashable, Any]):
    def keep(self, key: Hashable, make: Callable[[], _Note]) -> _Note:
        """The note under this key, made if it is not there yet."""
        try:
            note: _Note = self[key]
        except KeyError:
            note = self[key] = make()
        return note
