"""Changing several files as one: check them all, store both versions, write, and roll back if a write fails."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from pillion.domain.errors import ToolError, joined, sentence
from pillion.domain.interfaces.blobs import Blobs
from pillion.domain.items import FileChange
from pillion.portable.files import remove
from pillion.workspace import disk, versions
from pillion.workspace.safekeeping import folders
from pillion.workspace.versions import Version
from pillion.workspace.workspace import Snapshot, Workspace

_T = TypeVar("_T")

Recorder = Callable[[Sequence[FileChange], Sequence[str]], Awaitable[None]]
"""Saves the changes that are about to be made, and the folders that they add, in a log."""


@dataclass(frozen=True)
class Step:
    """One path's part in a transaction. It is made only if the path still holds `before`."""

    path: Path
    before: Version
    after: Version


@dataclass(frozen=True)
class Written:
    """A step as it was made, with what the editor's save did to it. `now` is the file just afterwards."""

    step: Step
    now: Snapshot


class NotAppliedError(ToolError):
    """A write failed. `standing` are the earlier changes that could not be rolled back, which is usually none."""

    def __init__(self, cause: ToolError, standing: Sequence[FileChange], several: bool) -> None:
        if names := ", ".join(change.path for change in standing):
            text = f"These stay changed, as they could not be put back: {names}."
            rest = sentence("disk.notRolledBack", text, files=names)
        else:
            rest = sentence("disk.rolledBack", "No file was changed.")
        info = joined(cause.info, rest) if several else cause.info
        super().__init__(info.message)
        self.worded_as(info)
        self.standing = standing


