"""Planning and carrying out a restore, for rewind, revert and undo alike.

Invariant: a restore is planned as a whole, and is in the log before a file is touched. It leaves alone the files that
cannot go back and those that depend on them, and changes all of the others or none.
"""

import asyncio
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pillion.domain.errors import ErrorInfo, PillionError, ToolError, joined, sentence
from pillion.domain.events import Event
from pillion.domain.items import FileChange
from pillion.domain.reports.undo import RestoredFile
from pillion.domain.text import well_formed
from pillion.domain.undo import RestoreCompleted, RestoreStarted
from pillion.features.review.logged_files import restorable
from pillion.features.review.moves import last_copies
from pillion.store.thread_log import ThreadLog
from pillion.workspace.lineage import Lineage, trace
from pillion.workspace.safekeeping import NotAppliedError, Safekeeper, Step, uninterrupted
from pillion.workspace.safekeeping.folders import make, missing, missing_above, obstacle_above, remove_empty
from pillion.workspace.versions import Version, diff_of

_LARGEST_DIFF = 200_000
WantedFolders = Mapping[str, bool]
"""Whether each folder is wanted. One that is not goes only if it is empty."""


@dataclass(frozen=True)
class Plan:
    """What a restore will do to one file. Without a `step`, the file is left alone."""

    file: RestoredFile
    step: Step | None = None

    def previewed(self) -> RestoredFile:
        if self.step is None:
            return self.file
        diff = well_formed(diff_of(self.file.label, self.step.before, self.step.after))
        return self.file.model_copy(update={"diff": diff if len(diff) <= _LARGEST_DIFF else None})


