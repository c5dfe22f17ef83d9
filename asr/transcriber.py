"""The unit of work: a batch of recordings to their transcripts."""

import threading
from collections import deque
from collections.abc import Iterable, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import closing

from asr.audio import RATE, AudioError, Chunk, Recording, Source, by_file
from asr.batcher import Batcher, Batching
from asr.cutting import Cutter, Piece
from asr.decoder_pool import Decoders
from asr.language import LanguageDetector
from asr.models import load_recogniser
from asr.recogniser import Hypothesis
from asr.speech import SpeechDetector, load_silero
from asr.transcript import Passage, Transcript, Word
from runtime.arrays import Floats
from runtime.device import core_count
from runtime.hub import ModelFiles

# Raise this when a change to `asr` changes transcripts, so that stored ones are not taken for current.
_VERSION = 2


def settings_key(files: ModelFiles, device: str) -> str:
    """Everything besides the audio that a transcript depends on."""
    return f"{files.revision} {'int8' if device == 'cpu' else 'half'} v{_VERSION}"


class Transcriber:
    """Call `transcribe` from `callers` threads at once to keep the recogniser busy."""

    def __init__(self, files: ModelFiles, device: str) -> None:
        cores = core_count()
        self.callers = cores + 1 if device == "cpu" else min(4 * cores, 32)
        self.recogniser = load_recogniser(files, device, cores)
        self.silero = load_silero()
        self.language = LanguageDetector(cores, always=self.recogniser.may_translate)
        batching = Batching(cores) if device == "cpu" else Batching(1, self.recogniser.largest_batch, 1200)
        self.batcher = Batcher(self.recogniser, batching)
        self._decoders = Decoders()
        self._cancelled = threading.Event()

    def transcribe(self, recordings: Sequence[Recording]) -> list[Transcript | AudioError]:
        """A file is decoded once, however many of the recordings are parts of it."""
        return [listener.result() for listener in self._listen(recordings, keep_frames=False)]

    def log_posteriors(self, recordings: Sequence[Recording]) -> list[list[Floats]]:
        """For each recording, a CTC recogniser's (frames, tokens) on each of its pieces."""
        listeners = self._listen(recordings, keep_frames=True)
        for listener in listeners:
            if isinstance(error := listener.result(), AudioError):
                raise error
        return [listener.frames for listener in listeners]

    def cancel(self) -> None:
        """Calls still under way end within moments, with `CancelledError`."""
        self._cancelled.set()

    def close(self) -> None:
        self._decoders.close()

    def _listen(self, recordings: Sequence[Recording], keep_frames: bool) -> list["_Listener"]:
        listeners = {recording: _Listener(recording, self, keep_frames) for recording in recordings}
        for source, parts in by_file(recordings).items():
            self._play(source, [listeners[part] for part in parts])
        return [listeners[recording] for recording in recordings]

    def _play(self, source: Source, audience: list["_Listener"]) -> None:
        position = 0
        leavers: list[_Listener] = []
        try:
            with closing(self._decoders.decode(source)) as chunks:
                for chunk in chunks:
                    if self._cancelled.is_set():
                        raise CancelledError
                    staying = {listener: listener.hear(chunk, position) for listener in audience}
                    audience = [listener for listener, stays in staying.items() if stays]
                    # Those who have left still hold the audio of their last pieces.
                    leavers += [listener for listener, stays in staying.items() if not stays]
                    leavers = [listener for listener in leavers if listener.collect_ready()]
                    position += chunk.samples.shape[1]
                    if not audience:
                        break
        except AudioError as error:
            for listener in audience:
                listener.error = error
        for listener in audience:
            listener.finish(position)


class _Listener:
    """Follows one recording's span and channel of a file, and sends its pieces to the recogniser."""

    def __init__(self, recording: Recording, models: Transcriber, keep_frames: bool) -> None:
        self.frames: list[Floats] = []
        self._keep_frames = keep_frames
        self.error: AudioError | None = None
        self._recording, self._models = recording, models
        self._cutter = Cutter(SpeechDetector(models.silero), models.recogniser.piece_seconds, recording.start)
        self._pending: deque[tuple[Piece, Future[Hypothesis]]] = deque()
        self._passages: list[Passage] = []
        self._lost: list[tuple[float, float]] = []
        self._end = recording.start
        self._language = models.language.follow()

    def hear(self, chunk: Chunk, position: int) -> bool:
        """Takes the chunk that begins at sample `position`, and says whether it wants more."""
        try:
            first, wave = self._recording.within(chunk, position)
        except AudioError as error:
            self.error = error
            return False
        if len(wave):
            if chunk.lost:
                self._lost.append((first / RATE, (first + len(wave)) / RATE))
            self._send(self._cutter.feed(wave))
        if ended := self._recording.ends_by(position + chunk.samples.shape[1]):
            self.finish(first + len(wave))
        return not ended

    def finish(self, position: int) -> None:
        self._end = position / RATE
        if self._recording.start and position <= round(self._recording.start * RATE):
            self.error = self.error or AudioError(f"the start is past the recording's end, at {self._end:.1f} s")
        if not self.error:
            self._send(self._cutter.finish())

    def collect_ready(self) -> bool:
        """Takes in the pieces that are recognised, and says whether any are not."""
        while self._pending and self._pending[0][1].done():
            self._collect()
        return bool(self._pending)

    def result(self) -> Transcript | AudioError:
        while self._pending:
            self._collect()
        return self.error or Transcript(tuple(self._passages), self._recording.start, self._end, tuple(self._lost))

    def _send(self, pieces: Iterable[Piece]) -> None:
        for piece in pieces:
            self._pending.append((piece, self._models.batcher.submit(piece.samples)))
            self.collect_ready()

    def _collect(self) -> None:
        piece, future = self._pending.popleft()
        try:
            heard = future.result()
        except AudioError as error:
            self.error = error
            return
        if self._keep_frames and heard.log_posteriors is not None:
            self.frames.append(heard.log_posteriors)
        place = piece.original_time
        words = tuple(Word(word.text, *piece.original_span(word.start, word.end)) for word in heard.words)
        language = self._language(piece, heard.confidence)
        self._passages.append(Passage(words, place(0), place(piece.seconds), piece.seconds, heard.confidence, language))