class Safekeeper:
    """Reads and writes paths as they are, without following links. Its methods raise ToolError."""

    def __init__(self, workspace: Workspace, blobs: Blobs) -> None:
        self.workspace = workspace
        self.blobs = blobs

    async def read(self, path: Path) -> Version:
        """A path that is now a folder, or has a file or link for a parent, holds nothing unless it is unsaved."""
        return (await self._look(path))[0]

    async def problems(self, steps: Sequence[Step]) -> dict[Path, ToolError]:
        """The steps that would fail, each with the reason."""
        leaving = {step.path for step in steps if not step.after.exists}
        found = {}
        for step in steps:
            try:
                await self._check(step, leaving)
            except ToolError as error:
                found[step.path] = error
        return found

    def store(self, steps: Sequence[Step]) -> list[FileChange]:
        """Puts both versions of each file in blobs. This blocks."""
        return [versions.store(self.blobs, str(step.path), step.before, step.after) for step in steps]

    async def apply(self, steps: Sequence[Step], record: Recorder, *, exact: bool = False) -> list[Written]:
        """Makes every step or none, also when it is cancelled. Once `record` has run, a failure is a NotAppliedError.

        With `exact`, the files get these very bytes, whatever the editor does to a file that it saves.
        """
        if problems := await self.problems(steps):
            raise next(iter(problems.values()))
        changes = await asyncio.to_thread(self.store, steps)
        added = await asyncio.to_thread(folders.missing_above, [step.path for step in steps if step.after.exists])
        await record(changes, [str(folder) for folder in added])
        return await uninterrupted(self._write_all(steps, added, exact))

    async def _write_all(self, steps: Sequence[Step], added: Sequence[Path], exact: bool) -> list[Written]:
        done: dict[Path, Written] = {}
        try:
            for step in _in_order(steps):
                done[step.path] = await self._write(step, exact)
        except ToolError as error:
            standing = [each.step for each in reversed(done.values()) if not await self._roll_back(each.step)]
            await asyncio.to_thread(folders.remove_empty, added)
            raise NotAppliedError(error, await asyncio.to_thread(self.store, standing), len(steps) > 1) from error
        return [done[step.path] for step in steps]

    async def _roll_back(self, step: Step) -> bool:
        try:
            await self._write(Step(step.path, step.after, step.before), exact=True)
        except ToolError:
            return False
        return True

    async def _look(self, path: Path) -> tuple[Version, Snapshot]:
        with disk.reporting("read", path):
            displaced = folders.obstacle_above(path) or folders.is_folder(path)
            if not displaced and path.is_symlink():
                return Version(link=os.readlink(path)), Snapshot(path, None)  # noqa: PTH115, a Path would tidy the target
        found = await (self.workspace.with_buffer(path, None) if displaced else self.workspace.read(path))
        return Version(found.content, found.mode), found

    async def _check(self, step: Step, leaving: Collection[Path]) -> None:
        with disk.reporting("read", step.path):
            if step.after.exists and (reason := folders.obstacle(step.path, leaving)):
                raise ToolError.of(reason)
        if len(step.after.content or b"") > disk.MAX_BYTES:
            raise ToolError(
                f"{step.path} would be larger than {disk.MAX_BYTES // 2**20} MB, which is too large to keep."
            ).coded("disk.tooLarge", path=step.path, limit=disk.MAX_BYTES >> 20)
        version, found = await self._look(step.path)
        if not version.holds_the_same(step.before):
            raise disk.FileChangedError(step.path)
        if not step.before.holds_the_same(step.after):
            self.workspace.require_no_typing_lost(found, step.after.content)
            if step.before.content is not None and not _unlocks(step):
                disk.require_writable(step.path)

    async def _write(self, step: Step, exact: bool) -> Written:
        path, after = step.path, step.after
        version, found = await self._look(path)
        # A file may be as it is wanted already, if another of its hard links has just been written.
        if not (version.holds_the_same(step.before) or (version.content and version.holds_the_same(after))):
            raise disk.FileChangedError(path)
        mode = None if after.mode is None else after.mode & 0o777  # a log cannot hand out setuid
        with disk.reporting("write", path):
            if mode is not None and _unlocks(step):
                path.chmod(mode)
            if not version.holds_the_same(after):
                found = await self._replace(version, found, replace(after, mode=mode), exact)
            if mode is not None and after.differs_in_mode(step.before):
                path.chmod(mode)
        return Written(step if found.saved is None else replace(step, after=replace(after, content=found.saved)), found)

    async def _replace(self, version: Version, found: Snapshot, after: Version, exact: bool) -> Snapshot:
        path = found.path
        if reason := folders.obstacle(path):
            raise ToolError.of(reason)
        if folders.is_folder(path):
            folders.remove_empty_tree(path)
        if after.link is not None:
            self.workspace.require_no_typing_lost(found, None)
            await asyncio.to_thread(disk.link, path, after.link)
            return Snapshot(path, None)
        if version.link is not None:
            remove(path)
            if after.content is None:
                return found
        try:
            now = await self.workspace.replace(found, after.content, mode=after.mode, exact=exact)
        except ToolError:
            if version.link is not None and not os.path.lexists(path):
                disk.link(path, version.link)
            raise
        if exact and now.content == found.content:
            raise ToolError(f"The editor has not confirmed the edit to {path}.").coded("disk.unconfirmed", path=path)
        return now


async def uninterrupted(work: Awaitable[_T]) -> _T:
    """Lets the work finish before a cancellation takes effect."""
    task = asyncio.ensure_future(work)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        while not task.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([task])
        raise


def _unlocks(step: Step) -> bool:
    """Whether the step gives the file a mode that lets its owner write it."""
    return step.before.differs_in_mode(step.after) and bool((step.after.mode or 0) & 0o200)


def _in_order(steps: Sequence[Step]) -> list[Step]:
    """A file that moves is written before it is deleted, unless it stands in the way of what is written."""
    written = {step.path for step in steps if step.after.exists}
    above = {folder for path in written for folder in path.parents}

    def rank(step: Step) -> int:
        # An unsaved buffer can outlast its folder, but can be written only before a link or a file takes that place.
        if not written.isdisjoint(step.path.parents):
            return 0
        if step.after.exists:
            return 1
        return 0 if step.path in above else 2

    return sorted(steps, key=rank)
