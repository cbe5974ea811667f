import pytest

from tests.grading.classes import Exam, fixed_step


@pytest.fixture
def exam(tmp_path):
    """Students 001 to 003, each asked for 5, 4 and 3."""
    return Exam(tmp_path, fixed_step())
