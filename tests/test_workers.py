from functools import partial

import pytest

from tdexam import TdexamError
from tdexam.workers import Workers, parallel_map


def halving(refused):
    def halve(number):
        if number == refused:
            raise TdexamError(f"not {number}")
        return number / 2

    return halve


@pytest.mark.parametrize("workers", [1, 3])
def test_results_keep_their_order_and_progress_reaches_the_end(workers):
    told = []
    pool = Workers(workers, lambda *done: told.append(done))
    assert parallel_map(partial(halving, None), iter(range(200)), 200, 8, pool) == [
        n / 2 for n in range(200)
    ]
    assert told[-1] == (200, 200)


@pytest.mark.parametrize("refused", [0, 150])
def test_an_error_in_any_process_ends_the_run_quietly(refused, capfd):
    with pytest.raises(TdexamError, match=f"not {refused}"):
        parallel_map(partial(halving, refused), range(200), 200, 8, Workers(2))
    assert capfd.readouterr().err == ""
