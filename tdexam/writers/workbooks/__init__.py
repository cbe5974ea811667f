"""The "xlsx" format: question and answer workbooks with a key, or a practice workbook."""

from collections.abc import Sequence

from tdexam.paper import Paper
from tdexam.writers import Output
from tdexam.writers.workbooks.key import KeyRow, key_row, write_key
from tdexam.writers.workbooks.practice import write_practice
from tdexam.writers.workbooks.questions import write_questions
from tdexam.writers.workbooks.solutions import write_solutions


def write_paper(paper: Paper, output: Output) -> KeyRow | None:
    with_answers = output.answers(paper, "answers", "practice.xlsx")
    if output.practice:
        write_practice(with_answers, paper, output)
        return None
    write_questions(output.handout(paper, ".xlsx"), paper, output)
    write_solutions(with_answers, paper, output)
    return key_row(paper)


def finish(pieces: Sequence[KeyRow], output: Output) -> None:
    if not output.practice:
        write_key(output.whole("key.xlsx"), pieces, output)
