"""Whatever a row says is used or printed, or else is an error with its cell."""

import re
import shutil
from pathlib import Path

import pytest

import tdexam
from tdexam.bank.spelling import is_misspelling
from tests.banks import write_bank, write_sheet

RATES = "alpha = 0.5\ngamma = 1\n"
GIVEN = RATES + "V(A) = 1\nV(B) = 3\n"
TD = {"id": "x", "method": "TD(0)", "given": GIVEN, "episode": "A -> B; reward 2", "ask": "new(1)"}
Q = TD | {
    "method": "Q-learning",
    "given": RATES + "Q(Harbour, left) = 4\nQ(Harbour, right) = 6\nQ(*) = 1\n",
    "episode": "A -> Harbour; action left; reward 2",
}
DOUBLE = Q | {"method": "Double Q-learning", "given": Q["given"] + "Q2(*) = 0\n"}
EXPECTED = Q | {"method": "Expected SARSA"}
MC = TD | {"method": "first-visit MC", "given": "gamma = 1\n", "episode": "A -> end; reward 2"}
LINEAR = TD | {"method": "linear TD", "given": RATES + "weight(1) = 2\nfeature(*) = 1\n"}
MODEL = MC | {"method": "policy evaluation", "ask": "final(A)"}
CHAIN = MODEL | {"episode": "", "world": "chain A; B\nend reward 5\n"}
GRID = Q | {
    "given": RATES + "Q(*) = 1\n",
    "episode": "",
    "world": "grid 2 by 2\ngoal B1; reward 5\n",
}
FORMULA = {"id": "x", "given": "a from 1 to 9\nb = 2 * a\n", "ask": "b"}
EXIT = {"given": RATES + "V(A) = 1\nV(Exit) = 3\n", "episode": "A -> Exit; reward 2"}
DEFAULTS = {"given": RATES + "V(*) = 4\n"}


def plus(row, given="", **cells):
    """The row with more givens, and with other cells."""
    return (
        row | {"given": row["given"] + given} | {k.replace("_", " "): v for k, v in cells.items()}
    )


def route(*states):
    lines = zip(states[::2], states[1::2], strict=True)
    return TD | DEFAULTS | {"episode": "\n".join(f"{a} -> {b}; reward 2" for a, b in lines)}


