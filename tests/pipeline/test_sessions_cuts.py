"""Cutting a scripted test, on transcripts whose times are made up. A number among the turns is a silence."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr.transcript import Passage, Transcript, Word
from detector.interface import Prompt
from pipeline.responses import Question
from pipeline.sessions.cuts import cut_answers

TOWN = "Describe the town or city where you grew up."
STUDY = "Do you prefer to study alone or with other people? Why?"
MEAL = "Tell me about a meal that you like to cook."
COAST = "it is a small place on the coast with a fishing harbour"
ALONE = "by myself because my friends talk too much"
RICE = "i fry some onions and add rice and chicken"


def transcript(*turns, lost=()):
    words, time = [], 0.0
    for turn in turns:
        if isinstance(turn, str):
            for text in turn.split():
                words.append(Word(text, time, time + 0.2))
                time += 0.3
        time += 0.8 if isinstance(turn, str) else turn
    return Transcript((Passage(tuple(words), 0, time, 0.3 * len(words), 0.9),), 0, time, lost)


def cut(*turns, script=(TOWN, STUDY, MEAL), **options):
    questions = [q if isinstance(q, Question) else Question(f"q{n}", Prompt(q)) for n, q in enumerate(script, 1)]
    return cut_answers(transcript(*turns, **options), questions)


def read(cuts):
    return [each and ("doubtful: " * bool(each.doubt) + each.transcript.text) for each in cuts]


@pytest.mark.parametrize(
    "second",
    [
        [STUDY],
        ["thank you", "okay next question", STUDY],
        ["let's move on to your education", f"now {STUDY}"],
        [1.5, "lovely", "moving along", STUDY],
        ["can you tell me", STUDY],
        ["and would you prefer studying alone or together with others"],
        ["do you refer to steady a loan or with other peoples why"],
        ["do you prefer to study alone or with other people"],
        ["do you prefer to study alone", "or with other people", "why"],
        [STUDY, "sorry could you say that again", STUDY],
        [STUDY, "do you prefer to study alone or with other people"],
        ["would you rather study alone or with people", STUDY],
    ],
)
def test_only_the_candidates_words_are_kept(second):
    assert read(cut("good morning", TOWN, COAST, *second, ALONE, MEAL, RICE, "thank you")) == [COAST, ALONE, RICE]


def test_an_answer_may_open_with_the_words_of_its_question_or_mention_a_later_one():
    first = "the town where i grew up is small"
    second = "i prefer to study alone and then there is a meal that i like to cook"
    assert read(cut(TOWN, first, STUDY, second, MEAL, RICE)) == [first, second, RICE]


def test_an_answer_that_flows_on_from_the_question_restated_is_kept_whole():
    said = "what makes a good friend is honesty"
    assert read(cut("what makes a good friend", said, script=["What makes a good friend?"])) == [said]


def test_a_short_answer_is_not_taken_for_the_rest_of_the_question():
    assert read(cut("do you like music", "yes i do", 3, MEAL, RICE, script=["Do you like music? Why?", MEAL])) == [
        "yes i do",
        RICE,
    ]


def test_a_skipped_question_is_not_found_and_harms_no_other():
    assert read(cut(TOWN, COAST, MEAL, RICE)) == [COAST, None, RICE]


def test_a_skipped_question_does_not_take_the_place_of_one_like_it():
    script = ["What kind of music do you like?", "What kind of films do you like?"]
    assert read(cut(script[1], "comedies mostly", script=script)) == [None, "comedies mostly"]


def test_a_question_reworded_beyond_recognition_makes_the_answer_before_it_doubtful():
    turns = TOWN, COAST, "how do you revise for exams", ALONE, MEAL, RICE
    assert read(cut(*turns)) == [f"doubtful: {COAST}", None, RICE]


def test_a_question_that_is_half_heard_is_doubtful():
    assert read(cut("what kind of noise do you like", "jazz", script=["What kind of music do you like?"])) == [
        "doubtful: jazz"
    ]


def test_a_question_repeated_during_the_answer_is_taken_out_of_it():
    assert read(cut(TOWN, COAST, TOWN, "it is quiet in winter", script=[TOWN])) == [f"{COAST} it is quiet in winter"]


def test_a_repeat_that_nothing_follows_is_doubtful_and_silence_is_not():
    assert read(cut(TOWN, TOWN, STUDY, 8, MEAL, RICE)) == ["doubtful: ", "", RICE]


def test_questions_may_come_out_of_order_or_twice_in_the_script():
    assert read(cut(MEAL, RICE, TOWN, COAST, STUDY, ALONE)) == [COAST, ALONE, RICE]
    why = "Why is that?"
    turns = TOWN, COAST, why, "fish", MEAL, RICE, why, "cheap"
    assert read(cut(*turns, script=[TOWN, why, MEAL, why])) == [COAST, "fish", RICE, "cheap"]


@pytest.mark.parametrize(
    "between",
    [
        [60],
        ["you have one minute to prepare", 60],
        ["you have a minute to think about it", "here is a pencil", 60, "all right", "please start speaking now"],
        [30, "hmm let me see", 30, "your time is up", "please begin"],
    ],
)
def test_the_preparation_minute_is_no_part_of_the_answer(between):
    card = Question("card", Prompt(f"{MEAL} You should say: what is in it."), spoken_as="Here is your topic: food.")
    (answer,) = cut("here is your topic food", *between, RICE, script=[card])
    assert read([answer]) == [RICE]
    assert answer.transcript.start > 60 and answer.transcript.seconds < 4


def test_a_candidates_own_talk_of_starting_and_preparing_is_kept():
    said = "my mother says you have ten minutes to prepare it and you can start with rice"
    assert read(cut(MEAL, said, 20, "and chicken", script=[MEAL])) == [f"{said} and chicken"]


def test_damage_after_the_last_word_stays_in_the_answer():
    (answer,) = cut(MEAL, RICE, 20, script=[MEAL], lost=((10, 25),))
    assert answer.transcript.lost_seconds == 15


def test_an_improvised_interview_has_no_questions_found():
    assert cut("so how was your journey", "long and we had to change trains", "really") == [None] * 3
    assert cut() == [None] * 3


@given(st.lists(st.sampled_from([TOWN, STUDY, MEAL, COAST, ALONE, "thank you", "why", "please begin", "um", 12])))
def test_cuts_never_overlap_or_hold_their_own_question(turns):
    cuts = cut(*turns)
    spans = sorted((each.transcript.start, each.transcript.end) for each in cuts if each)
    times = [time for span in spans for time in span]
    assert times == sorted(times)
    for each, question in zip(cuts, (TOWN, STUDY, MEAL), strict=True):
        assert (each is not None) == (question in turns)
        assert not any(other and question in other.transcript.text for other in cuts)
