"""Runs the decoding in child processes, so that a file that crashes or hangs FFmpeg costs only itself."""

import gc
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Generator
from contextlib import suppress

from asr.audio import AudioError, Chunk, Source
from runtime.child import start_module


class Decoders:
    """One child for each file being decoded at a time, reused from file to file."""

    def __init__(self, patience: float = 60) -> None:
        self._patience = patience
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()

    def decode(self, source: Source) -> Generator[Chunk, None, None]:
        """The file's chunks. The child stays one chunk ahead of the caller, since it then blocks on the pipe."""
        child = self._take()
        try:
            message = self._exchange(child, source)
            while isinstance(message, Chunk):
                yield message
                message = self._exchange(child, None)
        except BaseException:
            _stop(child)
            raise
        self._idle.put(child)
        if message is not None:
            raise message

    def close(self) -> None:
        while not self._idle.empty():
            _stop(self._idle.get())

    def _take(self) -> subprocess.Popen[bytes]:
        with suppress(queue.Empty):
            while (child := self._idle.get_nowait()).poll() is not None:
                _stop(child)
            return child
        return start_module(__name__, errors=subprocess.DEVNULL)

    def _exchange(self, child: subprocess.Popen[bytes], request: Source | None) -> Chunk | AudioError | None:
        assert child.stdin and child.stdout
        watchdog = threading.Timer(self._patience, child.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            if request is not None:
                pickle.dump(request, child.stdin)
                child.stdin.flush()
            message: Chunk | AudioError | None = pickle.load(child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            raise AudioError(
                f"the decoder crashed, or hung for {self._patience:g} s, on this file; save it again as WAV or MP3"
            ) from error
        finally:
            watchdog.cancel()
        return message


def _stop(child: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), child:
        child.kill()


def _serve() -> None:
    """For each source on standard input, writes its chunks, and then None or an error."""
    from asr.decoding import decode, hear_warnings

    def send(message: Chunk | AudioError | None) -> None:
        pickle.dump(message, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
        sys.stdout.buffer.flush()

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    hear_warnings()
    gc.freeze()
    while True:
        gc.collect()  # the last file's audio buffers sit in PyAV's reference cycles
        try:
            for chunk in decode(pickle.load(sys.stdin.buffer)):
                send(chunk)
            send(None)
        except AudioError as error:
            send(error)
        except EOFError:
            return
        except Exception as error:
            send(AudioError(f"the decoder failed on this file ({type(error).__name__}: {error})"))


if __name__ == "__main__":
    _serve()
