"""One thread's folder, and the thread that its log adds up to.

Invariants: an event is written before it is published, unless `problem` is set. Only the holder of the turn lock adds
turns or moves the head, so an unfinished turn whose lock is free was cut off by a crash.
"""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from filelock import Timeout

from pillion.domain.errors import ErrorInfo, PillionError, sentence
from pillion.domain.events import Event, ItemDelta, ItemEvent, TurnCompleted, TurnUpdated, now
from pillion.domain.items import is_open
from pillion.domain.redaction import Redactor
from pillion.domain.thread import Thread, TurnState
from pillion.portable.files import flush_to_disk, remove
from pillion.store.files import lock_at, reporting, storage_error
from pillion.store.inbox import Inbox, Message
from pillion.store.jsonl import JsonlFile
from pillion.store.records import FORMAT, Header, decode

LOG_NAME = "log.jsonl"
_CLAIM_TRIES = 15


class ThreadLog:
    def __init__(self, folder: Path, on_write: Callable[[], None]) -> None:
        self._on_write = on_write
        self.folder = folder
        self.thread = Thread.empty(folder.name)
        self.publish: Callable[[Event], None] = lambda event: None
        self.redactor = Redactor()
        self.problem: PillionError | None = None
        self._format = FORMAT
        self._damaged_lines: list[int] = []
        self._log = JsonlFile(folder / LOG_NAME)
        self._journal: JsonlFile | None = None
        self._journal_turn = ""
        self._append_lock = lock_at(folder / "log.lock")
        self._turn_lock = lock_at(folder / "turn.lock")
        self._claimed = False

    @property
    def warnings(self) -> tuple[ErrorInfo, ...]:
        if self._format > FORMAT:
            return (self._too_new().info,)
        if not self._damaged_lines:
            return ()
        lines = ", ".join(map(str, self._damaged_lines[:10])) + ("…" if self._damaged_lines[10:] else "")
        text = f"Damaged records were skipped in {self._log.path}, at line {lines}. The rest of the chat is whole."
        return (sentence("storage.damagedChat", text, path=self._log.path, lines=lines),)

    def refresh(self) -> None:
        """Take in what other processes wrote, and close a turn whose process died."""
        self._require_log()
        with reporting(self._log.path):
            self._catch_up()
        if self._format > FORMAT:
            return
        with suppress(OSError):  # a lock is busy, or the disk is read-only: reading goes on regardless
            if self._log.torn or self.problem:
                self._save()
            if self.thread.unfinished and not self._turn_lock.is_locked:
                self._turn_lock.acquire(blocking=False)
                self._take_over()
        self._unlock_when_idle()

    async def claim(self) -> None:
        """Become the one who may add a turn or move the head, until `release`."""
        self._require_writable()
        for _ in range(0 if self._claimed else _CLAIM_TRIES):
            if not self._claimed and self._try_turn_lock():
                self._claimed = True
                return
            await asyncio.sleep(0.02)  # another window holds the lock for a moment when it looks for a crash
        where = "" if self._claimed else " in another window"
        raise PillionError(
            "busy", f"A turn is already running in this chat{where}; wait for it or stop it first."
        ).coded("chat.busy")

    def release(self) -> None:
        self._claimed = False
        self._unlock_when_idle()

    def append(self, *events: Event) -> None:
        """Write to the log, apply and publish. If the disk refuses, the records wait in memory and `problem` is set."""
        self._require_writable()
        events = self.redactor.record(events)
        for event in events:
            self._log.queue(event)
        self._save()
        self._apply(events)

    def abandon(self, error: ErrorInfo) -> None:
        """Fail the unfinished turns for those who follow them, although the log cannot be told."""
        self.problem = None
        for turn in list(self.thread.unfinished.values()):
            self._apply(_closing_events(turn, error))

    def journal(self, event: ItemEvent | ItemDelta | TurnUpdated) -> None:
        """Like `append`, for a running turn's passing states, which its finished items make needless."""
        event, journal = self.redactor.record(event), self._journal_of(event.turn_id)
        journal.queue(event)
        if self.problem:
            self._save()
        else:
            try:
                journal.write(create=True)
            except OSError as error:
                self.problem = storage_error(journal.path, error)
        self._apply((event,))

    async def flush(self) -> None:
        """Return once everything so far would survive a power cut."""
        if self.problem:
            self._save()
        if self.problem:
            raise self.problem
        journal = [self._journal.path] if self._journal and self._journal.offset and self.thread.unfinished else []
        with reporting(self.folder):
            await asyncio.to_thread(_flush_all, [self._log.path, *journal, self.folder])

    async def settle(self) -> None:
        """After a turn: flush, then drop the files that only running turns need."""
        with suppress(OSError, PillionError):
            finished = self.thread.turns.keys() - self.thread.unfinished
            await self.flush()
            self._remove_turn_files(finished)

    def inbox(self, turn_id: str) -> Inbox:
        return Inbox(self._turn_file("inbox", turn_id))

    def send(self, turn_id: str, message: Message) -> None:
        with reporting(self.folder), self._append_lock:
            self.inbox(turn_id).send(message)

    def _try_turn_lock(self) -> bool:
        with reporting(self.folder):
            try:
                if not self._turn_lock.is_locked:  # it is kept while records are unsaved
                    self._turn_lock.acquire(blocking=False)
            except Timeout:
                return False
            self._take_over()
        return True

    def _unlock_when_idle(self) -> None:
        # Without the lock, another window would take a turn whose end is unsaved for a crashed one.
        if self._turn_lock.is_locked and not self._claimed and not self.problem:
            self._turn_lock.release()

    def _take_over(self) -> None:
        self._read_log()
        if self._log.torn or self.problem:
            self._save()
        self._catch_up()
        if crashed := list(self.thread.unfinished.values()):
            self.append(*(event for turn in crashed for event in _closing_events(turn)))
            if not self.problem:
                flush_to_disk(self._log.path)
                self._remove_turn_files({turn.id for turn in crashed})

    def _save(self) -> None:
        try:
            self._log.path.stat()  # taking the lock would make the folder of a deleted chat again
            with self._append_lock:
                self._read_log()
                if self._log.torn:
                    self._log.end_torn_line()
                    self._on_write()
                    self._read_log()
                if self._log.has_unsaved:
                    self._log.write()
                    self._on_write()
            if self._journal and self._journal.has_unsaved and self.thread.unfinished:
                self._journal.write(create=True)
        except OSError as error:
            if self._log.has_unsaved or (self._journal and self._journal.has_unsaved):
                self.problem = storage_error(self._log.path, error)
        else:
            self.problem = None

    def _catch_up(self) -> None:
        self._read_log()
        if self._claimed or self.thread.head not in self.thread.unfinished:
            return
        with suppress(FileNotFoundError):
            for line in self._journal_of(self.thread.head).read():
                self._apply(record for record in decode(line)[0] if not isinstance(record, Header))

    def _read_log(self) -> None:
        first = self._log.lines_read + 1
        for number, line in enumerate(self._log.read(), first):
            records, damaged = decode(line)
            if damaged:
                self._damaged_lines.append(number)
            for record in records:
                if record.kind == "thread.created":
                    self._format = record.format
                    self.thread.reducer.begin(record.at, record.workspace)
                elif self.thread.apply(record):
                    self.publish(record)

    def _apply(self, events: Iterable[Event]) -> None:
        for event in events:
            if self.thread.apply(event):
                self.publish(event)

    def _journal_of(self, turn_id: str) -> JsonlFile:
        if self._journal is None or self._journal_turn != turn_id:
            self._journal, self._journal_turn = JsonlFile(self._turn_file("journal", turn_id)), turn_id
        return self._journal

    def _turn_file(self, purpose: str, turn_id: str) -> Path:
        return self.folder / f"{purpose}-{quote(turn_id, safe='')}.jsonl"

    def _remove_turn_files(self, turn_ids: set[str]) -> None:
        for path in self.folder.glob("*-*.jsonl"):
            if path.stem.partition("-")[2] in turn_ids:
                remove(path)

    def _require_log(self) -> None:
        # Checked before any lock is taken, since taking one would make the folder again.
        if not self._log.path.exists():
            raise PillionError("notFound", f"There is no chat {self.thread.id}; it may have been deleted.").coded(
                "chat.gone"
            )

    def _require_writable(self) -> None:
        self._require_log()
        if self._format > FORMAT:
            raise self._too_new()

    def _too_new(self) -> PillionError:
        return PillionError(
            "storage", "A newer Pillion wrote this chat, so it is read-only; update to continue it."
        ).coded("storage.newer")


def _closing_events(turn: TurnState, error: ErrorInfo | None = None) -> list[Event]:
    items = [item.model_copy(update={"status": "interrupted"}) for item in turn.items if is_open(item)]
    return [
        *(ItemEvent(kind="item.completed", turn_id=turn.id, item=item) for item in items),
        TurnCompleted(
            turn_id=turn.id,
            at=now(),
            status="failed" if error else "interrupted",
            error=error,
            usage=turn.usage,
            context=turn.context,
            steps=turn.steps or None,
        ),
    ]


def _flush_all(paths: list[Path]) -> None:
    for path in paths:
        with suppress(FileNotFoundError):  # a journal goes when its turn ends
            flush_to_disk(path)
