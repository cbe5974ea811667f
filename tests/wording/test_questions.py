"""A question is complete, gives nothing away, and its working reads like a teacher's."""

import re

import pypdfium2
import pytest

import tdexam
from tdexam.notation.text import plain
from tests.banks import KINDS, ONE_STEP, papers, write_bank

FIXED = ONE_STEP | {"given": "alpha = 0.25\ngamma = 0.5\nR = -2\nV(A) = -3\nV(B) = -4\nV(C) = 77"}
REVISIT = FIXED | {"episode": "A -> A; reward R\nA -> B; reward 1"}


def test_signs_never_stand_side_by_side(shown):
    text = shown(FIXED)
    assert "target = R + γV(B) = −2 + 0.5 × (−4) = −4" in text
    assert "δ = target − V(A) = −4 − (−3) = −1" in text
    assert "V(A) ← V(A) + αδ = −3 + 0.25 × (−1) = −3.25" in text


def test_a_tie_rounds_up_and_zero_has_no_sign(shown):
    row = ONE_STEP | {"episode": "A -> end; reward R", "ask": "final(A)", "decimals": "2"}
    assert "1a = 1.01" in shown(row | {"given": "alpha = 0.5\ngamma = 1\nR = 1.01\nV(A) = 1"})
    assert "1a = 0.00" in shown(row | {"given": "alpha = 0.1\ngamma = 1\nR = -0.01\nV(A) = 0"})


def test_what_the_story_leaves_out_is_stated_after_it(shown):
    story = "From A, with {V(A)=}, a step to B pays {R}."
    text = shown(FIXED | {"story": story, "tells": "episode"}, solution=False)
    assert "Take α = 0.25, γ = 0.5, V(B) = −4. Use TD(0)." in text
    assert "77" not in text
    assert "Reward" not in text


def test_an_episode_that_the_story_does_not_tell_is_printed(shown):
    assert "1 | A | −2 | B" in shown(FIXED | {"story": "Update."}, solution=False)
    typed = FIXED | {"episode": "A -> B; reward 13", "story": "A step goes from A to B."}
    typed["given"] = FIXED["given"].replace("R = -2\n", "")
    assert "1 | A | 13 | B" in shown(typed, solution=False)


def test_what_the_row_tells_is_not_restated(shown):
    given = "alpha = 0.5\ngamma = 1\nminutes = 8\nR = -minutes\nV(*) = -20"
    row = ONE_STEP | {"given": given, "story": "A to B takes {minutes} minutes."}
    assert "1 | A | −8 | B" in shown(row, solution=False)
    told = row | {"tells": "Episode, R\nV(*); method"}
    assert "minutes. Take α = 0.5, γ = 1. 1a." in shown(told, solution=False)
    assert "R = −8" in shown(told)


def test_prose_cannot_tell_what_is_drawn(shown):
    text = shown(ONE_STEP | {"story": "It moves.", "tells": "episode; alpha; R"}, solution=False)
    assert "| Reward |" in text
    assert "α = 0." in text


def test_a_misspelt_declaration_is_an_error(shown):
    with pytest.raises(tdexam.TdexamError, match=r'\(tells\).*Did you mean "episode"'):
        shown(FIXED | {"story": "Go.", "tells": "episod"})


POLICIES = {
    "id": "x",
    "method": "policy evaluation",
    "given": "gamma = 0.5\npolicy(*) = 0.5",
    "episode": "s2 -> end; action a; reward 4\ns2 -> end; action b; reward 1",
    "ask": "greedy(s2)\nnew.final(s2) ::: The value under the improved policy",
}


def test_a_what_if_does_not_name_the_action_that_another_part_asks(shown):
    row = POLICIES | {"what if": "new: policy(s2, a) = 1; policy(s2, b) = 0"}
    part = shown(row, solution=False).partition("1b.")[2]
    assert "(starting again, always taking the best action in s2)" in part
    assert "π" not in part


def test_a_what_if_is_stated_in_words_and_not_in_the_banks_syntax(shown):
    row = FIXED | {"what if": "x: alpha = if(delta(1) > 0, 1, 0.5)", "ask": "delta(1)\nx.final(A)"}
    text = shown(row)
    assert "with α = (1 if x > 0, otherwise 0.5); x: The TD error δ." in text
    assert "if(" not in text


