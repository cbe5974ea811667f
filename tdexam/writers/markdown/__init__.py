"""Self-test cards for Obsidian's Spaced Repetition plugin, which also read well on GitHub."""

from tdexam.paper import Paper
from tdexam.writers import Output
from tdexam.writers.markdown.printing import escaped, markdown
from tdexam.writers.markdown.questions import printed

__all__ = ["escaped", "markdown", "printed", "write_paper"]


def write_paper(paper: Paper, output: Output) -> None:
    templates = output.templates
    words, labels = templates.words("cards"), templates.labels
    who = [f"{labels('version')} {paper.student}"] if paper.version else [paper.name]
    page = templates.render(
        "cards.md.j2",
        title=escaped(paper.title),
        who=escaped(" · ".join(filter(None, [*who, f"{labels('code')} {paper.code}"]))),
        words={key: markdown(words.text(key)) for key in words.sources},
        cards=[(markdown(card.front), markdown(card.back)) for card in output.cards],
        questions=[printed(question, templates) for question in paper.questions],
    )
    output.answers(paper, "cards", "cards.md").write_bytes(page.encode())
