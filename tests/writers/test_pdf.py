"""The PDFs are read back with PDFium."""

import re
from dataclasses import replace

import pypdfium2
import pytest

import tdexam
from tdexam.bank.banks import topics
from tdexam.errors import TdexamError
from tdexam.exam.papers import Needs
from tdexam.notation.numbers import Fraction
from tdexam.notation.text import Span, prose
from tdexam.paper import Figure, Table
from tdexam.report import Feedback, Mark
from tdexam.templates import Templates
from tdexam.writers import Output, pdf
from tdexam.writers.pdf import typesetting
from tdexam.writers.pdf.pictures import picture
from tests.banks import KINDS, ONE_STEP, every_kind, papers, write_bank

FIGURES = Needs(figures=2)
# target = 1 + 0.9 × 2 = 2.8; δ = 2.8 − 0.57 = 2.23; V(A) = 0.57 + 0.1 × 2.23 = 0.793.
FIXED = ONE_STEP | {
    "title": "Telltale title",
    "given": "alpha = 0.1\ngamma = 0.9\nR = 1\nV(A) = 0.57\nV(B) = 2",
    "forecast": "Up or down? ::: Upwards.",
    "verify": "final(A) > V(A) ::: The estimate rose.",
}
AWKWARD = '<script> #panic() *a* _b_ ]]> "q" \\ @ref // `raw`'


@pytest.fixture
def output(tmp_path):
    return Output(tmp_path, Templates(), "Quiz", (), {}, "A4", practice=False, alone=False)


@pytest.fixture(scope="module")
def paper():
    return papers(FIXED, needs=FIGURES, title="Quiz")[0]


@pytest.fixture
def no_system_fonts(monkeypatch):
    bundled_only = typesetting._compiler(False)
    monkeypatch.setattr(typesetting, "_compiler", lambda system_fonts: bundled_only)
    typesetting.can_print.cache_clear()
    yield
    typesetting.can_print.cache_clear()


def pages(path):
    with pypdfium2.PdfDocument(path) as document:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in document]


def text(path):
    return " ".join(pages(path))


def squeezed(path):
    return text(path).replace(" ", "")


def solutions(output):
    return output.folder / "teacher" / "answers" / "001.pdf"


def with_question(paper, **changes):
    return paper._replace(questions=(paper.questions[0]._replace(**changes),))


def assert_inside_margins(path):
    with pypdfium2.PdfDocument(path) as document:
        for page in document:
            letters, (width, height) = page.get_textpage(), page.get_size()
            far = 10_000
            margins = [
                (-far, -far, 50, far),
                (width - 50, -far, far, far),
                (-far, -far, far, 25),
                (-far, height - 40, far, far),
            ]
            assert [letters.get_text_bounded(*each).strip() for each in margins] == [""] * 4


def test_a_paper_states_what_a_student_needs(paper, output):
    printed = text(pdf.write_paper(paper._replace(name="Sample Student 1"), output))
    for expected in ["Quiz", "Name Sample Student 1", "Student ID 001", paper.code, "Question 1"]:
        assert expected in printed
    assert "Total 3 marks" in printed
    assert "Page 1 of 1" in printed
    assert printed.count("3 decimal places") == printed.count("[1 mark]") == 3


def test_a_handout_gives_nothing_away(tmp_path):
    bank = write_bank(tmp_path, FIXED)
    made = tdexam.make(bank=bank, format="pdf", seed="secret-seed", out=tmp_path / "quiz")
    secrets = ["2.8", "2.23", "0.793", "Telltale", "Upwards", "secret-seed"]
    handouts = sorted((made.folder / "handout").iterdir())
    assert [path.name for path in handouts] == ["001.pdf", "all.pdf"]
    for path in handouts:
        assert [secret for secret in secrets if secret in text(path)] == []
        # Metadata, bookmarks and alt text are stored uncompressed.
        assert b"Telltale" not in path.read_bytes()
        assert b"secret-seed" not in path.read_bytes()


