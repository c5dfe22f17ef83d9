"""Guards a results folder: one run at a time, and nothing that a person would miss is ever replaced."""

import re
import shutil
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import mkdtemp

from filelock import FileLock, Timeout

from pipeline.outputs import check_unedited, content_hash
from pipeline.results import RESULTS, RUN
from pipeline.store import Store
from pipeline.verdicts import Verdict
from runtime.errors import OfftopicError
from runtime.files import relative, write_atomically

SESSIONS, REPORT, CLIPS = "sessions.csv", "report.html", "clips"
OUTPUTS = (RESULTS, RUN, SESSIONS, REPORT)
# A clip is named by a digest of its audio, so one that exists is never stale.
_CLIP = re.compile(r"[0-9a-f]{32}\.\w{3,4}")


class Workspace:
    def __init__(self, folder: Path, store: Store, source: Path) -> None:
        self.folder, self.store = folder, store
        # Relative too, so that moving the recordings and the results together is no change.
        self._names = {ascii(str(source.resolve())), ascii(relative(source, folder))}
        self._check_unedited()
        if (folder / RESULTS).exists() and store.marks("answers") and not self._names & store.marks("source"):
            raise OfftopicError(f"{folder} holds the results of another input; choose another --out")

    def publish(self, files: dict[str, bytes], verdicts: Sequence[Verdict], clips: Collection[str] = ()) -> Path | None:
        """Writes `OUTPUTS`. Earlier ones that cover answers which these do not are kept, at the path returned.

        `clips` are the files in `CLIPS` that the new report plays. Those of earlier reports are then removed.
        """
        self._check_unedited()
        answers = {fingerprint(verdict) for verdict in verdicts if _content(verdict) is not None}
        kept = self._keep_earlier() if self.store.marks("answers") - answers else None
        # Recorded first: wherever a crash comes, each file on disk is one that the store knows to be ours.
        self.store.set_marks("written", {*self.store.marks("written"), *map(content_hash, files.values())})
        self.store.set_marks("source", self._names)
        self.store.set_marks("answers", answers | self.store.marks("answers"))
        self.store.set_marks("clips", {*clips, *self.store.marks("clips")})
        write_atomically({self.folder / name: content for name, content in files.items()})
        self.store.set_marks("answers", answers)
        self.store.set_marks("clips", clips)
        for path in self._clips():
            if path.name not in clips:
                path.unlink()
        return kept

    def _check_unedited(self) -> None:
        check_unedited(self._present(), self.store.marks("written"))

    def _keep_earlier(self) -> Path | None:
        if not (paths := self._present()):
            return None
        (self.folder / "earlier").mkdir(exist_ok=True)
        stamp = time.strftime("%Y-%m-%d_%H%M_", time.localtime(paths[0].stat().st_mtime))
        kept = Path(mkdtemp(prefix=stamp, dir=self.folder / "earlier"))
        shutil.copymode(self.folder, kept)
        for path in paths:
            shutil.copy2(path, kept)
        played = self.store.marks("clips")
        for path in self._clips():
            if path.name in played:
                (kept / CLIPS).mkdir(exist_ok=True)
                shutil.copy2(path, kept / CLIPS)
        return kept

    def _clips(self) -> list[Path]:
        return [path for path in self.folder.glob(f"{CLIPS}/*") if _CLIP.fullmatch(path.name)]

    def _present(self) -> list[Path]:
        return [path for name in OUTPUTS if (path := self.folder / name).exists()]


@contextmanager
def open_workspace(folder: Path, source: Path) -> Iterator[Workspace]:
    if source.is_dir() and source.resolve().is_relative_to(folder.resolve()):
        raise OfftopicError(f"{folder} holds the recordings; give the results a folder of their own with --out")
    lock = FileLock(folder / ".lock")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout as error:
        raise OfftopicError(f"another run is using {folder}; wait for it, or choose another --out") from error
    except OSError as error:
        raise OfftopicError(f"cannot write to {folder}: {error.strerror}; choose another --out") from error
    try:
        with closing(Store(folder)) as store:
            yield Workspace(folder, store, source)
    finally:
        lock.release()


def fingerprint(verdict: Verdict, *more: object) -> str:
    """Identifies an answer by its name and content."""
    return content_hash(ascii((verdict.response.id, _content(verdict), *more)).encode())


def _content(verdict: Verdict) -> str | None:
    """None for a row that failed, which has nothing to lose."""
    return verdict.audio or verdict.response.text
