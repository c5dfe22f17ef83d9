"""The results folder's database: the transcripts, and a record of what was written there."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path

from asr.transcript import Transcript
from runtime.errors import OfftopicError

STORE = "transcripts.sqlite"
_FORMAT = 1
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE transcripts (key TEXT PRIMARY KEY, transcript TEXT NOT NULL);
    CREATE TABLE marks (kind TEXT, value TEXT, PRIMARY KEY (kind, value));
    PRAGMA user_version = {_FORMAT};
    COMMIT;
"""


class Store:
    """Each change is committed at once, so a run that is killed keeps all that it had finished."""

    def __init__(self, folder: Path) -> None:
        path = folder / STORE
        self._database = sqlite3.connect(path)
        try:
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError as error:
            raise OfftopicError(f"{path} is damaged ({error}); choose another --out") from error
        if version > _FORMAT:
            raise OfftopicError(f"{folder} was written by a newer release; upgrade offtopic, or choose another --out")
        if not version:
            self._database.executescript(_SCHEMA)

    def get(self, key: str) -> Transcript | None:
        row = self._database.execute("SELECT transcript FROM transcripts WHERE key = ?", [key]).fetchone()
        return Transcript.from_json(row[0]) if row else None

    def put(self, transcripts: dict[str, Transcript]) -> None:
        rows = [(key, transcript.to_json()) for key, transcript in transcripts.items()]
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO transcripts VALUES (?, ?)", rows)

    def marks(self, kind: str) -> set[str]:
        return {value for (value,) in self._database.execute("SELECT value FROM marks WHERE kind = ?", [kind])}

    def set_marks(self, kind: str, values: Iterable[str]) -> None:
        with self._database:
            self._database.execute("DELETE FROM marks WHERE kind = ?", [kind])
            self._database.executemany("INSERT OR IGNORE INTO marks VALUES (?, ?)", ((kind, v) for v in values))

    def close(self) -> None:
        self._database.close()
