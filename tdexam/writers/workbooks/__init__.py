"""The "xlsx" format: question and answer workbooks with a key, or a practice workbook."""

from tdexam.paper import Paper
from tdexam.writers import Output
from tdexam.writers.workbooks.questions import write_questions


def write_paper(paper: Paper, output: Output) -> None:
    write_questions(paper, output)
