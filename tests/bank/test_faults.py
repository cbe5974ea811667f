"""A bad bank gets located messages, all together, and nothing is written."""

import random
import re

import pytest

import tdexam
from tests.banks import KINDS, ONE_STEP, write_bank, write_sheet

FIXED = "alpha = 0.5\ngamma = 0.9\nR = 1\nV(*) = 2"
MODEL = {"method": "expected TD error", "ask": "mean_delta"}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (
            {"given": FIXED + "\nx = gama"},
            r'C2 \(given\), line 5: unknown name "gama". Did you mean "gamma"',
        ),
        ({"given": FIXED.replace("0.5", "0")}, r"line 1: alpha is 0, but must be above 0"),
        ({"given": FIXED.replace("= 0.5", "from 0.5 to 1.5 by 0.5")}, "line 1: alpha is 1.5"),
        ({"given": FIXED.replace("= 0.9", "one of 0.5; 1.1")}, "line 2: gamma is 1.1"),
        ({"given": "x = 3\n" + FIXED.replace("0.9", "x / 2")}, "line 3: gamma is 1.5"),
        ({"given": FIXED + "\nx = 1 / (R - 1)"}, "line 5: division by zero"),
        ({"given": FIXED + "\nx = 9^9^9"}, "line 5: a number here would need more than"),
        ({"given": FIXED + "\nsweep = 2"}, 'line 5: "sweep" is never used. Did you mean "sweeps"'),
        ({"given": FIXED + "\nR = 2"}, "line 5: R is given twice"),
        ({"given": "x = R\n" + FIXED}, "line 1: R is used before it is given"),
        ({"given": FIXED + "\nV(a) = 1"}, 'line 5: the episode has "A", not "a"'),
        ({"given": FIXED + "\nx one of 1,2"}, "line 5: cannot read the list"),
        ({"given": FIXED + "\nx from 0.1 to 0.5"}, "line 5: steps of 1 do not reach"),
        ({"given": FIXED + "\norder = backwards"}, "line 5: order cannot be"),
        ({"given": FIXED.replace("V(*)", "V(A)")}, r"V\(B\) is needed and not given"),
        (
            {"given": FIXED.replace("R = 1", "R = final(A)")},
            "cannot come from the method's results",
        ),
        ({"method": "Q-lerning"}, r'B2 \(method\): unknown method .* Did you mean "Q-learning"'),
        ({"method": ""}, "an episode needs a method"),
        ({"episode": "A -> B"}, r"D2 \(episode\), line 1: the line has no reward"),
        ({"episode": "A -> B -> C; reward 1"}, "one transition on a line"),
        ({"episode": "A -> B; rewrd 1"}, 'Did you mean "reward"'),
        (
            MODEL | {"episode": "A -> B; reward 1; chance 0.5\nA -> B; reward 2; chance 0.4"},
            "line 2: the chances of A sum to 0.9",
        ),
        (
            MODEL | {"episode": "A -> B; reward 1; chance 2\nA -> B; reward 2; chance -1"},
            "must be from 0 to 1",
        ),
        (
            {"method": "every-visit MC", "episode": "A -> B; reward 1\nA -> end; reward 1"},
            "line 2: this line starts in A",
        ),
        ({"ask": "delta(2)"}, r"E2 \(ask\), line 1: there is no line 2"),
        ({"ask": "finl(A)"}, 'Did you mean "final"'),
        ({"ask": "slow.final(A)"}, 'unknown what-if "slow"'),
        ({"ask": "final(A); 2 points"}, 'cannot read "2 points"'),
        ({"ask": 'if(R > 99, "big", R < 2)'}, "this is a condition"),
        (
            {
                "given": FIXED + "\na0 = 1" + "".join(f"\na{n + 1} = a{n}" for n in range(400)),
                "ask": "a400",
            },
            "in a chain",
        ),
        ({"given": FIXED + "\nn = 999\nepisodes = 5000"}, "episodes is 5000"),
        ({"ask": "alpha"}, "nothing in the story lets a student find it"),
        ({"story": "It becomes {new(1)}."}, r"\(story\): the question prints new\(1\)"),
        ({"story": "Line one.\nUse $\\gama$."}, r"\(story\), line 2: cannot read the LaTeX"),
        ({"story": "Use $\\gamma = {gama}$."}, 'unknown name "gama"'),
        ({"require": "R > 0\nR > 5"}, r"\(require\), line 2: no draw .* `R > 5` does not hold"),
        ({"verify": "final(A) > 100"}, r"\(verify\), line 1: `final\(A\) > 100` is false"),
        ({"traps": "no-discont"}, 'Did you mean "no-discount"'),
        ({"traps": "terminal-value"}, "terminal-value cannot be made here"),
        ({"traps": "cost-as-gain", "require": "R > 0"}, "cost-as-gain earns every mark"),
        ({"cell": "C11"}, 'unknown cell "C11"'),
        ({"cell": "C5"}, r"\(cell\): no draw .* `gamma = 0 \(from C5\)` does not hold"),
        ({"decimals": "many"}, "cannot round"),
        ({"given": FIXED, "expect": "final(A) = 2.5"}, r"\(expect\), line 1: .* it comes to 2.4\."),
        ({"given": FIXED, "expect": "final(A) ~ 2.41"}, "it comes to 2.4"),
        ({"expect": "final(A) = 1", "example": "alpha = 1"}, "the example lacks gamma, R"),
        (
            {"episode": "", "world": "grid 2 by 2\ngoal C1; reward 1"},
            r"\(world\), line 2: the grid has no state C1",
        ),
        ({"stroy": "Text"}, 'unknown column "stroy". Did you mean "story"'),
    ],
)
def test_a_fault_is_located_and_nothing_is_written(tmp_path, cells, message):
    bank = write_bank(tmp_path, ONE_STEP | cells)
    with pytest.raises(tdexam.TdexamError, match=message) as raised:
        tdexam.make(bank=bank, out=tmp_path / "new" / "quiz")
    assert str(raised.value).startswith("bank.csv, ")
    assert list(tmp_path.iterdir()) == [bank]
    assert re.search(message, "\n".join(tdexam.check(bank, draws=3).errors))


