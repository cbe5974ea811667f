from fractions import Fraction

import pytest
import xlsxwriter

import tdexam
from tdexam.notation.text import plain
from tests.banks import ONE_STEP, papers, variant, write_sheet

CLEAN = {
    "id": "hw",
    "method": "TD(lambda)",
    "given": "alpha = 0.5\ngamma = 0.9\nlambda = 0.5\nV(C) = -2\nV(on ramp) = 1".replace(
        "on ramp", '"on ramp"'
    ),
    "episode": '"on ramp" -> C; reward -1.5\nC -> end; reward 1',
    "ask": 'final("on ramp"); 2 marks',
}
TYPED = {
    "ID": "hw",
    "Method ": "td(λ)",
    "GIVEN": "α = 0,5\r\n\r\nGamma\u00a0= 0,9\nλ = ½\nV© = −2\nv(“on ramp”) = 1",
    "Episode": "“on ramp” → C; Reward –1,5\nC --> END; reward = 1;",
    "Ask": "Final(“on ramp”); 2 Marks",
    "decimals": "3.0",
    "notes": "mine",
}


def test_a_bank_as_people_type_it_reads_like_a_clean_one(tmp_path):
    clean = tdexam.show("hw", bank=write_sheet(tmp_path / "clean.csv", [CLEAN]))
    # Errors of -4.3 and 3: 1 + 0.5 × (-4.3) + 0.5 × 3 × 0.45.
    assert "1a = −0.475" in clean
    assert tdexam.show("HW", bank=write_sheet(tmp_path / "typed.csv", [TYPED])) == clean
    with xlsxwriter.Workbook(tmp_path / "typed.xlsx") as book:
        book.add_worksheet("Read me").write(0, 0, "My problems")
        sheet = book.add_worksheet("Sheet1")
        sheet.write_row(0, 0, ["Week 3"])
        sheet.write_row(2, 0, list(TYPED))
        sheet.write_row(4, 0, list(TYPED.values()))
    assert tdexam.show("hw", bank=tmp_path / "typed.xlsx") == clean


def test_states_and_actions_have_names_of_their_own():
    given = "alpha = 1\ngamma = 1\nQ(return, in) = 0\nQ(alpha, not) = 3"
    trace = variant("Q-learning", given, "return -> alpha; action in; reward 1").trace
    assert trace["final(return, in)"] == 4


def test_so_that_solves_several_equations_and_a_curve():
    chain = "A -> B; reward 1\nB -> end; reward 4"
    given = "alpha = 1\ngamma = 0.5\nV(A) so that delta(1) = 0\nV(B) so that delta(2) = 0"
    trace = variant("TD(0)", given, chain).trace
    assert (trace["V(A)"], trace["V(B)"]) == (3, 4)
    longer = "S -> A; reward 0\n" + chain  # γ + 4γ² = 3.36
    assert variant("return", "gamma so that return(1) = 3.36", longer).trace["gamma"] == Fraction(
        "0.8"
    )


def test_a_bank_adds_to_and_replaces_the_bundled_sheets(tmp_path):
    write_sheet(tmp_path / "Problems.csv", [ONE_STEP | {"cell": "big", "traps": "twice\nno-alpha"}])
    write_sheet(tmp_path / "Matrix.csv", [{"id": "Big", "name": "Large", "require": "R >= 4"}])
    mistakes = [
        {"id": "twice", "instead": "target = 2 * R + gamma * next", "feedback": "Deux fois."},
        {"id": "no-alpha", "instead": "new = target", "feedback": "Sans alpha."},
    ]
    write_sheet(tmp_path / "Mistakes.csv", mistakes)
    write_sheet(tmp_path / "Why.csv", [{"step": "target", "when": "R > 0", "why": "Parce que."}])
    for paper in papers(bank=tmp_path, students=5):
        solution = paper.questions[0].solution
        assert plain(solution.steps[0].numbers)[0] in "45"
        assert plain(solution.steps[0].why) == "Parce que."
        assert [plain(wrong.feedback[0]) for wrong in solution.wrong_answers] == [
            "Deux fois.",
            "Sans alpha.",
        ]


def test_an_unknown_bank_names_the_bundled_ones():
    with pytest.raises(tdexam.TdexamError, match='Did you mean "control"'):
        tdexam.list_problems(bank="contrl")