def test_a_papers_bytes_do_not_depend_on_its_answers(output):
    [paper] = papers(*KINDS[2:7], needs=FIGURES)
    first = pdf.write_paper(paper, output).read_bytes()
    changed = [
        question._replace(
            title="Other",
            parts=tuple(part._replace(answer=Fraction(7)) for part in question.parts),
            solution=question.solution._replace(
                wrong_answers=(), checks=(), figures=(), forecast=None
            ),
        )
        for question in paper.questions
    ]
    assert pdf.write_paper(paper._replace(questions=tuple(changed)), output).read_bytes() == first


def test_solutions_show_the_working(paper, output):
    pdf.write_paper(paper, output)
    printed = text(solutions(output))
    assert "=1+0.9×2=2.8" in squeezed(solutions(output))
    assert "1a = 2.800 1b = 2.230 1c = 0.793" in printed
    for expected in ["Telltale title", "Upwards.", "Why this step?", "The estimate rose."]:
        assert expected in printed
    assert re.search(rb"/Alt ?\(A number line", solutions(output).read_bytes())


def test_solutions_list_the_common_wrong_answers(output):
    [paper] = papers(ONE_STEP | {"traps": "new = 777 ::: Sevens were written.", "ask": "final(A)"})
    pdf.write_paper(paper, output)
    assert "1a = 777.000 Sevens were written." in text(solutions(output))


@pytest.mark.parametrize(("page", "size"), [("A4", (595, 842)), ("Letter", (612, 792))])
def test_no_question_is_split_over_pages(output, page, size):
    paper = every_kind(FIGURES)
    path = pdf.write_paper(paper, replace(output, page=page))
    printed = pages(path)
    for question in paper.questions:
        [holder] = [each for each in printed if f"Question {question.number} " in each]
        assert all(part.label in holder for part in question.parts)
    assert all(f"Page {n} of {len(printed)}" in each for n, each in enumerate(printed, 1))
    with pypdfium2.PdfDocument(path) as document:
        assert tuple(map(round, document.get_page_size(0))) == size


def test_a_table_to_fill_states_its_rounding_and_marks(output):
    printed = text(pdf.write_paper(papers(KINDS[2])[0], output))
    assert "1a to 1f: 3 decimal places; 0.5 marks each." in printed
    assert printed.count("1c") == 1


def test_a_wall_is_dark(paper, output):
    def dark_pixels(square):
        grid = Table(((), prose("A")), ((prose("1"), square),), "grid")
        with pypdfium2.PdfDocument(
            pdf.write_paper(with_question(paper, story=(grid,)), output)
        ) as d:
            return sum(shade < 80 for shade in d[0].render(grayscale=True).buffer)

    assert dark_pixels(None) - dark_pixels(()) > 30 * 30


def test_labels_set_by_typst_land_where_the_svg_has_them(paper, output):
    drawn = [f for q in every_kind(FIGURES).questions for f in q.figures + q.solution.figures]
    assert [figure.alt for figure in drawn if "<text" in picture(figure)["svg"]] == []

    def letters(figures):
        pdf.write_paper(with_question(paper, figures=tuple(figures)), output)
        with pypdfium2.PdfDocument(output.handout(paper, ".pdf")) as document:
            for number, page in enumerate(document):
                found = page.get_textpage()
                for at in range(found.count_chars()):
                    if (letter := found.get_text_range(at, 1)).isdigit():
                        yield (number, letter), found.get_charbox(at)

    # With a second group in it, an SVG keeps its labels.
    kept = list(letters(f._replace(svg=f.svg.replace("</svg>", "<g/></svg>")) for f in drawn))
    lifted = list(letters(drawn))
    assert len(lifted) == len(kept) > 100
    for key, box in lifted:
        assert any(key == other and box == pytest.approx(near, abs=0.7) for other, near in kept)


