"""Cuts the transcript of a scripted test into answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from asr.transcript import Transcript
from pipeline.responses import Question
from pipeline.sessions.mentions import FOUND, SURE, VERBATIM, Mention, choose_askings, find_mentions
from pipeline.sessions.procedure import drop_transition, is_stalling, skip_instructions, stray_question
from pipeline.sessions.talk import PAUSE, Talk

_MARGIN = 0.4  # seconds around an answer's words, so that none is clipped when it is played


@dataclass(frozen=True)
class Cut:
    """`doubt` says why these may be the wrong words, where they may."""

    transcript: Transcript
    doubt: str = ""


def cut_answers(transcript: Transcript, questions: Sequence[Question]) -> list[Cut | None]:
    """One for each question, or None where it was not found."""
    talk = Talk(transcript.words)
    mentions = find_mentions(talk, [question.spoken_as or question.prompt.text for question in questions])
    askings = choose_askings(mentions)
    readings = [_readings(talk, mentions, askings, place) for place in range(len(askings))]
    missing = set(range(len(questions))) - {asking.question for asking in askings}
    cuts: list[Cut | None] = [None] * len(questions)
    for place, (asking, heard) in enumerate(zip(askings, readings, strict=True)):
        following = readings[place + 1][0] if place + 1 < len(askings) else None
        limit = following.first if following else len(talk)
        first, interruptions = heard[0].last, []
        for again in heard[1:]:
            if is_stalling(talk, first, again.first):
                first = again.last
            else:
                interruptions.append(again)
        doubt = _doubt(heard, followed=first < limit)
        first = skip_instructions(talk, first, limit)
        passed = missing.intersection(range(asking.question, following.question if following else len(questions)))
        if passed and (stray := _stray(talk, [m for m in mentions if m.question in passed], first, limit)):
            limit, doubt = stray, f"it may run into question {questions[min(passed)].id}, which was not found"
        last = drop_transition(talk, first, limit)
        cuts[asking.question] = Cut(_extract(transcript, talk, first, last, interruptions), doubt)
    return cuts


def _readings(talk: Talk, mentions: Sequence[Mention], askings: Sequence[Mention], place: int) -> list[Mention]:
    """Every time that a question was said between its neighbours, by either speaker."""
    asking = askings[place]
    first = askings[place - 1].last if place else 0
    last = askings[place + 1].first if place + 1 < len(askings) else len(talk)
    return [
        m
        for m in mentions
        if m.question == asking.question and first <= m.first and m.last <= last
        if m is asking
        or (m.share >= VERBATIM and m.named and talk.gap(m.last) > PAUSE / 2)
        or (m.share >= FOUND and m.last <= asking.first and is_stalling(talk, m.last, asking.first))
    ]


def _doubt(readings: Sequence[Mention], followed: bool) -> str:
    if not any(reading.share >= SURE and reading.named for reading in readings):
        return "only part of the question was heard"
    if not readings[-1].bounded:
        return "it is not clear where the question ends"
    if len(readings) > 1 and not followed:
        return "the question was said again, and nothing followed"
    return ""


def _stray(talk: Talk, traces: Sequence[Mention], first: int, last: int) -> int | None:
    """Where a question that was not found may have been asked after all."""
    places = [trace.first for trace in traces if trace.named and first < trace.first < last]
    return min(filter(None, [*places, stray_question(talk, first, last)]), default=None)


def _extract(whole: Transcript, talk: Talk, first: int, last: int, without: Sequence[Mention]) -> Transcript:
    earliest = max(talk.timed[first - 1].end, talk.timed[first - 1].start + 0.001)
    latest = max(talk.timed[last].start if last < len(talk) else whole.end, earliest)
    start, end = earliest, latest
    # Damage beside the words stays in the cut: it may have taken the rest of the answer.
    if first < last and not whole.between(earliest, latest).lost:
        start = max(earliest, talk.timed[first].start - _MARGIN)
        end = min(latest, talk.timed[last - 1].end + _MARGIN)
    spans = [(talk.timed[m.first].start, talk.timed[m.last - 1].end) for m in without]
    edges = [start, *(min(max(time, start), end) for span in spans for time in span), end]
    parts = (whole.between(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True))
    return replace(whole.between(start, end), passages=tuple(passage for part in parts for passage in part.passages))
