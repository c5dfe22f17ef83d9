"""Shows that the command's peak memory follows neither the number of files nor their length. Needs Linux or macOS."""

import os
import subprocess
import sys
import wave
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from asr.audio import RATE, Wave
from asr.decoding import decode_whole
from pipeline.cli import Parser, run_command, say
from pipeline.folders import list_recordings
from runtime.errors import OfftopicError

_CASES = ((200, 4), (2_000, 4), (1, 600), (1, 6_000))  # files, and seconds in each


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser("recipes.memory", __doc__)
    parser.add_argument("folder", type=Path, help="recordings of speech, from which the inputs are cut")
    folder = parser.parse_args(arguments).folder
    files = list_recordings(folder)[0][:4]
    speech = np.concatenate([decode_whole(folder / name) for name in files])
    say("| files | seconds each | peak memory, MB |")
    say("|---|---|---|")
    for count, seconds in _CASES:
        with TemporaryDirectory() as scratch:
            audio = Path(scratch, "audio")
            audio.mkdir()
            for index in range(count):
                _write(audio / f"{index}.wav", np.roll(speech, 9_973 * index), seconds * RATE)
            say(f"| {count:,} | {seconds:,} | {_peak_megabytes(audio, Path(scratch, 'out')):,} |")
    return 0


def _write(path: Path, speech: Wave, length: int) -> None:
    """Repeats the speech as far as needed. A child inherits its parent's peak, so this holds little at a time."""
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        for start in range(0, length, len(speech)):
            file.writeframes((speech[: length - start].clip(-1, 1) * 32767).astype(np.int16).tobytes())


def _peak_megabytes(audio: Path, out: Path) -> int:
    words = [sys.executable, "-m", "pipeline.run", str(audio), "--prompt", "Read aloud.", "--out", str(out)]
    process = subprocess.Popen([*words, "--device", "cpu"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise OfftopicError(f"pipeline.run failed with status {os.waitstatus_to_exitcode(status)}")
    return usage.ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)


if __name__ == "__main__":
    run_command(main)
