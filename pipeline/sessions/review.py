"""Decides which sessions need a human ear, by weighing each as a whole."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from pipeline.responses import Question
from pipeline.screener import Screener
from pipeline.sessions.findings import Finding, Kind, find_misplaced, find_repeated, find_retakes, margin
from pipeline.sessions.groups import Session, group_sessions, is_form, was_given
from pipeline.verdicts import Status, Verdict

# The shares of honest sessions that may be reviewed for their number of flags, and for one very low score.
# The rest of 5% is left for repeats, and for tests on which the rate is exceeded.
_FOR_NUMBER, _FOR_DEPTH = 0.02, 0.015
# An answer that also suits another prompt need not score as low: few honest answers do both.
_FOR_MISPLACED = 0.06


@dataclass(frozen=True)
class Assessment:
    """`missing` is None where the test's form is unknown."""

    session: Session
    missing: list[str] | None
    counts: Counter[Status]
    speaking_seconds: float | None
    review: bool
    reason: str


@dataclass(frozen=True)
class Survey:
    """`findings` are by place in the run's verdicts. `untried` answers were not scored against other prompts."""

    assessments: list[Assessment]
    findings: dict[int, list[Finding]]
    untried: int


def survey(screener: Screener, verdicts: Sequence[Verdict], listed: Sequence[Question], form: str = "auto") -> Survey:
    """`listed` are the questions of the prompts file. `form` is fixed, bank, or auto to tell from the answers."""
    sessions = group_sessions(verdicts)
    questions = list(listed or {q.id: q for verdict in verdicts if (q := verdict.response.question)}.values())
    if form == "bank" or (form == "auto" and not is_form(questions, sessions, bool(listed))):
        questions = []
    misplaced, untried = find_misplaced(screener, verdicts, sessions, questions)
    findings = defaultdict(list)
    for finding in (*misplaced, *find_repeated(verdicts, sessions), *find_retakes(sessions)):
        findings[finding.answer].append(finding)
    return Survey([_assess(s, verdicts, findings, questions, screener) for s in sessions], dict(findings), untried)


@cache
def chance_of(flags: int, answers: int, rate: float) -> float:
    """Of at least so many flags among so many answers, each flagged at `rate`."""

    def exactly(k: int) -> float:
        ways = math.lgamma(answers + 1) - math.lgamma(k + 1) - math.lgamma(answers - k + 1)
        return math.exp(ways + k * math.log(rate) + (answers - k) * math.log1p(-rate))

    return 1 - sum(map(exactly, range(flags)))


def _assess(
    session: Session,
    verdicts: Sequence[Verdict],
    findings: dict[int, list[Finding]],
    form: Sequence[Question],
    screener: Screener,
) -> Assessment:
    given = [verdicts[index] for index in session.answers if was_given(verdicts[index])]
    missing = [question.id for question in form if question.id not in session.takes]
    grounds: list[str] = []
    notes: list[str] = []
    if missing:
        grounds.append(f"no answer to {', '.join(missing)}")
    counted = [verdicts[takes[-1]] for takes in session.takes.values()]
    counted += [verdict for verdict in given if not verdict.response.question]
    for text, decisive in _flags(counted, screener):
        (grounds if decisive else notes).append(text)
    for name, takes in session.takes.items():
        for finding in findings.get(takes[-1], []):
            low = finding.kind is Kind.MISPLACED and _is_low(
                verdicts[takes[-1]], _FOR_MISPLACED / len(counted), screener
            )
            (grounds if low or finding.kind is Kind.REPEAT else notes).append(f"{name}: {finding.text}")
    timed = [verdict.transcript.speech_seconds for verdict in given if verdict.transcript]
    return Assessment(
        session,
        missing if form else None,
        Counter(verdict.status for verdict in given),
        round(sum(timed), 1) if timed else None,
        bool(grounds),
        "; ".join(grounds + notes),
    )


def _flags(counted: Sequence[Verdict], screener: Screener) -> Iterator[tuple[str, bool]]:
    """What the statuses say, and whether each is enough for a review."""
    judged = [verdict for verdict in counted if verdict.status is not Status.ERROR]
    if failed := len(counted) - len(judged):
        yield f"{failed} of {len(counted)} answers could not be screened", True
    if not (flagged := [verdict for verdict in judged if verdict.flagged]):
        return
    kinds = ", ".join(f"{count} {status}" for status, count in Counter(v.status for v in flagged).items())
    text = f"{len(flagged)} of {len(judged)} answers flagged ({kinds})"
    if chance_of(len(flagged), len(judged), screener.false_alarm_rate) <= _FOR_NUMBER:
        yield text, True
    elif any(_is_low(verdict, _FOR_DEPTH / len(judged), screener) for verdict in flagged):
        yield f"{text}, with a score far below its threshold", True
    else:
        yield f"{text}, no more than chance can explain", False


def _is_low(verdict: Verdict, rate: float, screener: Screener) -> bool:
    """Whether the answer would still be off topic at this false-alarm rate."""
    return verdict.status is Status.OFF_TOPIC and (margin(verdict) or 0) < screener.shift(rate, verdict.text)
