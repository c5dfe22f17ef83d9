"""The format of `sessions.csv`."""

from collections.abc import Sequence

from pipeline.sessions.review import Assessment
from pipeline.tables import format_table
from pipeline.verdicts import Status

COLUMNS = (
    "session",
    "candidate",
    "review",
    "reason",
    "answers",
    "missing",
    "missing_prompts",
    *Status,
    "speaking_seconds",
)


def format_sessions(assessments: Sequence[Assessment]) -> bytes:
    return format_table(COLUMNS, map(_row, assessments))


def _row(assessment: Assessment) -> dict[str, object]:
    missing = assessment.missing
    values = (
        assessment.session.name,
        assessment.session.candidate,
        "yes" if assessment.review else "no",
        assessment.reason,
        assessment.counts.total(),
        None if missing is None else len(missing),
        ", ".join(missing or []),
        *(assessment.counts[status] for status in Status),
        assessment.speaking_seconds,
    )
    return dict(zip(COLUMNS, values, strict=True))
