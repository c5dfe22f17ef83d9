"""What the measures share."""

from pathlib import Path

from pipeline.evaluation.pairing import is_honest
from pipeline.inputs import read_inputs
from pipeline.responses import Response
from runtime.errors import OfftopicError


def honest_responses(path: Path) -> list[Response]:
    honest = list(filter(is_honest, read_inputs(path).responses))
    if len({response.question for response in honest}) < 3:
        raise OfftopicError(f"{path} needs on-topic answers to three prompts")
    return honest


def share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / max(total, 1):.1%})"
