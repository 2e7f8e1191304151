"""Going back to before a turn, and undoing that."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, groupby

from pillion.domain.errors import PillionError, messages
from pillion.domain.events import HeadMoved, new_id, now
from pillion.domain.items import FileChange
from pillion.domain.reports.undo import RestoreReport, Undoable
from pillion.domain.thread import Thread, TurnState
from pillion.domain.undo import Restore, RestoreStarted, Scope
from pillion.features.review.changes import Reviews
from pillion.features.review.restores import Plan, Restores
from pillion.features.review.uncovered import uncovered_since
from pillion.threads.service import Threads
from pillion.turns.undo_history import UndoStep, by_call, folders_since, steps_by_path


class Rewinds:
    def __init__(self, threads: Threads, restores: Restores, reviews: Reviews) -> None:
        self._reviews = reviews
        self._threads = threads
        self._restores = restores

    async def preview(self, thread_id: str, turn_id: str, restore: Scope, *, force: bool = False) -> RestoreReport:
        thread = self._threads.open(thread_id).thread
        report, plans = await self._plan(thread, turn_id, restore, None, force)
        files = await asyncio.to_thread(lambda: tuple(plan.previewed() for plan in plans))
        return report.model_copy(update={"files": files})

    async def rewind(
        self, thread_id: str, turn_id: str, restore: Scope, paths: Collection[str] | None = None, *, force: bool = False
    ) -> RestoreReport:
        """Go back to before a turn. With `paths`, such as those of a preview, no other file is touched."""
        async with self._threads.claimed(thread_id) as log:
            thread = log.thread
            report, plans = await self._plan(thread, turn_id, restore, paths, force)
            parent = thread.turns[turn_id].start.parent_id
            moves = [] if restore == "files" or parent == thread.head else [HeadMoved(turn_id=parent)]
            first, steps = list(thread.turns).index(turn_id), [plan.step for plan in plans if plan.step]
            folders = {} if restore == "chat" else folders_since(thread, first)
            start = _cut_off(thread, turn_id, restore)
            if not (start or moves or steps):
                await self._restores.tidy(folders)
                return report
            start = start or RestoreStarted(
                restore_id=new_id(),
                at=now(),
                action="rewind",
                restore=restore,
                turn_id=turn_id,
                head=thread.head,
                forced=force or None,
                reviews=await self._reviews.resurfaced(thread, first, steps),
            )
            await self._restores.carry_out(log, start, plans, folders, *moves)
            return report.model_copy(update={"restore_id": start.restore_id})

    def undoable(self, thread_id: str) -> list[Undoable]:
        return [_described(each) for each in self._threads.open(thread_id).thread.undo.undoable()]

    async def undo(self, thread_id: str, restore_id: str | None = None) -> RestoreReport:
        """Undo a rewind or a revert, by default the latest. Naming one again retries the files that were left alone."""
        async with self._threads.claimed(thread_id) as log:
            thread = log.thread
            target = thread.undo.restores.get(restore_id) if restore_id else next(iter(thread.undo.undoable()), None)
            if target is None or target.start.action == "undo":
                raise PillionError("notFound", "There is no such rewind or revert to undo in this chat.").coded(
                    "restore.nothingToUndo"
                )
            standing = [change for change in target.changes if change.path not in target.returned]
            plans = await self._reversals({change.path: [[change]] for change in standing}, [standing])
            head = target.start.head
            moved = target.start.restore != "files" and not target.undone and head != thread.head
            start = RestoreStarted(
                restore_id=new_id(),
                at=now(),
                action="undo",
                restore=target.start.restore,
                undoes=target.start.restore_id,
                changes=_already_back(target, plans),
                reviews=await self._reviews.reopened(thread, target, (plan.step for plan in plans if plan.step)),
            )
            moves = [HeadMoved(turn_id=head)] if moved else []
            made, removed = target.start.new_folders or (), target.start.removed_folders or ()
            folders = dict.fromkeys(removed, True) | dict.fromkeys(made, False)
            await self._restores.carry_out(log, start, plans, folders, *moves)
            return RestoreReport(restore_id=start.restore_id, files=tuple(plan.file for plan in plans))

    async def _plan(
        self, thread: Thread, turn_id: str, restore: Scope, paths: Collection[str] | None, force: bool
    ) -> tuple[RestoreReport, list[Plan]]:
        turn = thread.turn(turn_id)
        leaving = 0 if restore == "files" else _leaving(thread, turn)
        if restore == "chat":
            return RestoreReport(turns=leaving, files=()), []
        first = list(thread.turns).index(turn_id)
        uncovered = uncovered_since(thread, first)
        steps = steps_by_path(thread, first)
        standing = {path: left for path in steps if (left := [step for step in steps[path] if not step.rewound])}
        runs = {path: _runs(left) for path, left in standing.items()}
        calls = by_call(thread, chain.from_iterable(standing.values()))
        plans = await self._reversals(runs, calls, None if paths is None else set(paths), force)
        files, parts = tuple(plan.file for plan in plans), tuple(each for each in uncovered if each.code) or None
        return RestoreReport(turns=leaving, files=files, uncovered=messages(uncovered), uncovered_parts=parts), plans

    async def _reversals(
        self,
        runs: Mapping[str, Sequence[Sequence[FileChange]]],
        calls: Sequence[Sequence[FileChange]],
        only: Collection[str] | None = None,
        force: bool = False,
    ) -> list[Plan]:
        """`runs` and `calls` hold the same changes: by file, and by the call that made them."""
        plans = []
        for path in sorted(runs):
            if plan := await self._restores.plan_reversal(path, runs[path], force=force):
                plans.append(plan if only is None or path in only else Plan(plan.file))
        settled = await self._restores.settle(plans, calls, force=force)
        return [plan for plan in settled if only is None or plan.file.path in only]


def _runs(steps: Sequence[UndoStep]) -> list[list[FileChange]]:
    return [[step.change for step in run] for _, run in groupby(steps, lambda step: step.run)]


def _leaving(thread: Thread, turn: TurnState) -> int:
    staying = {each.id for each in thread.ancestry(turn.start.parent_id)}
    return sum(each.id not in staying for each in thread.ancestry(thread.head))


def _cut_off(thread: Thread, turn_id: str, restore: Scope) -> RestoreStarted | None:
    """The same rewind, if it was the last thing to happen and never ended. Going on with it keeps it one undo."""
    last = next(reversed(thread.undo.restores.values()), None)
    if last is None or last.end or last.turns != len(thread.turns):
        return None
    return last.start if (last.start.turn_id, last.start.restore) == (turn_id, restore) else None


def _already_back(target: Restore, plans: Sequence[Plan]) -> tuple[FileChange, ...]:
    """Files that need no writing, as after an undo that was cut off, are recorded as returned all the same."""
    waiting = target.standing - {plan.file.path for plan in plans}
    return tuple(FileChange(path=path) for path in sorted(waiting))


def _described(restore: Restore) -> Undoable:
    start = restore.start
    return Undoable(
        restore_id=start.restore_id,
        at=start.at,
        action=start.action,
        restore=start.restore,
        turn_id=start.turn_id,
        paths=tuple(change.path for change in restore.changes),
        finished=restore.end is not None,
    )
