"""What a thread's log holds about taking changes back, and the reducer of those records.

Invariant: both versions of every file are in a `restore.started` before any is touched, so a restore that was cut off
can be undone or repeated.
"""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Literal

from pillion.domain.items import FileChange
from pillion.domain.paths import FilePath
from pillion.domain.record import Record

Scope = Literal["chat", "files", "both"]
Action = Literal["rewind", "revert", "undo"]


class HunkPlace(Record):
    """Lines count from 0, and an end is not included. `edited` says that the user has changed these lines too."""

    id: str
    start: int
    end: int
    base_start: int
    base_end: int
    edited: bool


class Review(Record):
    """What the user has yet to keep or revert of a file's changes, up to and including the item `through`."""

    path: FilePath
    through: str
    pending: FileChange | None = None
    hunks: tuple[HunkPlace, ...] = ()
    whole: bool = False


class ChangesKept(Record):
    kind: Literal["changes.kept"] = "changes.kept"
    thread_id: str | None = None
    reviews: tuple[Review, ...]


class RestoreStarted(Record):
    """Pillion is about to make `changes` for the user: a rewind, a revert of hunks, or the undoing of either.

    A rewind takes back the turn `turnId` and all later ones; `head` is where the chat ended before it. One that is
    `forced` may also take back what the user wrote. It makes the `newFolders`, and removes those of the
    `removedFolders` that end up empty.
    """

    kind: Literal["restore.started"] = "restore.started"
    thread_id: str | None = None
    restore_id: str
    at: int
    action: Action
    restore: Scope
    turn_id: str | None = None
    head: str | None = None
    undoes: str | None = None
    forced: bool | None = None
    changes: tuple[FileChange, ...] = ()
    new_folders: tuple[FilePath, ...] | None = None
    removed_folders: tuple[FilePath, ...] | None = None
    reviews: tuple[Review, ...] = ()


class RestoreCompleted(Record):
    """`failed` are the paths among the changes that were not written after all.

    `rolledBack` says that a write failed, so that the restore as a whole was not made.
    """

    kind: Literal["restore.completed"] = "restore.completed"
    thread_id: str | None = None
    restore_id: str
    failed: tuple[FilePath, ...] = ()
    rolled_back: bool | None = None


UndoEvent = ChangesKept | RestoreStarted | RestoreCompleted


@dataclass(slots=True)
class Restore:
    """`turns` is how many turns the thread had at the time."""

    start: RestoreStarted
    turns: int
    end: RestoreCompleted | None = None
    undone: bool = False
    returned: set[str] = field(default_factory=set)

    @property
    def changes(self) -> list[FileChange]:
        """Those that were made or, if it was cut off, may have been."""
        failed = set(self.end.failed if self.end else ())
        return [change for change in self.start.changes if change.path not in failed]

    @property
    def standing(self) -> set[str]:
        """The paths that it is known to have written, and that no undo has returned."""
        return {change.path for change in self.changes} - self.returned if self.end else set()


@dataclass
class UndoLog:
    restores: dict[str, Restore] = field(default_factory=dict)
    _reviews: dict[str, list[tuple[Review, Restore | None, int]]] = field(default_factory=dict)

    def apply(self, event: UndoEvent, turns: int) -> bool:
        if isinstance(event, RestoreCompleted):
            return self._complete(event)
        restore = None
        if isinstance(event, RestoreStarted):  # one that was cut off starts again under the same id
            restore = self.restores[event.restore_id] = Restore(event, turns)
        for review in event.reviews:
            self._reviews.setdefault(review.path, []).append((review, restore, len(self.restores)))
        return True

    def review(
        self, path: str, *, after: Restore | None = None, through: Container[str] | None = None
    ) -> Review | None:
        """The file's latest review that stands, among those that end at one of the items `through`.

        With `after`, only one that was made later than that restore.
        """
        earliest = list(self.restores).index(after.start.restore_id) + 1 if after else 0
        for review, restore, restores_then in reversed(self._reviews.get(path, [])):
            if (not restore or path in restore.standing) and (through is None or review.through in through):
                return review if restores_then >= earliest and not (after and restore is after) else None
        return None

    def undoable(self) -> list[Restore]:
        """Newest first."""
        made = (
            each for each in reversed(self.restores.values()) if each.changes or not (each.end and each.end.rolled_back)
        )
        return [each for each in made if each.start.action != "undo" and not each.undone]

    def _complete(self, event: RestoreCompleted) -> bool:
        restore = self.restores.get(event.restore_id)
        if restore is None or restore.end:
            return False
        restore.end = event
        if undone := self.restores.get(restore.start.undoes or ""):
            undone.undone |= not event.rolled_back
            undone.returned |= restore.standing
        return True
