"""The agent's changes that the user has yet to keep or revert, hunk by hunk."""

import asyncio
import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

from pillion.domain.errors import ErrorInfo, PillionError, ToolError
from pillion.domain.events import new_id, now
from pillion.domain.reports.undo import ChangedFile, PendingHunk, RestoreReport
from pillion.domain.text import well_formed
from pillion.domain.thread import Thread
from pillion.domain.undo import ChangesKept, Restore, RestoreStarted, Review
from pillion.features.review.restores import Plan, Restores, status_of
from pillion.threads.agent_tree import AgentTree
from pillion.threads.service import Threads
from pillion.turns.undo_history import UndoStep, by_call, folders_since, steps_by_path
from pillion.workspace.lineage import Lineage, review_of, trace
from pillion.workspace.safekeeping import Step
from pillion.workspace.text import split_lines
from pillion.workspace.versions import Version

_REMEMBERED = 16


@dataclass(frozen=True)
class _Pending:
    path: str
    through: str
    lineage: Lineage
    problem: ErrorInfo | None = None


class Reviews:
    """Lists, keeps and reverts a thread's pending changes.

    Without `path`, a method is for all of the thread's files. Without `hunks`, it is for all of a file's changes.
    """

    def __init__(self, threads: Threads, restores: Restores) -> None:
        self._threads = threads
        self._restores = restores
        # An editor asks again at each pause in typing, when only the file's last version is new.
        self._trace = lru_cache(_REMEMBERED)(partial(trace, restores.blobs))
        self._deciding = asyncio.Lock()

    async def changed(self, thread_id: str, path: str | None = None) -> list[ChangedFile]:
        pending = await self._pending(self._threads.open(thread_id).thread, path)
        return await asyncio.to_thread(lambda: [self._described(each) for each in pending])

    async def base(self, thread_id: str, path: str) -> str | None:
        """The file as it would be without its pending hunks, or None if it would not exist."""
        for each in await self._pending(self._threads.open(thread_id).thread, path):
            if each.problem:
                raise PillionError.of(each.problem, "invalid")
            text = await asyncio.to_thread(each.lineage.base.shown)
            return text and well_formed(text)
        raise PillionError("notFound", "That file has no pending changes; list the changes again.").coded(
            "changes.stale"
        )

    async def keep(self, thread_id: str, path: str | None = None, hunks: Collection[str] | None = None) -> None:
        """Mark changes as accepted. This touches no file, so it works while a turn runs."""
        async with self._deciding:
            log = self._threads.open(thread_id)
            chosen = await self._chosen(log.thread, path, hunks)
            if reviews := [await self._review(each, partial(each.lineage.keeping, hunks)) for each in chosen]:
                log.append(ChangesKept(reviews=tuple(reviews)))
                await log.flush()

    async def revert(
        self, thread_id: str, path: str | None = None, hunks: Collection[str] | None = None, *, force: bool = False
    ) -> RestoreReport:
        """Take changes back. Hunks that the user has edited are left alone, unless `force` is set."""
        async with self._deciding, self._threads.claimed(thread_id) as log:
            thread, restores = log.thread, self._restores
            chosen = {each.path: each for each in await self._chosen(thread, path, hunks)}
            ids = None if hunks is None else set(hunks)

            def plan(each: _Pending) -> Plan:
                if each.problem:
                    return restores.left_alone(each.path, "skipped", each.problem)
                planned = restores.plan(each.path, each.lineage, ids, force=force)
                if planned.file.outcome != "conflict":
                    return planned
                forced = restores.plan(each.path, each.lineage, ids, force=True).previewed()
                return Plan(planned.file.model_copy(update={"diff": forced.diff}))

            unreviewed = (
                step for name, steps in steps_by_path(thread).items() for step in _unreviewed(thread, name, steps)[0]
            )
            plans = await asyncio.to_thread(lambda: list(map(plan, chosen.values())))
            plans = await restores.settle(plans, by_call(thread, unreviewed), force=force)
            files = tuple(each.file for each in plans)
            if not (going := [chosen[each.file.path] for each in plans if each.step]):
                return RestoreReport(files=files)
            reviews = [await self._review(each, partial(each.lineage.reverting, ids)) for each in going]
            start = RestoreStarted(
                restore_id=new_id(),
                at=now(),
                action="revert",
                restore="files",
                forced=force or None,
                reviews=tuple(reviews),
            )
            above = {str(folder) for each in going for folder in Path(each.path).parents}
            folders = {name: existed for name, existed in folders_since(thread, 0).items() if name in above}
            await restores.carry_out(log, start, plans, folders)
            return RestoreReport(restore_id=start.restore_id, files=files)

    async def reopened(self, thread: Thread, undone: Restore, steps: Iterable[Step]) -> tuple[Review, ...]:
        """The reviews that make what an undo brings back pending again, in files that have moved on without it."""
        reviews, histories, changed_since = [], steps_by_path(thread), steps_by_path(thread, undone.turns)
        for step in steps:
            path = str(step.path)
            if (path in changed_since or thread.undo.review(path, after=undone)) and (history := histories.get(path)):
                pending = await self._follow(thread, path, history)
                lineage = pending.lineage if pending and not pending.problem else Lineage(step.before, step.before)
                left = partial(_with_returned, lineage, step.after, edited=bool(undone.start.forced))
                reviews.append(await self._review(_Pending(path, history[-1].item_id, lineage), left))
        return tuple(reviews)

    async def resurfaced(self, thread: Thread, first: int, steps: Iterable[Step]) -> tuple[Review, ...]:
        """The reviews that make pending what a rewind brings back of the changes before the turn numbered `first`.

        A later turn had taken these out again by the time of the file's review, so the user never kept them.
        """
        reviews, histories, rewound = [], steps_by_path(thread), steps_by_path(thread, first)
        for step in steps:
            path = str(step.path)
            review, later = thread.undo.review(path), rewound.get(path, [])
            if review is None or all(each.item_id != review.through for each in later):
                continue
            earlier = await self._follow(thread, path, histories[path][: -len(later)], step.after)
            present = await self._follow(thread, path, histories[path], step.before)
            if earlier is None or earlier.problem or (present and present.problem):
                continue
            accepted = present.lineage.base if present else step.before
            rest = await asyncio.to_thread(earlier.lineage.without_those_absent_from, accepted)
            if not rest.holds_the_same(step.after) or rest.differs_in_mode(step.after):
                reviewed = await asyncio.to_thread(self._trace, (), review) or Lineage(rest, rest)
                lineage = await asyncio.to_thread(reviewed.then, rest, by_agent=False)
                left = partial(_with_returned, lineage, step.after, edited=earlier.lineage.edited)
                reviews.append(await self._review(_Pending(path, later[-1].item_id, lineage), left))
        return tuple(reviews)

    async def _chosen(self, thread: Thread, path: str | None, hunks: Collection[str] | None) -> list[_Pending]:
        if hunks is not None and (path is None or not hunks):
            raise PillionError("invalid", "Name a file and at least one of its hunks, or leave the hunks out.").coded(
                "request.malformed"
            )
        pending = await self._pending(thread, path)
        if hunks and not {hunk.id for each in pending for hunk in each.lineage.hunks}.issuperset(hunks):
            raise PillionError(
                "notFound", "That hunk has changed or is no longer pending; list the changes again."
            ).coded("changes.stale")
        return pending

    async def _pending(self, thread: Thread, path: str | None) -> list[_Pending]:
        if AgentTree(self._threads).task_id(thread):
            return []  # a task's work is reviewed on its card, and here once it is merged
        steps = steps_by_path(thread, only=path)
        if path is not None and not steps and "\0" not in path:  # an editor may know the file through a link
            steps = steps_by_path(thread, only=os.path.realpath(path))
        found = [await self._follow(thread, name, steps[name]) for name in sorted(steps)]
        return [each for each in found if each and (each.problem or each.lineage.pending)]

    async def _follow(
        self, thread: Thread, path: str, steps: list[UndoStep], current: Version | None = None
    ) -> _Pending | None:
        unreviewed, review = _unreviewed(thread, path, steps)
        changes = tuple(step.change for step in unreviewed)
        if not (changes or review):
            return None
        try:
            current = current or await self._restores.read(path)
            traced = await asyncio.to_thread(self._trace, changes, review)
        except (ToolError, PillionError) as error:
            return _Pending(path, steps[-1].item_id, Lineage(Version(), Version()), error.info.cleaned(well_formed))
        if traced is None:
            return None
        return _Pending(path, steps[-1].item_id, await asyncio.to_thread(traced.then, current, by_agent=False))

    async def _review(self, pending: _Pending, left: Callable[[], Lineage]) -> Review:
        return await asyncio.to_thread(lambda: review_of(self._restores.blobs, pending.path, pending.through, left()))

    def _described(self, pending: _Pending) -> ChangedFile:
        lineage = pending.lineage
        old = split_lines(lineage.base.shown() or "") if lineage.base.form else []
        hunks = (
            PendingHunk(**dict(place), base_text="".join(old[place.base_start : place.base_end]))
            for place in lineage.places()
        )
        return ChangedFile(
            path=pending.path,
            label=self._restores.label(pending.path),
            status="modified" if pending.problem else status_of(lineage.base, lineage.now),
            hunks=tuple(hunks),
            whole=lineage.whole,
            problem=pending.problem.message if pending.problem else None,
            cause=pending.problem,
        )


def _unreviewed(thread: Thread, path: str, steps: list[UndoStep]) -> tuple[list[UndoStep], Review | None]:
    """The standing steps since the file's last review, and that review if it left anything pending."""
    review = thread.undo.review(path, through={step.item_id for step in steps})
    reviewed = max((at + 1 for at, step in enumerate(steps) if review and step.item_id == review.through), default=0)
    return [
        step for step in steps[reviewed:] if not step.rewound
    ], review if reviewed and review and review.pending else None


def _with_returned(lineage: Lineage, version: Version, *, edited: bool) -> Lineage:
    lineage = lineage.then(version, by_agent=True)
    return replace(lineage, hunks=tuple(replace(hunk, edited=True) for hunk in lineage.hunks)) if edited else lineage
