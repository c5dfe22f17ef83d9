"""Each race runs the product and then its peer, on the same input."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp

import numpy as np

from asr.audio import RATE, wav_bytes
from asr.decoding import decode_whole
from pipeline.defaults import ASR
from pipeline.results import read_run
from pipeline.tables import format_table, read_table
from runtime.errors import OfftopicError

PEER = "openai/whisper-small.en"
WHISPER, WAV2VEC2 = "openai/whisper-base.en", "facebook/wav2vec2-base-960h"


@dataclass(frozen=True)
class Lap:
    """`texts` are the transcripts, where the work makes any."""

    seconds: float
    texts: Sequence[str] = ()


class Races:
    def __init__(self, files: list[Path], transcripts: Path | None, device: str, scratch: Path) -> None:
        self._files, self._device, self._scratch = files, device, scratch
        self.all: dict[str, Callable[[], tuple[Lap, Lap]]] = {
            "command": lambda: self._command(files),
            "one-file": lambda: self._command([self._one_file()], scored=False),
            "api": lambda: (self._loaded("our_api", ASR), self._loaded("our_recogniser", ASR)),
            "parakeet": lambda: (self._loaded("our_recogniser", ASR), self._loaded("stock_transformers", ASR)),
            "whisper": lambda: (self._loaded("our_recogniser", WHISPER), self._loaded("faster_whisper", WHISPER)),
            "wav2vec2": lambda: (
                self._loaded("our_recogniser", WAV2VEC2),
                self._loaded("stock_transformers", WAV2VEC2),
            ),
            "rerun": self._rerun,
        }
        if transcripts:
            self.all |= {"text": lambda: self._text(transcripts), "study": lambda: self._study(transcripts)}

    def warm_up(self, names: Collection[str]) -> None:
        """Fills the model caches, so that no race pays for a download or a conversion."""
        if {"command", "one-file"} & set(names):
            self._command([self._one_file()])
        else:
            self._screen(self._manifest([self._one_file()]), self._folder())

    def _command(self, files: list[Path], scored: bool = True) -> tuple[Lap, Lap]:
        ours = self._screen(self._manifest(files), self._folder())
        seconds, output = _process("recipes.speed.contestants", "faster_whisper", PEER, self._device, *files)
        return (ours, Lap(seconds, json.loads(output)[1])) if scored else (Lap(ours.seconds), Lap(seconds))

    def _loaded(self, contestant: str, model: str) -> Lap:
        return Lap(*json.loads(_process("recipes.speed.contestants", contestant, model, self._device, *self._waves)[1]))

    @cached_property
    def _waves(self) -> list[Path]:
        """The files as 16 kHz WAV, so that neither side of a race between recognisers is timed on decoding."""
        paths = [self._scratch / f"{place}.wav" for place in range(len(self._files))]
        for file, path in zip(self._files, paths, strict=True):
            path.write_bytes(wav_bytes(decode_whole(file), RATE))
        return paths

    def _rerun(self) -> tuple[Lap, Lap]:
        manifest, out = self._manifest(self._files), self._folder()
        first = self._screen(manifest, out)
        return self._screen(manifest, out), first

    def _text(self, manifest: Path) -> tuple[Lap, Lap]:
        ours = self._screen(manifest, self._folder())
        return Lap(ours.seconds), Lap(
            _process("recipes.speed.contestants", "sentence_cosine", "", self._device, manifest)[0]
        )

    def _study(self, manifest: Path) -> tuple[Lap, Lap]:
        """Evaluating and calibrating on a run, beside the run itself."""
        out = self._folder()
        run = self._screen(manifest, out)
        seconds = _process("pipeline.evaluate", out)[0]
        seconds += _process("pipeline.calibrate", out, "--out", out / "c.json", "--device", self._device)[0]
        return Lap(seconds), Lap(run.seconds)

    def _screen(self, manifest: Path, out: Path) -> Lap:
        seconds, _ = _process("pipeline.run", manifest, "--out", out, "--device", self._device)
        return Lap(seconds, [row["transcript"] for row in read_run(out).table.rows])

    def _one_file(self) -> Path:
        waves = [decode_whole(file) for file in self._files[:3]]
        path = self._scratch / "45 seconds.wav"
        path.write_bytes(wav_bytes(np.resize(np.concatenate(waves), 45 * RATE), RATE))
        return path

    def _manifest(self, files: list[Path]) -> Path:
        path = self._folder() / "manifest.csv"
        path.write_bytes(format_table(["file", "prompt"], ({"file": file, "prompt": "Read aloud."} for file in files)))
        return path

    def _folder(self) -> Path:
        return Path(mkdtemp(dir=self._scratch))


def read_recordings(manifest: Path, first: int | None) -> tuple[list[Path], list[str]]:
    """The files, and what is said in them."""
    rows = read_table(manifest, ["file"], ["reference"]).rows[:first]
    return [(manifest.parent / row["file"]).resolve() for row in rows], [row["reference"] for row in rows]


def _process(module: str, *arguments: object) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", module, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        cause = (done.stderr.strip() or done.stdout.strip()).splitlines()[-1:]
        raise OfftopicError(f"{module} failed: {' '.join(cause)}")
    return time.perf_counter() - start, done.stdout
