"""Turns any audio or video file into chunks, and accounts for what damage took from it."""

import io
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import av
import av.logging
import numpy as np

from asr.audio import MAX_HOURS, RATE, AudioError, Chunk, Source, Wave

_CHUNK_SECONDS = 8
_TOO_LONG = f"the recording is longer than the limit of {MAX_HOURS} hours; split it"
# Jumps in the timestamps, and shortfalls against the header, are ordinary up to this many seconds.
_SLACK = 0.5
# These formats have no timestamps, so damage shows only as bytes that are not frames.
_BARE_STREAMS = {"mp3", "aac"}
_JUNK_BYTES = 4096
_UNCOMPRESSED = {1, 3, 6, 7, 0xFFFE}  # WAV format tags: integer, float, A-law, mu-law, extensible
# Before version 19, which has no such option, PyAV refuses a file whose tags are not UTF-8.
_LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}


def hear_warnings() -> None:
    """Lets `decode` learn that a file's length is only a guess. This sets FFmpeg's logging for the whole process."""
    av.logging.set_level(av.logging.WARNING)
    av.logging.set_skip_repeated(False)


def decode(source: Source) -> Iterator[Chunk]:
    """The first audio stream on the file's own timeline. The format is told from the content alone."""
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else _nameless(source) as file:
            promised = _wav_seconds(file)
            with av.logging.Capture() as log:
                container = av.open(file, "r", options={"protocol_whitelist": "none"}, **_LENIENT_TAGS)
            with container:
                if not container.streams.audio:
                    raise AudioError("the file has no audio track")
                if not any("Estimating duration" in message for _, _, message in log):
                    promised = promised or _declared_seconds(container)
                if promised > MAX_HOURS * 3600:
                    raise AudioError(_TOO_LONG)
                yield from _chunks(container, promised)
    except (av.FFmpegError, OSError) as error:
        raise AudioError(f"not audio that can be read ({error.strerror}); save it again as WAV or MP3") from error


def decode_whole(source: Source) -> Wave:
    """All of a file as one mono wave. For short files: its memory follows the length."""
    return np.concatenate([np.zeros(0, np.float32), *(chunk.mono() for chunk in decode(source))])


def _nameless(path: Path) -> BinaryIO:
    """The open file, with no name from which FFmpeg could guess a format."""
    file = io.FileIO(path)
    file.name = ""
    return io.BufferedReader(file)


def _wav_seconds(file: BinaryIO) -> float:
    """The length in a WAV header, which FFmpeg quietly replaces when the file was cut short; else 0."""
    header = file.read(2**16)  # the standard library's reader refuses float and 24-bit files
    file.seek(0)
    place, bytes_a_second = 12, 0
    while header[:4] == b"RIFF" and header[8:12] == b"WAVE" and place + 20 <= len(header):
        name, size, encoding, rate = struct.unpack_from("<4sIH6xI", header, place)
        if name == b"fmt " and encoding in _UNCOMPRESSED:
            bytes_a_second = rate
        # Recorders that stream write a size of 2 or 4 GB, since they cannot go back to correct it.
        if name == b"data" and bytes_a_second and size < 0x7FFE0000:
            return float(size / bytes_a_second)
        place += 8 + size + size % 2
    return 0.0


def _declared_seconds(container: Any) -> float:
    stream = container.streams.audio[0]
    if stream.duration:
        return float(stream.duration * stream.time_base)
    if container.duration and len(container.streams) == 1:
        return float(container.duration - max(container.start_time or 0, 0)) / av.time_base
    return 0.0


def _chunks(container: Any, promised: float) -> Iterator[Chunk]:
    converter = _Converter()
    position = 0.0
    for frame, time, damaged in _frames(container):
        gap = time - position
        if time > MAX_HOURS * 3600 or position > MAX_HOURS * 3600:
            raise AudioError(_TOO_LONG)
        if gap > (0.005 if damaged else 0.1):
            yield from converter.flush()
            yield from _silence(gap, converter.channels, lost=damaged or gap > _SLACK)
            position = time
        if frame:
            yield from converter.feed(frame)
            position += frame.samples / frame.sample_rate
    yield from converter.flush()
    if promised - position > _SLACK:
        yield from _silence(promised - position, converter.channels, lost=True)


