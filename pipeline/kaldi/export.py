"""Writes a run's transcripts, and the recogniser's log-posteriors, in Kaldi's formats."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from asr.ctc import Vocabulary
from pipeline.verdicts import Status, Verdict
from runtime.arrays import Floats
from runtime.errors import OfftopicError
from runtime.files import write_atomically

_NAMES = ("text", "ctm", "tokens.txt", "posteriors.ark", "posteriors.scp")


def check_unused(folder: Path) -> None:
    if taken := next((folder / name for name in _NAMES if (folder / name).exists()), None):
        raise OfftopicError(f"{taken} already exists; delete it, or choose another --kaldi-out")


def utterances(verdicts: Sequence[Verdict]) -> dict[str, Verdict]:
    """By key, in Kaldi's order. A key has no spaces, and a repeated one is numbered."""
    keyed: dict[str, Verdict] = {}
    for place, verdict in enumerate(verdicts, 1):
        key = re.sub(r"[\s\x00-\x1f]", "_", verdict.response.id)
        if verdict.status is not Status.ERROR:
            keyed[f"{key}#{place}" if key in keyed else key] = verdict
    return dict(sorted(keyed.items()))


def write_transcripts(folder: Path, keyed: dict[str, Verdict]) -> None:
    """CTM times count from each utterance's start."""
    text = (" ".join([key, *verdict.text.split()]) for key, verdict in keyed.items())
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically({folder / "text": _file(text), folder / "ctm": _file(_ctm(keyed))})


def write_posteriors(folder: Path, matrices: Iterable[tuple[str, Floats]], vocabulary: Vocabulary) -> None:
    kaldi_io = _import_kaldi_io()
    ark, draft, index = folder / "posteriors.ark", folder / ".posteriors.ark.partial", []
    folder.mkdir(parents=True, exist_ok=True)
    with draft.open("wb") as file:
        for key, matrix in matrices:
            file.write(f"{key} ".encode(errors="backslashreplace"))
            index.append(f"{key} {ark.resolve()}:{file.tell()}")
            kaldi_io.write_mat(file, matrix)
    draft.replace(ark)
    names = (
        "<blk>" if column == vocabulary.blank else token.replace(" ", "▁") or f"<unused{column}>"
        for column, token in enumerate(vocabulary.tokens)
    )
    tokens = (f"{name} {column}" for column, name in enumerate(names))
    write_atomically({folder / "posteriors.scp": _file(index), folder / "tokens.txt": _file(tokens)})


def _ctm(keyed: dict[str, Verdict]) -> Iterator[str]:
    for key, verdict in keyed.items():
        if transcript := verdict.transcript:
            for word in transcript.words:
                yield f"{key} 1 {word.start - transcript.start:.2f} {word.end - word.start:.2f} {word.text}"


def _file(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode(errors="backslashreplace")


def _import_kaldi_io() -> Any:
    """On import it looks for Kaldi through a shell, prints what it finds, and edits the environment."""
    environment = dict(os.environ)
    os.environ["KALDI_ROOT"] = os.devnull
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            import kaldi_io
    finally:
        os.environ.pop("KALDI_ROOT")
        os.environ.update(environment)
    return kaldi_io
