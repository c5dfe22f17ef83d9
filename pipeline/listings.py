"""Finds the files that a table names, however it spells them."""

import os
import unicodedata
from collections import defaultdict
from dataclasses import replace
from itertools import compress
from pathlib import Path

from pipeline.folders import without_extension
from pipeline.manifests import read_responses
from pipeline.prompts import read_questions
from pipeline.responses import Response
from pipeline.spans import settle_times
from pipeline.tables import Row, Table


def read_listing(folder: Path, files: list[str], table: Table) -> list[Response]:
    """A `file,prompt` table is a manifest for the folder. It may leave out folders and extensions, where unique."""
    by_name = defaultdict(set)
    for file in files:
        for name in (file, Path(file).name):
            by_name[_folded(name)].add(file)
            by_name[_folded(without_extension(name))].add(file)

    def find(name: str) -> Path:
        for path in (find_file(folder, name), find_file(table.path.parent, name)):
            if os.path.isfile(path):
                return path
        found = sorted(by_name.get(_folded(name), []))
        if len(found) > 1:
            raise ValueError(f"{name} could be {found[0]} or {found[1]}; write the path below the folder")
        return folder / (found[0] if found else name)

    # Further rows of a file add sample answers, not responses.
    firsts: dict[tuple[str, ...], Row] = {}
    rows, is_response = [], []
    for row in table.rows:
        first = firsts.setdefault(tuple(row[key] for key in ("file", "start", "end", "channel")), row)
        adds_sample = first is not row and row["sample_answer"] and row["prompt"] in ("", first["prompt"])
        rows.append(Row(row.line, {**first.cells, "sample_answer": row["sample_answer"]}) if adds_sample else row)
        is_response.append(not adds_sample)
    questions = read_questions(replace(table, rows=[row for row in rows if row["prompt"]]))
    responses = read_responses(settle_times(replace(table, rows=list(compress(rows, is_response)))), questions, find)
    listed = {os.path.abspath(path) for r in responses if r.recording and isinstance(path := r.recording.source, Path)}
    return responses + [
        Response(file, None, file=file, error=f"{table.path.name} gives no prompt for this file; add a row for it")
        for file in files
        if os.path.abspath(folder / file) not in listed
    ]


def find_file(folder: Path, name: str) -> Path:
    """A manifest written on Windows or a Mac may differ from the disk in its slashes and in how accents are stored."""
    slashed = name.replace("\\", "/")
    spellings = [name, slashed, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD"))]
    if slashed[1:3] == ":/":  # another machine's drive: look for ever shorter ends of the path beside the manifest
        parts = slashed.split("/")
        spellings += ["/".join(parts[start:]) for start in range(1, len(parts))]
    return next((path for spelling in spellings if os.path.isfile(path := folder / spelling)), folder / slashed)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/").casefold()
