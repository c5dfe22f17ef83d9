"""From text to status, with the shipped detector."""

import pytest

from pipeline import Prompt, Screener, Status

TOWN = "Describe the town or city where you grew up."
HARBOUR = "It is a small place on the coast, with a fishing harbour and only one school."
SPEECH = (
    "Regular exercise is very important for our health. Doctors say that we should run or swim three times a week, "
    "because it makes the heart stronger and reduces stress. We should also eat more vegetables and less sugar, and "
    "sleep for eight hours every night. People who follow these rules live longer, need less medicine, and have more "
    "energy, so everybody should start a fitness plan as soon as possible."
)


@pytest.mark.parametrize(
    ("prompt", "text", "status"),
    [
        (TOWN, HARBOUR, "on_topic"),
        (TOWN, SPEECH, "off_topic"),
        (TOWN, "", "no_speech"),
        (TOWN, "...", "no_speech"),
        (TOWN, "[noise] <unk> [no speech detected]", "no_speech"),
        ("Is public transport expensive?", "Public transport is expensive", "on_topic"),
        ("Is public transport expensive?", "is public transport expensive", "prompt_echo"),
        (TOWN, "um er hmm", "too_short"),
        (TOWN, "very small", "too_short"),
        (TOWN, "我在一个海边的小镇长大 那里 很 安静", "not_english"),
        (TOWN, TOWN, "prompt_echo"),
        (TOWN, "okay um describe the down or city where you er grew up", "prompt_echo"),
        (TOWN, f"{TOWN} {TOWN}", "prompt_echo"),
        (TOWN, f"{TOWN} {HARBOUR}", "on_topic"),
        (TOWN, f"{TOWN} {SPEECH}", "off_topic"),
        (TOWN, f"I grew up in a small town by the sea. {SPEECH}", "off_topic"),
        ("Describe the picture.", SPEECH, "on_topic"),
        (Prompt("Describe the picture.", context="Boats in a fishing harbour."), SPEECH, "off_topic"),
        (TOWN, "Yes, I do.", "on_topic"),
        ("Do you work or study?", "I work and study", "on_topic"),
        ("Do you like to cook at home?", "I like to cook at home", "on_topic"),
        ("What is your favourite colour?", "what is your favourite colour blue", "on_topic"),
    ],
)
def test_status(screener, prompt, text, status):
    verdict = screener.screen_text(text, prompt)
    assert verdict.status == status
    assert (verdict.score is None) == (status == "no_speech")


def test_a_garbled_transcript_with_a_low_score_accuses_nobody(screener):
    garbled = "regler eggs size his berry in porting four hour held dogs as hey than we shoot ran ore swam free tie"
    verdict = screener.screen_text(garbled, "Should voting be compulsory?")
    assert (verdict.status, verdict.score < verdict.threshold) == (Status.UNCLEAR, True)


def test_case_punctuation_and_fillers_change_no_score(screener):
    restyled = "um IT IS a a small place uh on the coast with a you know fishing harbour and only one erm school"
    assert screener.screen_text(restyled, TOWN).score == screener.screen_text(HARBOUR, TOWN).score


def test_a_thousand_words_are_all_judged(screener):
    plain, ending = (screener.screen_text(f"{SPEECH} " * 14 + tail, TOWN) for tail in ("", f"{HARBOUR} " * 15))
    assert ending.score > plain.score + 1
    assert len(ending.detail.response_attention) == len(ending.text.split())
    assert ending.detail.response_attention[-15:].min() > 0


def test_past_the_word_limit_is_an_error(screener):
    verdict = screener.screen_text("word " * 50_001, TOWN)
    assert (verdict.status, "50,000 words" in verdict.reason) == (Status.ERROR, True)


@pytest.mark.parametrize(
    "helped",
    [
        Prompt("Talk about the picture.", context="Boats in a harbour beside a small village."),
        Prompt("Talk about the picture.", samples=["there are boats by the sea", "a little fishing village", "a port"]),
    ],
)
def test_context_and_samples_widen_the_gap(screener, helped):
    def gap(prompt):
        return screener.screen_text(HARBOUR, prompt).score - screener.screen_text(SPEECH, prompt).score

    assert gap(helped) > gap(helped.text) + 1


def test_a_lower_rate_lowers_the_threshold(screener):
    strict = Screener(false_alarm_rate=0.001, device="cpu")
    for text in (HARBOUR, "a small place"):
        assert strict.screen_text(text, TOWN).threshold < screener.screen_text(text, TOWN).threshold
