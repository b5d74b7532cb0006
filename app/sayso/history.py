"""What was spoken, dictated and transcribed: text only, in a file that only its owner can read."""

import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from typing import Any, Literal, NamedTuple

from sayso import places
from sayso.problems import Problems
from sayso.settings import Settings

FORMAT = 1
FILE = "history.db"
Kind = Literal["speech", "answer", "dictation", "transcript"]
_MOST_FOUND = 300
_PREVIEW_CHARACTERS = 200
_SCHEMA = """
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        at REAL NOT NULL, kind TEXT NOT NULL, source TEXT NOT NULL, text TEXT NOT NULL
    );
    CREATE INDEX entries_by_time ON entries (at);
"""


class Entry(NamedTuple):
    """`source` is the agent or the file."""

    id: int
    at: float
    kind: Kind
    source: str
    opening: str


class History:
    """The work is done in order on a thread of its own, so no caller waits for the disk."""

    def __init__(self, chosen: Callable[[], Settings], problems: Problems) -> None:
        self._chosen = chosen
        self._problems = problems
        self._thread = ThreadPoolExecutor(1, "history")

    def add(self, kind: Kind, source: str, text: str) -> None:
        if self._chosen().history and text:
            storable = (
                each.encode(errors="replace").decode().replace("\0", " ") for each in (source, text)
            )
            statement = "INSERT INTO entries (at, kind, source, text) VALUES (?, ?, ?, ?)"
            # Work that ends as the app quits may come too late.
            with suppress(RuntimeError):
                self._submit(statement, time.time(), kind, *storable, creating=True)

    def search(self, words: str) -> list[Entry]:
        """The newest entries that hold every word. This waits."""
        wanted = words.casefold().split()[:20]
        condition = " AND ".join(["instr(folded(source || ' ' || text), ?)"] * len(wanted)) or "1"
        columns = f"id, at, kind, source, substr(text, 1, {_PREVIEW_CHARACTERS})"
        query = (
            f"SELECT {columns} FROM entries WHERE {condition} ORDER BY id DESC LIMIT {_MOST_FOUND}"
        )
        return [Entry(*row) for row in self._submit(query, *wanted).result()]

    def text_of(self, entry_id: int) -> str:
        return "".join(
            text
            for (text,) in self._submit("SELECT text FROM entries WHERE id = ?", entry_id).result()
        )

    def delete(self, entry_id: int) -> None:
        self._submit("DELETE FROM entries WHERE id = ?", entry_id).result()

    def delete_all(self) -> None:
        """Emptied first, so that its blocks are overwritten. A damaged file goes too."""
        self._submit("DELETE FROM entries")
        self._thread.submit((places.state_folder() / FILE).unlink, missing_ok=True).result()
        self._problems.set("history", None)

    def forget_the_old(self) -> None:
        self._submit("SELECT 1")

    def close(self) -> None:
        self._thread.shutdown()

    def _submit(self, statement: str, *values: object, creating: bool = False) -> Future[list[Any]]:
        return self._thread.submit(self._execute, statement, values, creating)

    def _execute(self, statement: str, values: tuple[object, ...], creating: bool) -> list[Any]:
        path = places.state_folder() / FILE
        if not (creating or path.exists()):
            return []
        try:
            places.state_file(FILE).touch(mode=0o600)
            with closing(sqlite3.connect(path)) as database, database:
                _prepare(database)
                oldest = time.time() - self._chosen().history_days * 86400
                database.execute("DELETE FROM entries WHERE at < ?", [oldest])
                rows = database.execute(statement, values).fetchall()
        except (sqlite3.Error, OSError) as error:
            self._problems.set("history", f"History is not being kept: {error}.")
            return []
        self._problems.set("history", None)
        return rows


def _prepare(database: sqlite3.Connection) -> None:
    # Otherwise deleted text stays in the file until its space is used again.
    database.execute("PRAGMA secure_delete = ON")
    database.create_function("folded", 1, str.casefold, deterministic=True)
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise sqlite3.DatabaseError("its file is from a newer Sayso")
    if not version:
        database.executescript(f"BEGIN; {_SCHEMA} PRAGMA user_version = {FORMAT}; COMMIT;")
