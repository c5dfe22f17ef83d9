"""Gives each answer something that a browser can play: a clip beside the page, or a link to the recording."""

import gc
import hashlib
import io
import itertools
import os
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from asr.audio import RATE, AudioError, Chunk, Recording, Wave, digest
from asr.decoder_pool import Decoders
from pipeline.report.formats import playable_as
from pipeline.verdicts import Status, Verdict
from pipeline.workspace import CLIPS
from runtime.device import core_count
from runtime.files import relative, write_atomically

_VERSION = 1
_BIT_RATE = 32_000
_COPIED_BYTES_A_SECOND = 24_000
_FINISHED = itertools.count()
_WRITING = threading.Lock()  # copies of one recording share a clip


@dataclass(frozen=True)
class Sound:
    """`urls` are to be tried in turn. Their audio begins `offset` seconds into the recording. `clip` names a clip."""

    urls: tuple[str, ...]
    offset: float = 0.0
    clip: str = ""


def gather_sounds(verdicts: Sequence[Verdict], doubtful: Collection[int], folder: Path) -> dict[int, Sound]:
    """By place in `verdicts`. Clips are made of doubtful answers, and of any whose recording a browser cannot play."""
    by_file: dict[Path, dict[int, Verdict]] = defaultdict(dict)
    for index, verdict in enumerate(verdicts):
        if (recording := verdict.response.recording) and isinstance(recording.source, Path):
            by_file[recording.source][index] = verdict
    if not by_file:
        return {}
    with closing(Decoders()) as decoders:
        pool = ThreadPoolExecutor(core_count(), "clip")
        try:
            work = partial(_of_file, doubtful=doubtful, folder=folder, decoders=decoders)
            return {i: sound for sounds in pool.map(work, by_file, by_file.values()) for i, sound in sounds.items()}
        finally:
            pool.shutdown(cancel_futures=True)


def _of_file(
    path: Path, answers: dict[int, Verdict], doubtful: Collection[int], folder: Path, decoders: Decoders
) -> dict[int, Sound]:
    if not os.path.isfile(path):
        return {}
    suffix, content = playable_as(path), cache(partial(digest, path))
    link = Sound((quote(os.fsencode(relative(path, folder))), path.resolve().as_uri()))
    sounds, clips = {}, {}
    files: dict[Path, bytes] = {}
    wanted: dict[Path, Recording] = {}
    with suppress(AudioError):
        for index, verdict in answers.items():
            part, heard = verdict.response.recording, verdict.transcript
            assert part
            # A browser cannot pick a channel, and would not keep to the words' times across damage.
            direct = suffix and part.channel is None and not (heard and heard.lost)
            if direct:
                sounds[index] = link
            # A file that failed may hang the decoder again.
            if verdict.status is Status.ERROR or (direct and index not in doubtful):
                continue
            whole = direct and heard and not part.start and part.end is None
            copied = whole and heard and path.stat().st_size <= _COPIED_BYTES_A_SECOND * (heard.seconds + 1)
            name = hashlib.sha256(f"{content()} {part.start} {part.end} {part.channel} v{_VERSION}".encode())
            clip = clips[index] = folder / CLIPS / f"{name.hexdigest()[:32]}{suffix if copied else '.mp3'}"
            if copied and not clip.exists():
                files[clip] = path.read_bytes()
            elif not clip.exists():
                wanted[clip] = part
        if wanted:
            with closing(decoders.decode(path)) as chunks:
                files.update(_encode(chunks, wanted))
    if files:
        (folder / CLIPS).mkdir(exist_ok=True)
        with _WRITING:
            write_atomically(files)
    for index, clip in clips.items():
        if clip.exists() and (part := answers[index].response.recording):
            sounds[index] = Sound((f"{CLIPS}/{clip.name}",), part.start, clip.name)
    return sounds


def _encode(chunks: Iterable[Chunk], parts: dict[Path, Recording]) -> Iterator[tuple[Path, bytes]]:
    """Every part, from one pass over the file."""
    waiting, encoders, position = dict(parts), defaultdict[Path, _Mp3](_Mp3), 0
    for chunk in chunks:
        after = position + chunk.samples.shape[1]
        for clip, part in list(waiting.items()):
            if (part.channel or 1) <= len(chunk.samples) and len(wave := part.within(chunk, position)[1]):
                encoders[clip].write(wave)
            if part.ends_by(after):
                del waiting[clip]
                if clip in encoders:
                    yield clip, encoders.pop(clip).finish()
        position = after
        if not waiting:
            return
    yield from ((clip, encoder.finish()) for clip, encoder in encoders.items())


class _Mp3:
    """Every browser plays MP3, and seeks exactly in it at a constant bit rate. It is also the cheapest to encode."""

    def __init__(self) -> None:
        import av

        self._out = io.BytesIO()
        self._container = av.open(self._out, "w", "mp3")
        self._stream: Any = self._container.add_stream("mp3", RATE, {"compression_level": "7"}, layout="mono")
        self._stream.codec_context.bit_rate = _BIT_RATE

    def write(self, samples: Wave) -> None:
        import av

        frame = av.AudioFrame.from_ndarray(samples.clip(-1, 1)[None], "fltp", "mono")
        frame.sample_rate = RATE
        self._container.mux(self._stream.encode(frame))

    def finish(self) -> bytes:
        self._container.mux(self._stream.encode(None))
        self._container.close()
        if next(_FINISHED) % 32 == 31:
            gc.collect()  # PyAV's audio buffers sit in reference cycles, too few in number for Python to notice
        return self._out.getvalue()
