"""Reads the inputs of a scripted test: whole recordings, and the questions that are asked in each."""

from dataclasses import replace
from pathlib import Path

from pipeline.inputs import Inputs, read_inputs
from pipeline.prompts import read_questions
from pipeline.tables import read_table
from runtime.errors import OfftopicError


def read_sessions(source: Path, prompts: Path | None, prompt: str | None = None) -> Inputs:
    """A response for each whole recording, and the script's questions."""
    if prompts is None or prompt is not None:
        raise OfftopicError("--sessions needs a prompts file that lists the test's questions in order, and no --prompt")
    table = read_table(prompts, ["prompt"])
    if "file" in table.columns or not table.rows:
        raise OfftopicError(f"with --sessions, {prompts} must list the test's questions as prompt_id,prompt")
    questions = [*read_questions(table).values()]
    inputs = read_inputs(source, prompt=questions[0].prompt.text)
    if any(r.text is not None or r.question != inputs.questions[0] for r in inputs.responses):
        raise OfftopicError(f"{source} lists answers, not whole recordings; leave out --sessions")
    whole = [replace(r, session=r.session or ("" if r.candidate else r.id)) for r in inputs.responses]
    return replace(inputs, responses=whole, questions=questions)