def test_what_is_taller_or_wider_than_a_page_flows(paper, output):
    tall = Table((prose("Step"),), tuple((prose(f"row{n}."),) for n in range(90)))
    wide = Table(*[tuple(prose(f"column{n}.") for n in range(30))], rows=((prose("1"),) * 30,))
    essay = prose(" ".join(f"word{n}." for n in range(900)) + " " + "w" * 300)
    listing = Span("", r"\max(" + ", ".join(f"Q(s, {n})" for n in range(40)) + ")")
    path = pdf.write_paper(with_question(paper, story=(tall, wide, essay, (listing,))), output)
    for each in (path, solutions(output)):
        assert_inside_margins(each)
        found = [len(set(re.findall(rf"{k}\d+\.", text(each)))) for k in ("row", "column", "word")]
        assert found == [90, 30, 900]


@pytest.mark.parametrize("topic", topics())
def test_every_bundled_problem_prints_inside_the_margins(output, topic):
    ids = [problem.id for problem in tdexam.list_problems(topic=[topic])]
    [paper] = papers(needs=FIGURES, problems=ids)
    assert_inside_margins(pdf.write_paper(paper, output))
    assert_inside_margins(solutions(output))


def test_a_version_has_lines_for_the_name_and_id(output):
    printed = text(pdf.write_paper(papers(FIXED, versions=1)[0], output))
    assert "Version A" in printed
    assert "Name Student ID Paper code" in printed


def test_all_papers_start_on_a_fresh_sheet_and_keep_their_page_numbers(paper, output):
    question = paper.questions[0]
    two_pages = paper._replace(student="002", file="002", questions=(question,) * 3)
    last = paper._replace(student="003", file="003")
    pdf.finish([pdf.write_paper(each, output) for each in (paper, two_pages, last)], output)
    printed = pages(output.folder / "handout" / "all.pdf")
    numbers = [re.findall(r"Page (\d of \d)", each) for each in printed]
    assert numbers == [["1 of 1"], [], ["1 of 2"], ["2 of 2"], ["1 of 1"], []]
    assert "Student ID 003" in printed[4]


def test_the_bytes_are_the_same_with_any_number_of_workers(tmp_path):
    def made(workers):
        options = {"bank": write_bank(tmp_path, ONE_STEP), "students": 3, "seed": "1"}
        files = tdexam.make(format="pdf", out=tmp_path / str(workers), workers=workers, **options)
        return [path.read_bytes() for path in files.files if path.suffix == ".pdf"]

    alone = made(1)
    assert len(alone) == 7
    assert alone == made(2)


def test_practice_has_no_handout(paper, output):
    output = replace(output, practice=True, alone=True)
    pdf.finish([pdf.write_paper(paper, output)], output)
    assert sorted(p.name for p in output.folder.iterdir()) == ["practice.pdf", "solutions.pdf"]


def test_a_teachers_text_stays_text(paper, output):
    formula = Span("", r'\text{\#panic("x")}')
    paper = with_question(paper, story=(prose(AWKWARD), (formula,)))
    path = pdf.write_paper(paper._replace(name=AWKWARD, title=AWKWARD), output)
    for each in (path, solutions(output)):
        assert squeezed(each).count(AWKWARD.replace(" ", "")) == 3
        assert re.search(r"#panic\(.x.\)", text(each))


@pytest.mark.parametrize(
    ("tex", "signs"),
    [
        (r"\frac{17}{\gamma} + \sqrt[3]{19} + \sqrt{x}", ["17", "𝛾", "√", "19"]),
        (r"\sum_{k=0}^{\infty} \max_{a'} \int_0^1 \displaystyle\prod_a^b", ["∑", "∞", "max", "∏"]),
        (r"\hat v \bar x \vec w \overline{AB} \underline{y} \widetilde{pq}", ["𝑣", "𝐵", "𝑞"]),
        (r"\mathbb{E}_\pi[\mathbf{w}^\top \mathcal{S}] \Delta", ["𝔼", "𝐰", "𝒮", "Δ"]),
        (r"\begin{cases} 71 & \text{if so} \\ 72 & b \end{cases}", ["71", "ifso", "72"]),
        (r"\begin{aligned} a &= 73 \\ b &= 74 \end{aligned} \binom{75}{76}", ["73", "74", "76"]),
        (r"\underbrace{a + b}_{\text{aim}} \overbrace{c}^{77} \overset{!}{=}", ["aim", "77"]),
        (r"\left. \frac{a}{b} \right| \Big[ \boxed{78} \cancel{79} \color{red} {}_a^b x", ["78"]),
        (r"x^{} \frac{}{} \text{} \phantom{1} \, \! \textbf{bold}", ["𝐛𝐨𝐥𝐝"]),
    ],
)
def test_latex_is_typeset(paper, output, tex, signs):
    printed = squeezed(pdf.write_paper(with_question(paper, story=((Span("", tex),),)), output))
    assert [sign for sign in signs if sign not in printed] == []
    assert "\\" not in printed


