from dataclasses import replace
from random import Random

import pytest
from scipy.stats import binom

from asr.audio import Recording
from detector.interface import Prompt, Score
from pipeline.responses import Question, Response
from pipeline.sessions.findings import Kind
from pipeline.sessions.groups import group_sessions
from pipeline.sessions.repeats import find_repeats
from pipeline.sessions.review import chance_of, survey
from pipeline.verdicts import Status, Verdict

BANK = [Question(f"q{n}", Prompt(f"Question {n}?")) for n in range(500)]
TOWN = Question("town", Prompt("Describe the town or city where you grew up."))
MEAL = Question("meal", Prompt("Tell me about a meal that you like to cook."))
COAST = "I grew up in a small town on the coast, with a fishing harbour, narrow streets and only one school."
RICE = (
    "I like to cook fried rice. I fry onions and garlic, add the rice and chicken, "
    "and leave it for twenty minutes in a big pan."
)


def answer(candidate, question, status=Status.ON_TOPIC, text="a few words", margin=5.0, take=1):
    response = Response(f"{candidate}_{question.id}_{take}", question, text=text, candidate=candidate, take=take)
    return Verdict(response, status, text=text, detail=Score(margin), threshold=0.0)


def session(size, flags=0, candidate="ana"):
    return [answer(candidate, q, Status.TOO_SHORT if n < flags else Status.ON_TOPIC) for n, q in enumerate(BANK[:size])]


def speech(random, words=60):
    return [f"w{int(random.paretovariate(0.3))}" for _ in range(words)]


def test_one_candidate_spelt_two_ways_has_one_session():
    (only,) = group_sessions([answer("Ben Lee", TOWN), answer("ben  lee", MEAL)])
    assert (only.candidate, only.answers) == ("Ben Lee", [0, 1])
    assert len(group_sessions([answer("aB3x", TOWN), answer("Ab3X", TOWN)])) == 2


def test_unnamed_parts_of_a_recording_belong_to_its_one_named_candidate():
    def part(candidate, start):
        verdict = answer(candidate, BANK[start])
        return replace(verdict, response=replace(verdict.response, file="a.wav", recording=Recording(b"", start)))

    parts = [part("ana", 1), part("", 2)]
    assert [(each.candidate, each.answers) for each in group_sessions(parts)] == [("ana", [0, 1])]
    assert [each.candidate for each in group_sessions([*parts, part("ben", 3)])] == ["ana", "", "ben"]


def test_chance_agrees_with_scipy():
    for flags, answers, rate in [(0, 5, 0.01), (1, 20, 0.01), (3, 20, 0.2), (240, 20_000, 0.01)]:
        assert chance_of(flags, answers, rate) == pytest.approx(binom.sf(flags - 1, answers, rate))


@pytest.mark.parametrize("size", [1, 3, 4, 6, 20, 28, 60])
def test_at_most_five_percent_of_honest_sessions_are_reviewed(screener, size):
    reviewed = [k for k in range(size + 1) if survey(screener, session(size, k), []).assessments[0].review]
    assert 0 < binom.pmf(reviewed, size, 0.01).sum() <= 0.05
    assert binom.sf(min(reviewed) - 2, size, 0.01) > 0.02  # one flag fewer would review too many


def test_one_flag_in_twenty_is_reviewed_only_when_its_score_is_very_low(screener):
    def assess(margin):
        return survey(screener, [answer("ana", TOWN, Status.OFF_TOPIC, COAST, margin), *session(19)], []).assessments[0]

    assert not assess(-0.01).review and "chance" in assess(-0.01).reason
    assert assess(-30).review and "far below" in assess(-30).reason


def test_an_answer_is_missing_from_a_form_but_not_from_a_bank(screener):
    def missing(verdicts, questions, form="auto"):
        return [each.missing for each in survey(screener, verdicts, questions, form).assessments]

    two = [*session(5), *session(4, candidate="ben")]
    assert missing(two, BANK[:5]) == missing(two, []) == [[], ["q4"]]
    assert missing(session(4), BANK[:5]) == [["q4"]]
    assert missing(two, BANK) == missing(two, BANK[:5], "bank") == [None, None]
    assert missing(session(1), BANK[:3], "fixed") == [["q1", "q2"]]
    seven_of_ten = [answer(str(n), q) for n in range(9) for q in Random(n).sample(BANK[:10], 7)]
    assert missing(seven_of_ten, BANK[:10]) == [None] * 9


