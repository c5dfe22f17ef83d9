"""What shows only when answers are seen together. None of it changes a score or a status."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from detector.text import normalise
from pipeline.responses import Question
from pipeline.screener import Screener
from pipeline.sessions.groups import Session
from pipeline.sessions.repeats import find_repeats
from pipeline.verdicts import Status, Verdict

# To belong to another prompt, an answer must outscore this share of honest ones: most pass some lenient threshold.
_CLEARLY = 0.1
# The search for such prompts is counted in pairs scored, and held to a small share of what the run has cost already.
_FREE_PAIRS, _PAIRS_A_READING = 1_000, 10
_NAMED = 3


class Kind(StrEnum):
    MISPLACED = "misplaced"
    REPEAT = "repeat"
    RETAKE = "retake"


@dataclass(frozen=True)
class Finding:
    """`answer` and `others` are places in the run's verdicts."""

    answer: int
    kind: Kind
    text: str
    others: tuple[int, ...] = ()


def find_retakes(sessions: Sequence[Session]) -> Iterator[Finding]:
    for takes in (takes for session in sessions for takes in session.takes.values() if len(takes) > 1):
        for number, index in enumerate(takes, 1):
            yield Finding(index, Kind.RETAKE, f"take {number} of {len(takes)}", _others(takes, index))


def find_repeated(verdicts: Sequence[Verdict], sessions: Sequence[Session]) -> Iterator[Finding]:
    """The same speech, or the very same audio. A retake may well repeat the take before it."""
    places = {v.response.id: index for index, v in enumerate(verdicts) if v.detail and not v.response.is_mismatch}
    retaken = {index for session in sessions for takes in session.takes.values() for index in takes[:-1]}
    indices = [i for i in places.values() if i not in retaken and verdicts[i].status is not Status.PROMPT_ECHO]
    groups = [[indices[place] for place in group] for group in find_repeats(_own_words(verdicts[i]) for i in indices)]
    grouped, by_audio = {index for group in groups for index in group}, defaultdict(list)
    for index in indices:
        if verdicts[index].audio and index not in grouped:
            by_audio[verdicts[index].audio].append(index)
    for group in [*groups, *(group for group in by_audio.values() if len(group) > 1)]:
        for index in group:
            others = _others(group, index)
            names = ", ".join(verdicts[other].response.id for other in others)
            more = f" and {len(group) - 1 - len(others):,} more" if len(group) - 1 > len(others) else ""
            yield Finding(index, Kind.REPEAT, f"the same speech as {names}{more}", others)


def find_misplaced(
    screener: Screener, verdicts: Sequence[Verdict], sessions: Sequence[Session], form: Sequence[Question]
) -> tuple[list[Finding], int]:
    """Off-topic answers that suit another of their session's prompts, and how many there was no time to try."""
    suspects = []
    for session in sessions:
        asked = form or [q for takes in session.takes.values() if (q := verdicts[takes[0]].response.question)]
        for index in (index for index in session.answers if verdicts[index].status is Status.OFF_TOPIC):
            if len(asked) > 1:
                suspects.append((index, asked, session))
    budget = _FREE_PAIRS + len(verdicts) + sum(v.transcript.speech_seconds for v in verdicts if v.transcript)
    tried = []
    for index, asked, session in sorted(suspects, key=lambda suspect: margin(verdicts[suspect[0]]) or 0):
        if (budget := budget - _PAIRS_A_READING - len(asked)) < 0:
            break
        tried.append((index, [q for q in asked if q != verdicts[index].response.question], session))
    scores = iter(screener.detector.scorer.score([(q.prompt, verdicts[i].text) for i, qs, _ in tried for q in qs]))
    findings = []
    for index, rivals, session in tried:
        leads = {q: next(scores).value - screener.threshold(q.prompt, verdicts[index].text) for q in rivals}
        if leads[best := max(leads, key=leads.__getitem__)] >= screener.shift(_CLEARLY, verdicts[index].text):
            text = f"seems to answer prompt {best.id} instead"
            findings.append(Finding(index, Kind.MISPLACED, text, tuple(session.takes.get(best.id, [])[-1:])))
    return findings, len(suspects) - len(tried)


def margin(verdict: Verdict) -> float | None:
    """How far the score is above its threshold."""
    return None if verdict.detail is None or verdict.threshold is None else verdict.detail.weakest - verdict.threshold


def _own_words(verdict: Verdict) -> list[str]:
    """Without any run of three words from the prompt: candidates who read out one cue card share no speech."""
    words, question = normalise(verdict.text).words, verdict.response.question
    asked = _prompt_runs(question.prompt.text if question else "")
    read = {at + n for at in range(len(words)) if words[at : at + 3] in asked for n in range(3)}
    return [word for at, word in enumerate(words) if at not in read]


@lru_cache(1_024)
def _prompt_runs(prompt: str) -> set[tuple[str, ...]]:
    words = normalise(prompt).words
    return {words[at : at + 3] for at in range(len(words) - 2)}


def _others(group: Sequence[int], index: int) -> tuple[int, ...]:
    return tuple(other for other in group[: _NAMED + 1] if other != index)[:_NAMED]
