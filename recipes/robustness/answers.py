"""Reads the answers of the experiment. In each, `text` is what was really said."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from detector.training.pairs import grouped
from pipeline.evaluation.pairing import is_honest, pair_with_others
from pipeline.inputs import read_inputs
from pipeline.responses import Response
from pipeline.results import RUN
from pipeline.screener import Screener, gather
from pipeline.store import Store
from runtime.errors import OfftopicError


def read_answers(sources: Sequence[Path], prompts: Path | None) -> list[Response]:
    """With several sources, each keeps its own prompts, though their ids may be the same."""
    answers = []
    for place, source in enumerate(sources, 1):
        if (source / RUN).is_file():
            raise OfftopicError(
                f"{source} is a results folder; give the recordings or the manifest that it was made from"
            )
        if source.is_dir() and not prompts:
            raise OfftopicError(f"the recordings in {source} need their prompts: give --prompts FILE")
        for answer in read_inputs(source, prompts).responses:
            if answer.error or not answer.question:
                raise OfftopicError(f"{source}, {answer.id}: {answer.error}")
            question = replace(answer.question, id=f"{place}:{answer.question.id}")
            text = answer.columns.get("reference", "").strip() or answer.text
            answers.append(replace(answer, question=question, text=text))
    if not any(map(is_honest, answers)):
        raise OfftopicError("every answer is labelled off_topic; add honest ones")
    return answers


def with_references(answers: Sequence[Response], screener: Screener, store: Store) -> list[Response]:
    """A recording with no reference takes this recogniser's transcript as one."""
    heard = screener.transcribe([a.recording for a in answers if a.recording and a.text is None], store, progress=True)
    evidence = [gather(answer, heard) for answer in answers]
    if failed := next((verdict for verdict in evidence if verdict.reason), None):
        raise OfftopicError(f"{failed.response.id}: {failed.reason}")
    return [replace(verdict.response, text=verdict.text) for verdict in evidence]


def limited(answers: Sequence[Response], most: int, seed: int) -> list[Response]:
    """At most `most` honest answers a prompt. The others go wherever they appear, since each new text takes time."""
    honest = [answer for answer in answers if is_honest(answer)]
    Random(seed).shuffle(honest)
    kept = [answer for own in grouped(honest, lambda answer: answer.question).values() for answer in own[:most]]
    dropped = {answer.text for answer in honest} - {answer.text for answer in kept}
    return kept + [answer for answer in answers if not is_honest(answer) and answer.text not in dropped]


def with_off_topic(answers: Sequence[Response], seed: int) -> list[Response]:
    """Adds mismatched answers, unless some are labelled off-topic already."""
    made = pair_with_others(answers, seed=seed).mismatches if all(map(is_honest, answers)) else []
    return [*answers, *made]
