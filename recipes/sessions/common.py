"""What the measures share."""

from pathlib import Path

from pipeline.inputs import read_inputs
from pipeline.responses import Response
from pipeline.verdicts import Status


def honest_responses(path: Path) -> list[Response]:
    return [response for response in read_inputs(path).responses if response.columns["label"] == Status.ON_TOPIC]


def share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / max(total, 1):.1%})"
