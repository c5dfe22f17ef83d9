"""Turns the command's arguments into responses, without opening any audio."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from asr.audio import Recording
from detector.interface import Prompt
from detector.text import has_words
from pipeline.folders import list_recordings, without_extension
from pipeline.kaldi.data import is_data_directory, read_data_directory
from pipeline.listings import find_file, read_listing
from pipeline.manifests import read_responses
from pipeline.matching import Match, match_names
from pipeline.prompts import read_questions
from pipeline.responses import Question, Response, unnamed
from pipeline.spans import settle_times
from pipeline.tables import Row, Table, read_table
from runtime.errors import OfftopicError

_NO_PROMPTS = "recordings need prompts: give a prompts file, or --prompt TEXT"
_NO_PROMPT_IN_ID = "the utterance's id does not hold exactly one prompt id; list it in a file utt2prompt"
_TABLES = {".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods"}


@dataclass(frozen=True)
class Inputs:
    """`questions` are those of the prompts file, in its order. `notes` tell the user how the inputs were read."""

    responses: list[Response]
    questions: list[Question]
    notes: list[str]


def read_inputs(
    source: Path, prompts: Path | None = None, prompt: str | None = None, hypotheses: Path | None = None
) -> Inputs:
    """`source` is a folder of recordings, a Kaldi data directory, a manifest, or one recording."""
    if not source.exists():
        raise OfftopicError(f"there is no folder or file at {source}")
    if prompts and prompt is not None:
        raise OfftopicError("give a prompts file or --prompt, not both")
    if prompt is not None and not has_words(prompt):
        raise OfftopicError("--prompt is empty")
    if prompt is not None and Path(prompt).suffix.lower() in _TABLES and (os.path.isfile(prompt) or " " not in prompt):
        raise OfftopicError(f"--prompt takes a question's wording; to use the table {prompt}, give it without --prompt")
    if prompts and prompts.is_dir():
        raise OfftopicError(f"{prompts} is a folder; give the recordings first, and then the prompts file")
    table = read_table(prompts, ["prompt"]) if prompts else None
    if is_data_directory(source):
        inputs = _from_kaldi(read_data_directory(source, hypotheses), _questions(table, prompt))
    elif hypotheses:
        raise OfftopicError(f"--hypotheses goes with a Kaldi data directory, and {source} has no wav.scp")
    elif source.is_file() and source.suffix.lower() in _TABLES:
        inputs = _from_manifest(source, _questions(table, prompt))
    else:
        inputs = _from_folder(source, table, prompt)
    if not inputs.responses:
        raise OfftopicError(f"found nothing to screen in {source}")
    return replace(inputs, responses=[_checked(response) for response in inputs.responses])


def _questions(table: Table | None, prompt: str | None) -> dict[str, Question]:
    if table is None:
        return {} if prompt is None else {(question := unnamed(Prompt(prompt))).id: question}
    if not table.rows:
        raise OfftopicError(f"{table.path} has no prompts below its header")
    return read_questions(table)


def _from_manifest(path: Path, questions: dict[str, Question]) -> Inputs:
    table = settle_times(read_table(path, ["file", "transcript"]))
    if "prompt" not in table.columns and not questions:
        raise OfftopicError(f"{path} has no prompt column; add one, or give a prompts file or --prompt")
    if not {"prompt", "prompt_id"} & table.columns.keys() and len(questions) > 1:
        raise OfftopicError(f"{path} needs a prompt_id column to choose among the prompts")
    return Inputs(
        read_responses(table, questions, lambda file: find_file(path.parent, file)), [*questions.values()], []
    )


def _from_kaldi(table: Table, questions: dict[str, Question]) -> Inputs:
    """Where `utt2prompt` does not say, an utterance's id is read as a file's name would be."""
    if not questions:
        raise OfftopicError(_NO_PROMPTS)
    ids = [row["id"] for row in table.rows]
    matches = match_names(ids, questions)
    rows = [
        Row(row.line, {**row.cells, "prompt_id": row["prompt_id"] or match.prompt_id or ""})
        for row, match in zip(table.rows, matches, strict=True)
    ]
    responses = [
        response if row["prompt_id"] else replace(response, error=_NO_PROMPT_IN_ID)
        for row, response in zip(rows, read_responses(replace(table, rows=rows), questions, Path), strict=True)
    ]
    guessed = not any(row["prompt_id"] for row in table.rows)
    return Inputs(responses, [*questions.values()], _pattern_notes(ids, matches) if guessed else [])


def _from_folder(source: Path, table: Table | None, prompt: str | None) -> Inputs:
    folder, (files, documents) = (
        (source, list_recordings(source)) if source.is_dir() else (source.parent, ([source.name], []))
    )
    documents = [name for name in documents if not (table and (folder / name).resolve() == table.path.resolve())]
    notes = (
        [f"Passed over {len(documents)} files that are not recordings, such as {documents[0]}."] if documents else []
    )
    if table and "file" in table.columns:
        return Inputs(read_listing(folder, files, table) if files else [], [], notes)
    questions = _questions(table, prompt)
    if not questions:
        raise OfftopicError(_NO_PROMPTS)
    if table and "prompt_id" not in table.columns and len(questions) > 1:
        raise OfftopicError(f"{table.path} needs a prompt_id or a file column, to tell which recording answers what")
    matches = match_names([without_extension(file) for file in files], questions)
    notes += _pattern_notes(files, matches)
    responses = [
        Response(
            file,
            questions.get(match.prompt_id or ""),
            Recording(folder / file),
            file=file,
            candidate=match.candidate,
            take=match.take,
            error=match.problem,
        )
        for file, match in zip(files, matches, strict=True)
    ]
    return Inputs(responses, [*questions.values()], notes)


def _pattern_notes(files: list[str], matches: list[Match]) -> list[str]:
    notes = []
    for pattern, count in Counter(match.pattern for match in matches if match.pattern).most_common(5):
        file, match = next(pair for pair in zip(files, matches, strict=True) if pair[1].pattern == pattern)
        notes.append(f"Read {count} names as {pattern}: {file} answers prompt {match.prompt_id}.")
    return notes


def _checked(response: Response) -> Response:
    source = response.recording.source if response.recording and response.text is None else None
    if isinstance(source, Path) and not response.error and not os.path.isfile(source):
        return replace(response, error=f"there is no file at {source}")
    return response