def test_a_fixed_setting_can_be_asked_only_of_a_complete_question(shown):
    given = "alpha = 0.5\ngamma = 1\nlambda = 0.4\nV(A) = 31\nV(B) = 47"
    episode = "A -> B; reward 1\nB -> end; reward 9"
    row = {"id": "x", "method": "TD(lambda)", "given": given, "episode": episode, "ask": "lambda"}
    with pytest.raises(tdexam.TdexamError, match="nothing in the story lets a student find it"):
        shown(row)
    text = shown(row | {"story": "Afterwards the first estimate is 31.9."}, solution=False)
    assert "Take α = 0.5, γ = 1, V(A) = 31, V(B) = 47." in text
    assert "0.4" not in text


@pytest.mark.parametrize("ending", ["pdf", "md", "html"])
def test_a_table_asked_after_a_part_is_printed_after_it(tmp_path, ending):
    row = FIXED | {"ask": "target(1)\nfinal(*) ::: Give the estimates.", "story": "Go."}
    row["episode"] += "\nB -> end; reward 1"
    made = tdexam.make(bank=write_bank(tmp_path, row), format=ending, out=tmp_path / "quiz")
    path = next(made.folder.rglob(f"001.{ending}"))
    if ending == "pdf":
        text = pypdfium2.PdfDocument(path)[0].get_textpage().get_text_range()
    else:
        text = path.read_text(encoding="utf-8")
    labels = re.findall(r"(?<![\w#.])1[abc]\b|Give the estimates", text)
    assert list(dict.fromkeys(labels)) == ["1a", "1b", "Give the estimates", "1c"]


def test_an_asked_reward_is_not_in_the_episodes_table(shown):
    given = "alpha = 0.5\ngamma = 1\nminutes = 8\nV(*) = -20"
    row = ONE_STEP | {"given": given, "episode": "A -> B; reward -minutes", "ask": "reward(1)"}
    assert "1 | A | ? | B" in shown(
        row | {"story": "It takes {minutes}. {episode}"}, solution=False
    )


def test_an_asked_given_is_never_stated(shown):
    given = FIXED["given"].replace("V(A) = -3", "V(A) so that delta(1) = 1.5")
    text = shown(FIXED | {"given": given, "ask": "V(A)"}, solution=False)
    assert "It is known that δ = 1.5" in text
    assert "5.5" not in text


def test_settings_and_what_ifs_are_stated(shown):
    row = FIXED | {"given": FIXED["given"] + "\nupdates = offline\nepisodes = 2", "story": "Go."}
    row |= {"what if": "slow: alpha = 0.125", "ask": "slow.final(A) ::: With a smaller step"}
    text = shown(row, solution=False)
    assert "Updates are offline" in text
    assert "happen 2 times" in text
    assert "with α = 0.125" in text


def test_coinciding_wrong_answers_are_listed_once():
    given = "alpha = 0.1\ngamma = 0.5\nR = 2\nV(A) = 1\nV(B) = 2"
    (paper,) = papers(ONE_STEP | {"given": given, "ask": "final(A)", "decimals": "2"})
    question = paper.questions[0]
    alike = [
        s.mistakes
        for s in question.solution.wrong_answers
        if question.wrong_replies(s) == "1a = 1.30"
    ]
    assert alike == [("no-discount", "no-baseline")]


def test_every_word_can_be_translated(tmp_path):
    tdexam.write_templates(tmp_path / "words")
    phrase = re.compile(r"(?m)( = ')(.*)'$")
    word = re.compile(r"(\$[^$]*\$|\{\w+\})|[A-Za-z]+")
    for path in (tmp_path / "words").glob("*.toml"):
        text = phrase.sub(
            lambda m: m[1] + word.sub(lambda w: w[1] or "ж", m[2]) + "'", path.read_text("utf-8")
        )
        path.write_text(text, encoding="utf-8")
    rows = [row for row in KINDS if "story" not in row and ":::" not in row["ask"]]
    for question in papers(*rows, templates=tmp_path / "words")[0].questions:
        texts = [part.prompt for part in question.parts] + [
            s.heading for s in question.solution.steps
        ]
        for block in question.story:
            texts += (
                [block]
                if isinstance(block, tuple)
                else [*block.header, *filter(None, sum(block.rows, ()))]
            )
        printed = " ".join([*map(plain, texts), *(part.hint for part in question.parts)])
        assert set(re.findall("[A-Za-z]{3,}", printed)) <= {"max"}