def test_answers_that_name_nobody_are_a_session_only_if_they_could_be_one(screener):
    assert len(survey(screener, session(3, candidate=""), []).assessments) == 1
    pool = [replace(v, response=replace(v.response, id=str(n))) for n, v in enumerate(session(3, candidate="") * 2)]
    found = survey(screener, pool, [])
    assert not found.assessments and not found.findings


def test_the_last_take_counts_and_may_repeat_the_first(screener):
    takes = [answer("ana", MEAL, text=RICE, take=2), answer("ana", MEAL, Status.UNCLEAR, RICE)]
    found = survey(screener, takes, [])
    assert [f.text for n in (0, 1) for f in found.findings[n]] == ["take 2 of 2", "take 1 of 2"]
    assert not found.assessments[0].review and "take 2 of 2" in found.assessments[0].reason


def test_swapped_files_are_named_and_an_unrelated_speech_is_not(screener):
    phone = "The battery of my phone lasts for two days, the camera is excellent, and I use it to pay my bills."
    rows = [("ana", TOWN, RICE), ("ana", MEAL, COAST), ("ben", TOWN, phone)]
    verdicts = screener.screen_responses([answer(who, q, text=text).response for who, q, text in rows])
    assert [verdict.status for verdict in verdicts] == [Status.OFF_TOPIC] * 3
    found = survey(screener, verdicts, [TOWN, MEAL])
    assert {n: [(f.kind, f.others) for f in each] for n, each in found.findings.items()} == {
        0: [(Kind.MISPLACED, (1,))],
        1: [(Kind.MISPLACED, (0,))],
    }
    assert "town: seems to answer prompt meal" in found.assessments[0].reason


def test_the_search_for_other_prompts_is_bounded_and_says_so(screener):
    verdicts = [answer(str(n), BANK[0], Status.OFF_TOPIC, margin=-1) for n in range(300)]
    assert 150 < survey(screener, verdicts, BANK[:2], "fixed").untried < 300


def test_a_shared_speech_is_found_but_not_a_stock_phrase_or_a_prompt_read_aloud(screener):
    card = Question("card", Prompt(" ".join(speech(Random(0)))))
    verdicts = [
        answer("ana", MEAL, text=RICE),
        answer("ben", MEAL, text="Um, well. " + RICE.upper().replace("GARLIC", "GALLIC")),
        *(answer(who, TOWN, text="I live in Tokyo with my family") for who in ("chen", "dara")),
        *(answer(who, card, text=f"{card.prompt.text} {' '.join(speech(Random(who), 12))}") for who in ("eve", "fay")),
    ]
    found = survey(screener, verdicts, [], "bank")
    assert {n: each[0].text for n, each in found.findings.items()} == {
        0: "the same speech as ben_meal_1",
        1: "the same speech as ana_meal_1",
    }
    assert [each.review for each in found.assessments] == [True, True, False, False, False, False]


def test_repeats_are_found_without_comparing_every_pair(monkeypatch):
    from pipeline.sessions import repeats

    random = Random(0)
    learnt = speech(random)
    texts = [speech(random) for _ in range(3000)]
    texts += [[word if random.random() > 0.08 else "noise" for word in learnt] for _ in range(1000)]
    pairs, likely = [], repeats._likely_pairs
    monkeypatch.setattr(repeats, "_likely_pairs", lambda coded: pairs.extend(likely(coded)) or pairs)
    assert find_repeats(texts) == [list(range(3000, 4000))]
    assert len(pairs) <= 3 * len(texts)


@pytest.mark.parametrize("texts", [[], [[]], [["one"], ["one"]]])
def test_nothing_to_compare(texts):
    assert find_repeats(texts) == []
