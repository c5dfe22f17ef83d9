"""What `pipeline.run` tells the user in the terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import shorten
from typing import TYPE_CHECKING

from asr.audio import Recording
from pipeline.cli import LISTED, counted, first_few
from pipeline.responses import Question, Response
from pipeline.verdicts import NOT_JUDGED, Status, Verdict

if TYPE_CHECKING:
    from pipeline.sessions.review import Survey


def plan(responses: Sequence[Response]) -> Iterator[str]:
    for response in responses:
        if response.error or not response.question:
            yield f"{response.id}: error: {response.error}"
        else:
            candidate = f", candidate {response.candidate}" if response.candidate else ""
            yield f"{response.id}: prompt {response.question.id}{candidate}{_part(response.recording)}"
    for question in dict.fromkeys(response.question for response in responses if response.question):
        yield f"Prompt {question.id}: {shorten(question.prompt.text, 100, placeholder='...')}"
    errors = sum(bool(response.error) for response in responses)
    yield f"Would screen {len(responses) - errors} of {len(responses)} answers. Nothing was written."


def _part(recording: Recording | None) -> str:
    if recording is None:
        return ""
    end = "the end" if recording.end is None else f"{recording.end:.10g} s"
    span = f", from {recording.start:.10g} s to {end}" if recording.start or recording.end else ""
    return span + (f", channel {recording.channel}" if recording.channel else "")


def plan_sessions(recordings: Sequence[Response], questions: Sequence[Question]) -> Iterator[str]:
    for question in questions:
        yield f"Would listen for {question.id}: {question.spoken_as or question.prompt.text}"
    for whole in recordings:
        yield f"{whole.id}: " + (
            f"error: {whole.error}" if whole.error else f"session {whole.candidate or whole.session}"
        )
    usable = sum(not whole.error for whole in recordings)
    yield f"Would cut {usable} of {len(recordings)} recordings into {len(questions)} answers each. Nothing was written."


def summary(verdicts: Sequence[Verdict]) -> Iterator[str]:
    counts = Counter(verdict.status for verdict in verdicts)
    yield f"Screened {counted(len(verdicts), 'answer')}: " + ", ".join(
        f"{counts[s]:,} {s}" for s in Status if counts[s]
    )
    flagged = sorted((v for v in verdicts if v.flagged), key=lambda v: (list(Status).index(v.status), v.score or 0))
    width = min(max((len(verdict.response.id) for verdict in flagged[:LISTED]), default=0), 40)
    yield from first_few([f"  {v.status:<11}  {v.response.id:<{width}}  {v.reason}" for v in flagged])
    if vague := sum(verdict.reason.startswith(NOT_JUDGED) for verdict in verdicts):
        yield f"Warning: {vague} answers were {NOT_JUDGED}."
    judged = len(verdicts) - counts[Status.ERROR]
    if judged >= 3 and judged - counts[Status.ON_TOPIC] >= 0.8 * judged:
        yield (
            "Warning: nearly everything was flagged. That usually means that answers were matched to the wrong prompts "
            "(check with --dry-run), or that the recording equipment failed."
        )


def summary_of_sessions(survey: "Survey") -> Iterator[str]:
    if sessions := survey.assessments:
        names = [each.session.candidate or each.session.name for each in sessions if each.review]
        listed = ", ".join(name.strip() for name in first_few(names))
        yield f"{len(names):,} of {len(sessions):,} sessions need a review" + (f": {listed}" if listed else "")
    if kinds := Counter(finding.kind for findings in survey.findings.values() for finding in findings):
        yield "Answers with a finding: " + ", ".join(f"{count} {kind}" for kind, count in kinds.items())
    if survey.untried:
        yield f"To save time, {survey.untried} off-topic answers were not tried against their session's other prompts."
