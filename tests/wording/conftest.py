import pytest

import tdexam
from tests.banks import write_bank


@pytest.fixture
def shown(tmp_path):
    def show(row, **options):
        text = tdexam.show(row["id"], bank=write_bank(tmp_path, row), seed=1, **options)
        return " ".join(text.split())

    return show
