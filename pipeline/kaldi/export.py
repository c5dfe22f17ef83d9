"""Writes a run's transcripts, and the recogniser's log-posteriors, in Kaldi's formats."""

import io
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from tqdm import tqdm

from asr.audio import by_file
from asr.ctc import FAMILIES, Vocabulary, read_vocabulary
from asr.transcriber import Transcriber
from pipeline.outputs import OutputFolder
from pipeline.verdicts import Status, Verdict
from runtime.arrays import Floats
from runtime.errors import OfftopicError
from runtime.hub import locate

_NAMES = ("text", "ctm", "tokens.txt", "posteriors.ark", "posteriors.scp")


class KaldiExport:
    """Made before the run, so that it can refuse early. With a `model`, that model's posteriors are written too."""

    def __init__(self, folder: Path, model: str | None) -> None:
        self._folder, self._model = OutputFolder(folder, _NAMES, "--kaldi-out"), model
        if model and locate(model).read_json("config.json").get("model_type") not in FAMILIES:
            raise OfftopicError("--posteriors needs a CTC recogniser: Parakeet or wav2vec2")
        self._folder.create()

    def write(self, verdicts: Sequence[Verdict], device: str) -> None:
        keyed = _utterances(verdicts)
        text = _file(" ".join([key, *verdict.text.split()]) for key, verdict in keyed.items())
        files: dict[str, bytes | Path] = {"text": text, "ctm": _file(_ctm(keyed))}
        if self._model:
            ark, draft = self._folder.path / "posteriors.ark", self._folder.path / ".posteriors.ark.partial"
            model = locate(self._model)
            with draft.open("wb") as file, closing(Transcriber(model, device)) as transcriber:
                offsets = _write_archive(file, _posteriors(keyed, transcriber))
            files["posteriors.scp"] = _file(f"{key} {ark.resolve()}:{offsets[key]}" for key in sorted(offsets))
            files["tokens.txt"] = _file(_tokens(read_vocabulary(model)))
            files[ark.name] = draft
        self._folder.write(files)


def _write_archive(file: BinaryIO, matrices: Iterable[tuple[str, Floats]]) -> dict[str, int]:
    kaldi_io, offsets = _import_kaldi_io(), {}
    for key, matrix in matrices:
        file.write(f"{key} ".encode(errors="backslashreplace"))  # kaldi-io would write the key in Latin-1
        offsets[key] = file.tell()
        kaldi_io.write_mat(file, matrix)
    return offsets


def _posteriors(keyed: dict[str, Verdict], transcriber: Transcriber) -> Iterator[tuple[str, Floats]]:
    keys = defaultdict(list)
    for key, verdict in keyed.items():
        if verdict.transcript and verdict.response.recording:
            keys[verdict.response.recording].append(key)
    for parts in tqdm(by_file(keys).values(), "Posteriors", unit=" files", delay=0.5):
        for part, pieces in zip(parts, transcriber.log_posteriors(parts), strict=True):
            matrix = np.concatenate(pieces) if pieces else np.zeros((0, 0), np.float32)
            yield from ((key, matrix) for key in keys[part])


def _tokens(vocabulary: Vocabulary) -> Iterator[str]:
    for column, token in enumerate(vocabulary.tokens):
        name = "<blk>" if column == vocabulary.blank else token.replace(" ", "▁") or f"<unused{column}>"
        yield f"{name} {column}"


def _utterances(verdicts: Sequence[Verdict]) -> dict[str, Verdict]:
    """By key, in Kaldi's order. A key has no spaces, and a repeated one is numbered."""
    keyed: dict[str, Verdict] = {}
    for place, verdict in enumerate(verdicts, 1):
        key = re.sub(r"[\s\x00-\x1f]", "_", verdict.response.id)
        if verdict.status is not Status.ERROR:
            keyed[f"{key}#{place}" if key in keyed else key] = verdict
    return dict(sorted(keyed.items()))


def _ctm(keyed: dict[str, Verdict]) -> Iterator[str]:
    """Times count from each utterance's start."""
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