def test_a_template_with_a_wrong_key_or_field_is_located(tmp_path):
    (tmp_path / "labels.toml").write_text("anser = 'x'\nquestion = 'No {numbr}'", encoding="utf-8")
    with pytest.raises(tdexam.TdexamError) as raised:
        tdexam.make(templates=tmp_path, out=tmp_path / "quiz")
    assert 'Did you mean "answer"' in str(raised.value)
    assert 'Did you mean "number"' in str(raised.value)


Q_ROW = FIXED | {
    "method": "Q-learning",
    "given": "alpha = 0.25\ngamma = 0.5\nepsilon = 0.2\nQ(A, l) = 1\nQ(B, l) = 33\nQ(B, r) = 2",
    "episode": "A -> B; action l; reward 1; next action r",
    "require": "epsilon > 0",
    "ask": "final(A, l)",
}


@pytest.mark.parametrize(
    ("row", "said"),
    [
        (
            FIXED
            | {
                "given": FIXED["given"] + "\nterminal = B",
                "story": "From A to the airport terminal, B: {R}.",
            },
            "B (terminal)",
        ),
        (
            FIXED | {"given": FIXED["given"] + "\norder = reverse", "story": "In reverse gear."},
            "last step first",
        ),
        (
            FIXED
            | {"episode": "A -> B; reward -2", "story": "In week 2 a robot starts beside room B."}
            | {"given": FIXED["given"].replace("R = -2\n", "")},
            "1 | A | −2 | B",
        ),
        (Q_ROW | {"story": "Last week we used Q-learning and SARSA."}, "Use Q-learning."),
        (Q_ROW | {"method": "Expected SARSA", "story": "A random wind blows."}, "ε-greedy"),
        (FIXED | {"story": "Its size is {abs(V(B))}."}, "V(B) = −4"),
        (
            REVISIT | {"what if": "x: method = TD(lambda); lambda = 1", "ask": "x.final(A)"},
            "accumulating",
        ),
        (Q_ROW | {"story": "Unlike Double Q-learning."}, "Use Q-learning."),
        (Q_ROW | {"method": "Expected SARSA", "story": "Go."}, "the greedy one included"),
        (
            REVISIT
            | {"method": "TD(lambda)", "given": FIXED["given"] + "\nlambda = 1", "story": "Go."},
            "accumulating",
        ),
        (
            Q_ROW | {"what if": "x: method = SARSA", "ask": "x.final(A, l) ::: And otherwise?"},
            "using SARSA",
        ),
        (
            FIXED | {"ask": "final(A) - V(A)"},
            "x − V(A), with these letters. x: V(A) after the update.",
        ),
        (FIXED | {"ask": "visits(A)"}, "The number of steps that start in A"),
        (
            FIXED | {"ask": "option", "options": "${R} + {gamma}$\n${R} + {alpha}$"},
            "α = 0.25, γ = 0.5",
        ),
        (ONE_STEP | {"ask": "first_error\nfinal(A)"}, "with the mistake put right"),
    ],
)
def test_a_question_says_all_that_its_key_rests_on(shown, row, said):
    assert said in shown(row, solution=False)


def test_what_is_stated_does_not_give_an_unknown_method_away():
    row = Q_ROW | {
        "method": "",
        "story": "It became {final(A, l)}.",
        "ask": "method",
        "traps": "none",
    }
    row["given"] += '\nmethod one of "SARSA"; "Q-learning"'
    stories = [paper.questions[0].story for paper in papers(row, students=2)]
    assert stories[0][0] != stories[1][0]
    assert stories[0][1:] == stories[1][1:]
    assert "33" in plain(stories[0][-1])


def test_another_name_for_an_answer_cannot_be_printed(shown):
    with pytest.raises(tdexam.TdexamError, match="the answer to one of its parts"):
        shown(FIXED | {"given": FIXED["given"] + "\nw = final(A)", "story": "It became {w}."})