def _frames(container: Any) -> Iterator[tuple[Any, float, bool]]:
    """Each good frame, its time from the first, and whether something undecodable came just before it.

    A last item with no frame marks a loss at the end, or at an unknown place.
    """
    stream = container.streams.audio[0]
    if stream.codec_context is None:
        raise AudioError("the audio is in a codec that FFmpeg does not know; save it again as WAV or MP3")
    bare = container.format.name in _BARE_STREAMS
    tick = float(stream.time_base)
    origin = None
    damaged = decoded = False
    good_bytes = good_seconds = junk_seconds = end_byte = time = bad_until = 0.0
    for packet in _packets(container, stream):
        try:
            frames = packet.decode()
        except av.FFmpegError:
            damaged = True
            if packet.pts is not None and not bare:
                origin = packet.pts if origin is None else origin
                bad_until = (packet.pts - origin) * tick
            continue
        if bare and frames and packet.pos is not None:
            seconds = sum(frame.samples / frame.sample_rate for frame in frames)
            spanned, end_byte = packet.pos + packet.size - end_byte, packet.pos + packet.size
            if good_seconds and (damaged or spanned > _JUNK_BYTES):
                junk_seconds += max(0, spanned * good_seconds / good_bytes - 2 * seconds)
                damaged = True
            else:
                good_bytes, good_seconds = good_bytes + packet.size, good_seconds + seconds
        for frame in frames:
            if frame.pts is not None:
                origin = frame.pts if origin is None else origin
                time = (frame.pts - origin) * tick + junk_seconds
            yield frame, time, damaged
            damaged, decoded = False, True
    # FFmpeg's AAC reader passes over junk without counting its bytes, so they show only at the end.
    if container.format.name == "aac" and good_bytes and container.size - end_byte > _JUNK_BYTES:
        yield None, time + (container.size - end_byte) * good_seconds / good_bytes, True
    if damaged and not decoded:
        raise AudioError("the audio is damaged from start to end")
    if bad_until - time > _SLACK:
        yield None, bad_until, True


def _packets(container: Any, stream: Any) -> Iterator[Any]:
    """Reads on after a container error, for as long as that brings packets."""
    failures = 0
    while failures < 100:
        try:
            for packet in container.demux(stream):
                failures = 0
                yield packet
            return
        except av.FFmpegError:
            failures += 1
    raise AudioError("the file is damaged partway, and cannot be read past the damage")


def _silence(seconds: float, channels: int, lost: bool) -> Iterator[Chunk]:
    total = round(seconds * RATE)
    for start in range(0, total, _CHUNK_SECONDS * RATE):
        yield Chunk(np.zeros((channels, min(total - start, _CHUNK_SECONDS * RATE)), np.float32), lost)


class _Converter:
    """Gathers frames, and resamples several seconds at a time: a call for every frame costs more than decoding."""

    def __init__(self) -> None:
        self.channels = 1
        self._form: tuple[str, int, int] | None = None

    def feed(self, frame: Any) -> Iterator[Chunk]:
        form = (frame.format.name, frame.layout.nb_channels, frame.sample_rate)
        if form != self._form:
            yield from self.flush()
            self._form, self.channels = form, form[1]
            self._fifo = av.AudioFifo()
            self._resampler = av.AudioResampler("flt", rate=RATE)
        frame.pts = None
        self._fifo.write(frame)
        if self._fifo.samples >= _CHUNK_SECONDS * form[2]:
            yield from self._convert(self._fifo.read())

    def flush(self) -> Iterator[Chunk]:
        if self._form:
            if self._fifo.samples:
                yield from self._convert(self._fifo.read())
            yield from self._convert(None)
        self._form = None

    def _convert(self, frame: Any) -> Iterator[Chunk]:
        for out in self._resampler.resample(frame):
            samples = np.nan_to_num(out.to_ndarray().reshape(-1, self.channels).T, posinf=0, neginf=0)
            yield Chunk(np.ascontiguousarray(samples, np.float32))