SLIPS = [
    (plus(TD | EXIT, "terminal = exit"), "given", 'no line reaches .*"exit". Did you mean "Exit"'),
    (plus(TD | EXIT, "terminal = Z"), "given", 'no line reaches the terminal state "Z"'),
    (plus(TD | EXIT, "terminal one of Exit; Exti"), "given", '"Exti". Did you mean "Exit"'),
    (plus(TD | EXIT, what_if="w: terminal = exit", ask="w.new(1)"), "what if", '"exit"'),
    (plus(TD | EXIT, traps="terminal = exit ::: No."), "traps", 'terminal has no "exit"'),
    (plus(route("A", "Harbour"), "V(Harbor) = 8"), "given", 'has "Harbour", not "Harbor"'),
    (plus(route("A", "Harbour"), "V(Harber) from 1 to 8"), "given", 'not "Harber"'),
    (plus(route("A", "s1"), "V(S_1) = 8"), "given", 'has "s1", not "S_1"'),
    (plus(route("A", "s1"), "V(sl) = 8"), "given", 'has "s1", not "sl"'),
    (plus(route("A", "café"), "V(cafe) = 8"), "given", 'not "cafe"'),
    (plus(route("A", '"left room"'), "V(leftroom) = 8"), "given", 'not "leftroom"'),
    (route("A", "Harbour", "Harbor", "end"), "episode", 'line 2: .* not "Harbor"'),
    (route("dock", "A", "A", "Dock"), "episode", 'has "dock", not "Dock"'),
    (route("A", "reef", "reaf", "end"), "episode", 'not "reaf"'),
    (route("hall", "A", "A", "hall", "hall", "A", "A", "hakl"), "episode", 'not "hakl"'),
    (plus(Q, "Q(Harbor, up) = 9"), "given", 'not "Harbor"'),
    (plus(Q, "Q(Harbor, *) = 9"), "given", 'not "Harbor"'),
    (plus(Q, "Q(A, lfet) = 9"), "given", 'has "left", not "lfet"'),
    (plus(Q, "Q(A, rigth) = 9"), "given", 'the table has "right", not "rigth"'),
    (plus(Q, "Q(left, A) = 9"), "given", r"Write Q\(A, left\)"),
    (plus(Q, "Q(A) = 9"), "given", "the table Q is never used"),
    (plus(DOUBLE, "Q2(Harbor, right) = 9"), "given", 'not "Harbor"'),
    (plus(EXPECTED, "policy(*) = 0.5\npolicy(harbour, left) = 1"), "given", 'not "harbour"'),
    (plus(LINEAR, "feature(b, 1) = 9"), "given", 'not "b"'),
    (plus(LINEAR, "feature(1, B) = 9"), "given", r"Write feature\(B, 1\)"),
    (plus(GRID, "Q(a2, up) = 9"), "given", 'the world has "A2", not "a2"'),
    (plus(GRID, "Q(C7, up) = 9"), "given", 'the grid has no state "C7"'),
    (plus(GRID, "Q(A2, north) = 9"), "given", 'the grid has no action "north"'),
    (route("A", "Harbour") | {"ask": "final(Harbor)"}, "ask", "V.Harbor. is needed"),
    (TD | {"ask": "visits(a)"}, "ask", 'the row has no "a"'),
    (Q | {"ask": 'if(greedy(A) = "Left", 1, 0)'}, "ask", 'Did you mean "left"'),
    (TD | {"require": 'change(A) <> "stay"'}, "require", 'Did you mean "stays"'),
    *((route("A", name), "episode", "is an ordinary state") for name in ("terminal", "done", "T")),
    (plus(route("A", "Terminal"), "V(Terminal) = 5"), "episode", "`terminal = Terminal`"),
    (route("A", "termnial"), "episode", "is an ordinary state"),
    (route("A", "end."), "episode", "is an ordinary state"),
    (CHAIN | {"world": "chain A\nstep reward 1\nStep reward 2"}, "world", "line 3: step .* twice"),
    (GRID | {"world": GRID["world"] + "slip 0.1\nslip 0.2"}, "world", "slip is given twice"),
    (TD | {"ask": "new(1); 2 marks; 3 marks"}, "ask", "marks is given twice"),
    (TD | {"ask": "new(1); 1 decimal; 2 decimals"}, "ask", "decimals is given twice"),
    (TD | {"ask": "new(1)\nnew(1)"}, "ask", "line 2: the part .* twice"),
    (plus(TD, what_if="w: alpha = 1; alpha = 0.1", ask="w.new(1)"), "what if", "alpha .* twice"),
    (FORMULA | {"traps": "b = a; b = 3 * a ::: No."}, "traps", "b is given twice"),
    (FORMULA | {"example": "a = 1\na = 2"}, "example", "line 2: a is given twice"),
    (FORMULA | {"example": "a = 1\nV(*) = 2"}, "example", "covers nothing"),
    (plus(TD, "lambda = 0.4"), "given", r"line 5: lambda is never used: TD\(0\) does not read"),
    (plus(TD, "lambda = 0.4", tells="lambda", story="It is 0.4."), "given", "lambda is never"),
    *(
        (plus(TD, line), "given", "line 5: .* is never used")
        for line in ("n = 2", "sweeps = 2", "trace = replacing", "slip = 0.2", "x from 1 to 9")
    ),
    (plus(TD, "x so that 2 * x = 4"), "given", '"x" is never used'),
    (plus(TD, "Q(A, up) = 4"), "given", "the table Q is never used"),
    (plus(TD, "Q(*) from 1 to 4"), "given", r"Q\(\*\) covers no entry"),
    (plus(Q, "epsilon = 0.1"), "given", "epsilon is never used"),
    (plus(Q, "V(*) = 3"), "given", "the table V is never used"),
    (plus(Q, "Q2(*) = 3"), "given", "the table Q2 is never used"),
    (plus(EXPECTED, "epsilon = 0.1\npolicy(*) = 0.5"), "given", "epsilon is never used"),
    (plus(LINEAR, "V(B) = 3"), "given", "the table V is never used"),
    (plus(MC, "step_size = 0.5"), "given", '"step_size" is never used.* alpha'),
    (plus(MC, "V(*) from 1 to 9"), "given", "the table V is never used"),
    (plus(MODEL, "alpha = 0.5"), "given", "alpha is never used"),
    (plus(MODEL, "backups = in-place"), "given", "backups is never used"),
    (plus(MODEL, "order = reverse"), "given", "order is never used"),
    (plus(FORMULA, "gamma = 0.9"), "given", "gamma is never used"),
    (plus(FORMULA, "c = 3 * a"), "given", '"c" is never used'),
    (plus(FORMULA, "H(up) = 3"), "given", "H.* used"),
    (plus(TD, what_if="w: alpha = 1"), "what if", 'the what-if "w" is never used'),
    (plus(TD, what_if="w: lambda = 1", ask="w.new(1)"), "what if", "lambda is never used"),
    (TD | {"episode": "A -> B; reward 2; update Q2"}, "episode", "`update Q2` is never used"),
    (MODEL | {"episode": "A -> end; reward 2; next action up"}, "episode", "`next action`"),
    *(
        (CHAIN | {"world": CHAIN["world"] + line}, "world", "line 3: .* whole model")
        for line in ("episodes 2", "steps 2 to 3", "cut after 1", "start B")
    ),
    (TD | {"world": "chain A; B\nepisodes 2"}, "world", "the episode is typed out"),
    (TD | {"world": "chain A; B\nstay 0.2"}, "world", "`stay` is never used"),
    (TD | {"world": "chain A; B\nstep reward -1"}, "episode", "pays another reward"),
    (plus(TD, "terminal ="), "given", "names no state"),
    (plus(TD, "V(*) from 1 to 9"), "given", "covers no entry"),
    (plus(MC, "alpah = 0.5", story="Use {alpah}."), "given", 'Did you mean "alpha"'),
    (plus(MC, "step_size = 0.5", story="Use {step_size}."), "given", 'Did you mean "alpha"'),
    *(
        (plus(route("A", state), f"V({typed}) = 8"), "given", "Write them alike")
        for state, typed in [
            *(("B", typed) for typed in ("'B'", "stateB", "\N{CYRILLIC CAPITAL LETTER VE}")),
            *(("s2", typed) for typed in ("2", "s02")),
            ('"0,1"', '"(0, 1)"'),
        ]
    ),
    (TD | DEFAULTS | {"episode": "", "world": "chain A; terminal"}, "world", "ordinary state"),
    (GRID | {"world": GRID["world"] + "steps 1 to 2\ncut after 4"}, "world", "Make them agree"),
    (TD | {"ask": "new(1) ::: Find it; 2 marks"}, "ask", "Move it before"),
    (FORMULA | {"example": "a = 1\nA -> B; reward 1"}, "example", "no method"),
    (TD | {"terminal": "B"}, "given", 'the column "terminal" is never read'),
    (TD | {"story": "It costs $x to go from here, or 5 in US$."}, "story", "between two"),
]


