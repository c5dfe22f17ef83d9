"""The rules that turn a transcript and its score into a status."""

import unicodedata
from dataclasses import dataclass, replace
from enum import StrEnum

from asr.transcript import Transcript
from detector.echo import is_echo
from detector.interface import Score
from detector.text import count_words, has_words, names_no_subject, points_elsewhere
from pipeline.responses import Question, Response

# Shares of the recording that is lost, and of the words that are estimated to be right.
MOST_LOST = 0.1
GARBLED = 0.35
_TO_ACCUSE = 0.5
NOT_JUDGED = "not judged, since the prompt names no subject; give it a context or a sample_answer"
_MISHEARD = "the score is low, but too many words may be misheard to rely on it"


class Status(StrEnum):
    ON_TOPIC = "on_topic"
    OFF_TOPIC = "off_topic"
    NO_SPEECH = "no_speech"
    TOO_SHORT = "too_short"
    UNCLEAR = "unclear"
    NOT_ENGLISH = "not_english"
    PROMPT_ECHO = "prompt_echo"
    ERROR = "error"


@dataclass(frozen=True)
class Verdict:
    """`transcript` has the words' times, where they were recognised from audio; `audio` identifies that audio."""

    response: Response
    status: Status
    reason: str = ""
    text: str = ""
    detail: Score | None = None
    threshold: float | None = None
    transcript: Transcript | None = None
    audio: str = ""

    @property
    def score(self) -> float | None:
        """Higher is more on-topic. None when there is no word to score."""
        return self.detail.value if self.detail else None

    @property
    def flagged(self) -> bool:
        """Whether a person should listen."""
        return self.status is not Status.ON_TOPIC


def judge(evidence: Verdict, question: Question) -> Verdict:
    """Fills in the status and reason. Faults of the audio come first, so that bad audio is never an accusation."""
    status, reason = _audio_fault(evidence.transcript) or _content(evidence, question)
    if (transcript := evidence.transcript) and transcript.lost:
        damage = f"the file is damaged: {transcript.lost_seconds:.1f} of its {transcript.seconds:.1f} s were lost"
        reason = f"{reason}; {damage}" if reason else damage
    return replace(evidence, status=status, reason=reason)


def was_decided(status: str, reason: str) -> bool:
    """Whether the threshold settled this verdict. To leave out the low scores on poor audio would hide false alarms."""
    if status == Status.UNCLEAR:
        return reason.startswith(_MISHEARD)
    return status in (Status.ON_TOPIC, Status.OFF_TOPIC) and not reason.startswith(NOT_JUDGED)


def _audio_fault(transcript: Transcript | None) -> tuple[Status, str] | None:
    if transcript is None:
        return None
    if transcript.lost_seconds > MOST_LOST * transcript.seconds:
        return Status.UNCLEAR, "too little of the answer is left to judge"
    if transcript.language != "en":
        return Status.NOT_ENGLISH, "the speech appears to be in another language"
    if transcript.confidence >= GARBLED:
        return None
    # A moment that only the speech detector takes for a voice is a cough or a note of music.
    if transcript.speech_seconds < 4 and count_words(transcript.text) < 3:
        return Status.NO_SPEECH, "no speech was heard; check the microphone"
    return Status.UNCLEAR, "the speech is too garbled to recognise"


def _content(evidence: Verdict, question: Question) -> tuple[Status, str]:
    text, count = evidence.text, count_words(evidence.text)
    if evidence.detail is None or evidence.threshold is None or not has_words(text):
        return Status.NO_SPEECH, "the transcript has no words"
    if _is_in_another_script(text):
        return Status.NOT_ENGLISH, "the transcript is not in the Latin alphabet"
    if count < question.min_words:
        return Status.TOO_SHORT, f"{count} of the {question.min_words} words needed"
    if any(is_echo(wording, text) for wording in (question.prompt.text, question.spoken_as)):
        return Status.PROMPT_ECHO, "the prompt was read back, with little else"
    if evidence.detail.problem:
        return Status.ERROR, evidence.detail.problem
    if evidence.detail.weakest >= evidence.threshold:
        return Status.ON_TOPIC, ""
    if names_no_subject(text):
        return Status.ON_TOPIC, "a bare reply, which names no other subject"
    if not (question.prompt.context or question.prompt.samples) and points_elsewhere(question.prompt.text):
        return Status.ON_TOPIC, NOT_JUDGED
    if min(1 - evidence.detail.misheard, evidence.transcript.confidence if evidence.transcript else 1) < _TO_ACCUSE:
        return Status.UNCLEAR, _MISHEARD
    if evidence.detail.value >= evidence.threshold:
        return Status.OFF_TOPIC, "the answer begins on the prompt, but the rest appears to be about something else"
    return Status.OFF_TOPIC, "the answer does not appear to address the prompt"


def _is_in_another_script(text: str) -> bool:
    letters = "" if text.isascii() else [letter for letter in text if letter.isalpha()]
    return 2 * sum("LATIN" not in unicodedata.name(letter, "") for letter in letters) > len(letters)