class Restores:
    def __init__(self, keeper: Safekeeper) -> None:
        self._keeper = keeper
        self.blobs = keeper.blobs

    def label(self, path: str) -> str:
        return self._keeper.workspace.label(Path(path))

    async def read(self, path: str) -> Version:
        """What a path that a log names holds now. Raises ToolError, with a reason for the user."""
        return await self._keeper.read(restorable(self._keeper.workspace, path))

    async def plan_reversal(
        self, path: str, runs: Sequence[Sequence[FileChange]], *, force: bool = False
    ) -> Plan | None:
        """Plan how to take back runs of changes to a file, latest first. None means that nothing is left of them."""
        merged = False
        try:
            wanted = now = await self.read(path)
            traces = [await asyncio.to_thread(trace, self.blobs, changes) for changes in runs]
        except (ToolError, PillionError) as error:
            return self.left_alone(path, "skipped", error.info)
        for changes, traced in zip(reversed(runs), reversed(traces), strict=True):
            if traced and (lineage := await asyncio.to_thread(traced.then, wanted, by_agent=False)).pending:
                merged |= not wanted.holds_the_same(traced.now) or any(map(_interrupted, changes, changes[1:]))
                if (plan := self.plan(path, lineage, None, force=force)).step is None:
                    return plan
                wanted = plan.step.after
        if wanted.holds_the_same(now) and not wanted.differs_in_mode(now):
            return None
        return self._changing(path, now, wanted, merged=merged and not force)

    def plan(self, path: str, lineage: Lineage, ids: Collection[str] | None, *, force: bool = False) -> Plan:
        edited = [hunk for hunk in lineage.hunks if hunk.edited and (ids is None or hunk.id in ids)]
        if edited and not force:
            if obstacle_above(Path(path)):
                reason = sentence("restore.pathBlocked", "A folder on its path is now a link or a file.")
                return self.left_alone(path, "skipped", reason)
            lines = ", ".join(str(hunk.start + 1) for hunk in edited[:10])
            if not lineage.whole:
                reason = sentence("restore.sameLines", f"The same lines were edited since, at {lines}.", lines=lines)
            elif lineage.now.exists:
                reason = sentence("restore.changedSince", "It has been changed since.")
            else:
                reason = sentence("restore.deletedSince", "It has been deleted since.")
            return self.left_alone(path, "conflict", reason)
        return self._changing(path, lineage.now, lineage.reverting(ids).now, merged=False)

    def _changing(self, path: str, now: Version, wanted: Version, *, merged: bool) -> Plan:
        file = RestoredFile(path=path, label=self.label(path), outcome=status_of(now, wanted), merged=merged)
        return Plan(file, Step(Path(path), now, wanted))

    def left_alone(self, path: str, outcome: Literal["conflict", "skipped"], reason: ErrorInfo) -> Plan:
        why = reason.cleaned(well_formed)
        cause = why if why.code else None
        return Plan(RestoredFile(path=path, label=self.label(path), outcome=outcome, reason=why.message, cause=cause))

    async def settle(
        self, plans: Iterable[Plan], calls: Sequence[Sequence[FileChange]], *, force: bool = False
    ) -> list[Plan]:
        """Checks the plans together. `calls` are the changes of each call that they take back, in order."""
        settled = {plan.file.path: plan for plan in plans}
        while True:
            going = {path: plan.step for path, plan in settled.items() if plan.step}
            problems = await self._keeper.problems(list(going.values()))
            failing = {path: problems[step.path] for path, step in going.items() if step.path in problems}
            held = [self.left_alone(path, "skipped", error.info) for path, error in failing.items()]
            stuck = {path: plan.file.label for path, plan in settled.items() if not plan.step}
            for path, reason in last_copies(calls, stuck, force=force).items():
                if (step := going.get(path)) and step.before.content and not step.before.holds_the_same(step.after):
                    held.append(self.left_alone(path, "conflict", reason))
            if not held:
                return list(settled.values())
            settled |= {plan.file.path: plan for plan in held}

    async def carry_out(
        self, log: ThreadLog, start: RestoreStarted, plans: Sequence[Plan], folders: WantedFolders, *then: Event
    ) -> None:
        """Log the plans, write the files, make or remove the `folders`, and log `then` and the end.

        Changes that `start` already has were made by an earlier attempt, which was cut off. If a write fails, this
        attempt is rolled back and raises PillionError.
        """
        await uninterrupted(self._carry_out(log, start, [plan.step for plan in plans if plan.step], folders, then))

    async def tidy(self, folders: WantedFolders) -> None:
        wanted, unwanted = self._restorable(folders)
        await asyncio.to_thread(remove_empty, unwanted)
        await asyncio.to_thread(make, wanted)

    def _restorable(self, folders: WantedFolders) -> tuple[set[Path], set[Path]]:
        wanted, unwanted = set[Path](), set[Path]()
        for name, is_wanted in folders.items():
            with suppress(ToolError):
                (wanted if is_wanted else unwanted).add(restorable(self._keeper.workspace, name))
        return wanted, unwanted

    def _to_make_and_remove(self, folders: WantedFolders) -> tuple[list[str], list[str]]:
        wanted, unwanted = self._restorable(folders)
        absent = missing(wanted) + missing_above(wanted)
        return list(map(str, absent)), sorted(map(str, unwanted.difference(missing(unwanted))))

    async def _carry_out(
        self,
        log: ThreadLog,
        start: RestoreStarted,
        steps: Sequence[Step],
        folders: WantedFolders,
        then: Sequence[Event],
    ) -> None:
        async def record(changes: Sequence[FileChange], added: Sequence[str]) -> None:
            by_path = {change.path: change for change in (*start.changes, *changes)}
            to_make, to_remove = await asyncio.to_thread(self._to_make_and_remove, folders)
            update = {
                "changes": tuple(by_path.values()),
                "new_folders": tuple(sorted({*(start.new_folders or ()), *added, *to_make})) or None,
                "removed_folders": tuple(sorted({*(start.removed_folders or ()), *to_remove})) or None,
            }
            await log.flush()  # raises if the log cannot be written, before a restore that will not happen is in it
            log.append(start.model_copy(update=update))
            await log.flush()

        try:
            await self._keeper.apply(steps, record, exact=True)
        except ToolError as error:
            if isinstance(error, NotAppliedError):
                failed = {str(step.path) for step in steps} - {change.path for change in error.standing}
                log.append(
                    RestoreCompleted(restore_id=start.restore_id, failed=tuple(sorted(failed)), rolled_back=True)
                )
                await log.flush()
            outcome = sentence("restore.notMade", f"The {start.action} was not made.")
            raise PillionError.of(joined(outcome, error.info).cleaned(well_formed)) from error
        await self.tidy(folders)
        log.append(*then, RestoreCompleted(restore_id=start.restore_id))
        await log.flush()


def status_of(before: Version, after: Version) -> Literal["modified", "created", "deleted"]:
    return "created" if not before.exists else "modified" if after.exists else "deleted"


def _interrupted(first: FileChange, second: FileChange) -> bool:
    return (first.after, first.after_link) != (second.before, second.before_link)