@pytest.mark.parametrize(("row", "column", "message"), SLIPS)
def test_a_slip_is_an_error_with_its_cell(tmp_path, row, column, message):
    errors = tdexam.check(write_bank(tmp_path, row), draws=2).errors
    assert any(f"({column})" in error and re.search(message, error) for error in errors), errors


# Each with its key, worked by hand. With V(A) = 1, V(B) = 3 and R = 2, new(1) = 1 + (5 - 1) / 2.
SOUND = [
    (plus(TD | EXIT, "terminal = Exit"), 1.5),
    (plus(TD | EXIT, "terminal = Exit; Pit"), 1.5),
    (plus(route("aisle", "dock"), "V(lift) = 8\nV(lock) = 9"), 5),
    (plus(route("s1", "s2"), "V(s3) = 8\nV(s11) = 9"), 5),
    (plus(route("A", "B"), "V(C) = 8"), 5),
    (plus(route("A", "Harbour"), "V(Harbor) = 8\nV(Harbour) = 2"), 4),
    (route("lake", "lane", "lane", "END"), 5),
    (route("S", "T"), 5),
    (route("gate", "terminal", "terminal", "end"), 5),
    (plus(route("A", "done"), "V(done) = 2"), 4),
    (plus(route("A", "terminal"), "terminal = terminal"), 3),
    (route("A", "terminal") | {"given": RATES + "V(*) = 0"}, 1),
    (plus(TD, "lambda = 0.4", story="Ignore {lambda=}."), 3),
    (plus(TD, "lambda = 0.4", method="TD(lambda)"), 3),
    (plus(TD, "lambda = 0.4", what_if="w: method = TD(lambda)", verify="w.new(1) = 3"), 3),
    (plus(TD, "x = 2", require="x > 1"), 3),
    (plus(TD, "x = 2", forecast="Is it {x}? ::: No."), 3),
    (plus(TD, what_if="w: alpha = 1", expect="w.new(1) = 5"), 3),
    (plus(TD, "Q(A, up) = 4", story="{table}"), 3),
    (TD | {"world": "chain A; B\nstart A\nstep reward 2\nend reward 9"}, 3),
    (TD | {"order": "1", "n": "7"}, 3),
    (plus(Q, "Q(Reef, left) = 50"), 4.5),
    (Q | {"episode": Q["episode"] + "; next action left", "story": "So.", "tells": "episode"}, 4.5),
    (plus(EXPECTED, "epsilon = 0.1", episode="A -> end; action left; reward 2"), 1.5),
    (plus(MC, "V(A) = 7"), 2),
]