def test_european_names_need_no_system_font(paper, output, no_system_fonts):
    name = "Ольга Ζωή Łukasz Nguyễn"
    assert name in text(pdf.write_paper(paper._replace(name=name), output))


def test_a_chinese_name_prints_or_is_refused(paper, output):
    try:
        said = text(pdf.write_paper(paper._replace(name="王"), output))
    except TdexamError as error:
        said = str(error)
    assert "Name 王" in said or "Noto Sans CJK" in said


def test_a_missing_font_is_named_with_the_student(paper, output, no_system_fonts):
    with pytest.raises(TdexamError, match=r'name of student 001.*"王".*U\+738B.*Noto Sans CJK'):
        pdf.write_paper(paper._replace(name="王"), output)


def test_a_missing_font_is_named_with_the_question(paper, output, no_system_fonts):
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="99" height="30"><text y="20">அ</text></svg>'
    )
    for change in ({"story": (prose("அ"),)}, {"figures": (Figure(svg, "A letter.", 99, 30),)}):
        with pytest.raises(
            TdexamError, match=r'question 1 \(problem "one-step"\).*Noto Sans Tamil'
        ):
            pdf.write_paper(with_question(paper, **change), output)


def test_templates_and_words_can_be_overridden(paper, output):
    layout = Templates().source("paper.typ") + "\nGood luck"
    changed = Templates({"paper.typ": layout, "pdf.toml": "page = 'Seite {page}/{pages}'"})
    printed = text(pdf.write_paper(paper, replace(output, templates=changed)))
    assert "Good luck" in printed
    assert "Seite 1/1" in printed


def test_a_broken_template_is_located(paper, output):
    broken = Templates({"question.typ": "// A comment.\n#nonsense\n"})
    with pytest.raises(TdexamError, match=r"^question.typ, line 2: .*unknown variable: nonsense"):
        pdf.write_paper(paper, replace(output, templates=broken))


def test_feedback_shows_each_reply_with_its_mark(paper, output, no_system_fonts):
    one, none = Fraction(1), Fraction(0)
    marks = (
        Mark("1a", "3", "diagnosed", none, one, ("no-discount",), (prose("No discount."),)),
        Mark("1b", "2.43", "follow_through", one, one, followed="2.430"),
        Mark("1c", "#panic() 🙂\a", "unreadable", None, one, comment="See *me*"),
    )
    path = output.path("feedback", "0042.pdf")
    pdf.write_feedback(Feedback(paper, "0042", "Sample", None, 3 * one, (marks,)), path, output)
    printed = text(path)
    assert "Your score is pending" in printed
    assert "1a 3 2.800 Not right 0 / 1" in printed
    assert "1c #panic() [U+1F642] 0.793" in printed
    for expected in ["Student ID 0042", "? / 3", "No discount.", "would be 2.430", "See *me*"]:
        assert expected in printed


@pytest.mark.parametrize("seed", ["v", "w", "x"])
def test_a_paper_of_short_questions_has_no_empty_page_and_splits_none(output, seed):
    (paper,) = papers(topic="control,multi-step", count=3, concepts=12, seed=seed, needs=FIGURES)
    printed = pages(pdf.write_paper(paper, output))
    assert all("Question" in page for page in printed[1:])
    for question in paper.questions:
        (page,) = [each for each in printed if f"Question {question.number} " in each]
        assert f"{question.parts[-1].label} " in page