def test_faults_in_several_rows_cells_and_sheets_come_together(tmp_path):
    rows = [
        ONE_STEP | {"given": "alpha = 2\ngamma = -1\nR = 1\nV(*) = 0", "ask": "fnal(A)"},
        ONE_STEP,
    ]
    write_sheet(tmp_path / "Problems.csv", [*rows, ONE_STEP | {"id": "b", "ask": "delta(9)"}])
    write_sheet(tmp_path / "Mistakes.csv", [{"id": "odd", "instead": "target = R + nxt"}])
    with pytest.raises(tdexam.TdexamError) as raised:
        tdexam.list_problems(bank=tmp_path)
    for piece in (
        "alpha is 2",
        "gamma is -1",
        '"fnal"',
        "repeated from row 2",
        "no line 9",
        '"nxt"',
    ):
        assert piece in str(raised.value)


PIECES = re.findall(
    r"\S+",
    r"""-> ; ::: ( ) , * { } $ " = ~ . ^ / - 0 1 9^9 1e99 0,5 A end V(A) Q(A,
    from to by one of so that last final(A) delta(1) state(1) greedy(B) alpha n method terminal
    option first_error "a" reward chance action length not if( max( {table} {world} {rules} {V(*)}
    \frac é \ue000 choice grid episodes trace(1,A) after(1,*) return(1,2) mean_delta""",
)


@pytest.mark.parametrize("seed", range(8))
def test_any_text_gives_a_problem_or_a_located_error(tmp_path, seed):
    draw, rows = random.Random(seed), []
    for number in range(40):
        row = dict(draw.choice(KINDS), id=f"p{number}")
        column = draw.choice([name for name in row if name not in ("id", "require")])
        words = re.split(r"(\W)", row[column])
        for _ in range(draw.randint(1, 2)):
            at = draw.randrange(len(words))
            words[at : at + draw.randint(0, 3)] = [
                draw.choice(["", " ", "\n"]),
                draw.choice(PIECES),
            ]
        rows.append(row | {column: "".join(words)})
    checked = tdexam.check(write_bank(tmp_path, *rows), draws=2, workers=1)
    assert all(re.match(r"bank\.csv, (row |[A-Z])\d+", error) for error in checked.errors)
    failed = {re.search(r"\d+", error)[0] for error in checked.errors}
    assert len(checked.problems) + len(failed) == len(rows)
