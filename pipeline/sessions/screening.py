"""Screens long recordings of a scripted test, which come with no timings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pipeline.inputs import Inputs
from pipeline.responses import Question
from pipeline.screener import Screener, gather
from pipeline.sessions.cuts import cut_answers
from pipeline.sessions.groups import NOT_FOUND
from pipeline.store import Store
from pipeline.transcription import Heard
from pipeline.verdicts import Status, Verdict

_SKIPPED = f"{NOT_FOUND}; it was skipped, or needs the examiner's words in a spoken_as column"
_NONE_FOUND = f"{NOT_FOUND}, nor was any other; an improvised interview needs a manifest with timings"
_OTHER_CHANNEL = f"{NOT_FOUND}, nor was any other; if the examiner is on another channel, leave the channel out"


def screen_sessions(
    screener: Screener, inputs: Inputs, store: Store | None = None, *, progress: bool = False
) -> list[Verdict]:
    """One verdict for each question of each recording."""
    recordings = [r.recording for r in inputs.responses if r.recording and not r.error]
    heard = screener.transcribe(recordings, store, progress=progress)
    answers = [pair for response in inputs.responses for pair in _answers(gather(response, heard), inputs.questions)]
    verdicts = screener.judge([evidence for evidence, _ in answers], progress=progress)
    return [
        replace(verdict, status=Status.UNCLEAR, reason=f"the answer may be cut wrongly: {doubt}")
        if doubt and verdict.status is not Status.ERROR
        else verdict
        for verdict, (_, doubt) in zip(verdicts, answers, strict=True)
    ]


def _answers(whole: Verdict, questions: Sequence[Question]) -> Iterator[tuple[Verdict, str]]:
    """What is known of each answer, and any doubt about its cut."""
    cuts = cut_answers(whole.transcript, questions) if whole.transcript else [None] * len(questions)
    # These describe the whole recording, and would be taken to describe each answer.
    passed = {f"input_{k}" if k in ("reference", "label") else k: v for k, v in whole.response.columns.items()}
    for question, cut in zip(questions, cuts, strict=True):
        span = (round(cut.transcript.start, 2), round(cut.transcript.end, 2)) if cut else ("", "")
        columns = {**passed, "start": str(span[0]), "end": str(span[1])}
        response = replace(whole.response, id=f"{whole.response.id}#{question.id}", question=question, columns=columns)
        if cut and response.recording:
            part = replace(response.recording, start=cut.transcript.start, end=cut.transcript.end)
            heard = Heard(f"{whole.audio} {span}", cut.transcript)
            yield gather(replace(response, recording=part), {part: heard}), cut.doubt
        else:
            yield gather(replace(response, error=whole.reason or _why_not_found(whole, any(cuts))), {}), ""


def _why_not_found(whole: Verdict, others_found: bool) -> str:
    if whole.transcript and whole.transcript.lost:
        return f"{NOT_FOUND}, which is damaged: {whole.transcript.lost_seconds:.1f} s were lost"
    if not whole.text:
        return f"{NOT_FOUND}, in which no speech was heard; check the microphone"
    if others_found:
        return _SKIPPED
    return _OTHER_CHANNEL if whole.response.recording and whole.response.recording.channel else _NONE_FOUND