@pytest.mark.parametrize(("row", "key"), SOUND)
def test_a_sound_row_passes(tmp_path, row, key):
    expect = "\n".join([f"new(1) = {key}", row.get("expect", "")])
    assert tdexam.check(write_bank(tmp_path, row | {"expect": expect}), draws=2).errors == []


def test_a_setting_that_only_a_trap_or_one_drawn_method_reads_is_used(tmp_path):
    drawn = plus(Q, 'epsilon = 0.5\nmethod one of "Q-learning"; "Expected SARSA"', method="")
    trap = "method = Expected SARSA ::: That is the mean."
    trapped = plus(Q, "epsilon one of 0.5; 1", id="y", traps=trap)
    assert tdexam.check(write_bank(tmp_path, drawn, trapped), draws=2).errors == []


def test_an_examples_wildcard_covers_only_what_it_matches(tmp_path):
    example = "Q(*) = 1\nQ(Harbour, *) = 6"
    row = Q | {"given": RATES + "Q(*) from 0 to 9", "example": example, "expect": "new(1) = 4.5"}
    assert tdexam.check(write_bank(tmp_path, row), draws=2).errors == []


@pytest.mark.parametrize(
    "pair",
    [
        *("s1 s2", "s1 s11", "A B", "B B'", "AB BA", "roomA roomB", "1_11 11_1", "x-1 x1"),
        *("dock lock", "north south", "low slow", "northeast northwest", "locked unlocked"),
        *("cool cold", "in inn", "left_door left_room"),
    ],
)
def test_honest_neighbours_are_no_misspelling(pair):
    assert not is_misspelling(*pair.split())


def test_a_mistake_cannot_replace_one_formula_twice(tmp_path):
    write_sheet(tmp_path / "Problems.csv", [TD])
    write_sheet(tmp_path / "Mistakes.csv", [{"id": "m", "instead": "target = R\ntarget = next"}])
    (error,) = tdexam.check(tmp_path).errors
    assert "(instead), line 2: target is given twice" in error


@pytest.mark.parametrize("command", ["show", "make", "practice", "batch"])
def test_every_command_refuses_a_slip(tmp_path, command):
    bank, out = write_bank(tmp_path, plus(TD, "lambda = 0.4")), tmp_path / "out"
    plan = write_sheet(tmp_path / "plan.csv", [{"name": "one", "bank": bank.name}])
    arguments = {"show": {"problem": "x", "bank": bank}, "batch": {"plan": plan, "out": out}}
    with pytest.raises(tdexam.TdexamError, match="lambda is never used"):
        getattr(tdexam, command)(**arguments.get(command, {"bank": bank, "out": out}))
    assert not out.exists()


def test_an_issued_row_with_slips_can_stay_in_the_bank_that_amends_its_exam(tmp_path):
    frozen = Path(__file__).parents[1] / "frozen" / "format-1"
    exam = shutil.copytree(frozen / "exam", tmp_path / "exam")
    assert tdexam.amend(exam, bank=frozen / "bank.csv").changed == []
    changed = tmp_path / "bank.csv"
    text = (frozen / "bank.csv").read_text(encoding="utf-8")
    changed.write_text(text.replace("slip = 0.2", "slip = 0.3"), encoding="utf-8")
    with pytest.raises(tdexam.TdexamError, match='"slip" is never used'):
        tdexam.amend(exam, bank=changed)


@pytest.mark.parametrize(
    ("story", "printed"),
    [
        ("The fare is R${fare}, and the tip is R${bus_tip}.", "is R$7, and the tip is R$2."),
        ("It is ${fare}-${bus_tip}.", "It is $7-$2."),
        ("It is ${bus_tip} or ${fare}.", "It is $2 or $7."),
        ("It is R$ {bus_tip} or R$ {fare}.", "It is R$ 2 or R$ 7."),
        ("It is ${fare} (or ${bus_tip}).", "It is $7 (or $2)."),
        ("It is {fare}$, or {bus_tip}$.", "It is 7$, or 2$."),
        ("It is $5 now (then ${fare}+{bus_tip}).", "It is $5 now (then $7+2)."),
        ("The fare ($) is {fare}, and the tip ($) is {bus_tip}.", "($) is 7, and the tip ($) is 2"),
        (r"It is ${fare} ($\gamma$ aside), or {bus_tip}.", "It is $7 (γ aside), or 2."),
        (r"So $\gamma =${fare} and ${bus_tip}$ is it.", "7 and 2 is it."),
    ],
)
def test_dollar_amounts_are_printed_as_amounts(tmp_path, story, printed):
    row = {"id": "x", "given": "fare = 7\nbus_tip = 2", "story": story, "ask": "fare + bus_tip"}
    assert printed in tdexam.show("x", bank=write_bank(tmp_path, row), solution=False)
