"""What a command changes among the files that git lists, found by looking before and after.

Only files that differ from git's index are copied beforehand. A file that may have come from a place that is not
covered is marked, since taking it back would leave no copy of it on the disk.
"""

import asyncio
import os
import stat
import sys
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pillion.domain.interfaces.blobs import Blobs
from pillion.domain.interfaces.processes import Processes
from pillion.domain.items import FileChange
from pillion.workspace import versions
from pillion.workspace.git import Git
from pillion.workspace.listing import SECONDS, File, Lister, NoAnswerError, folders_above, with_folders_above
from pillion.workspace.safekeeping.folders import missing
from pillion.workspace.versions import Version
from pillion.workspace.workspace import Workspace

LARGEST_FILE = 2 << 20
MOST_BYTES = 32 << 20
MOST_CHANGES = 500
TOO_SLOW = f"What a command changed in a repository that took over {SECONDS} seconds to look through."
UNLISTED = "What commands did to files that git ignores, in nested repositories, in .git or outside the workspace."
MISSED = "Files too large or too many to keep, or that you saved during a command: "
BEFORE_EXPORT = "Changes made before the chat was exported."
_NAMED = 10


@dataclass
class Look:
    """One folder before a command. `ignored` has whole folders among it, and `unlisted` are the files among it."""

    lister: Lister
    files: dict[str, File] = field(default_factory=dict)
    ignored: frozenset[str] = frozenset()
    unlisted: dict[str, File] = field(default_factory=dict)
    untracked_folders: set[str] | None = None
    copies: dict[str, Version] = field(default_factory=dict)
    at: float = field(default_factory=time.monotonic)
    clock: int = field(default_factory=time.time_ns)


@dataclass
class Findings:
    """What a command changed, the `folders` that it made, the empty ones that it removed, and what is `uncovered`."""

    changes: list[FileChange] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    removed_folders: list[str] = field(default_factory=list)
    uncovered: list[str] = field(default_factory=list)
    stored: int = 0


class Tracker:
    def __init__(self, workspace: Workspace, blobs: Blobs, processes: Processes, environ: Mapping[str, str]) -> None:
        self._workspace = workspace
        self._blobs = blobs
        self._git = Git(processes, environ)

    async def before(self) -> list[Look | str]:
        """For each folder, a look or the reason that there is none."""
        looks: list[Look | str] = []
        for root in self._workspace.roots:
            look = Look(lister := Lister(self._git, root))
            try:
                async with asyncio.timeout(SECONDS):
                    look.files, look.ignored = await lister.files(), await lister.ignored()
                    await asyncio.to_thread(_copy_unindexed, look)
                    look.unlisted = await lister.examine(look.ignored)
            except (TimeoutError, NoAnswerError) as error:
                looks.append(str(error) or TOO_SLOW)
                continue
            look.untracked_folders = await _untracked_folders(look)
            looks.append(look)
        return looks

    async def after(self, looks: list[Look | str]) -> Findings:
        found = Findings()
        for look in looks:
            if isinstance(look, str):
                found.uncovered.append(look)
                continue
            try:
                async with asyncio.timeout(2 * SECONDS):
                    await self._compare(look, found)
            except (TimeoutError, NoAnswerError) as error:
                found.uncovered.append(str(error) or TOO_SLOW)
        return found

    async def _compare(self, look: Look, found: Findings) -> None:
        root, now = look.lister.root, await look.lister.files()
        # A file that the command made git ignore is still there, and one that it made git see is not new.
        now |= await look.lister.examine(look.files.keys() - now.keys())
        known = {change.path for change in found.changes}
        changed: dict[str, tuple[Version, Version]] = {}
        missed = []
        for name in await asyncio.to_thread(_differing, look, now):
            if str(root / name) in known:
                continue
            within_caps = len(known) + len(changed) < MOST_CHANGES and found.stored < MOST_BYTES
            typed = self._workspace.editor.saved_since(root / name, look.at)
            before = await _old(look, name) if within_caps and not typed else None
            after = before and await asyncio.to_thread(_version, root / name, now.get(name))
            if before is None or after is None:
                missed.append(name)
            elif not before.holds_the_same(after) or before.differs_in_mode(after):
                changed[name] = before, after
                found.stored += len(before.content or b"") + len(after.content or b"")
        gone = look.unlisted.keys() - (await look.lister.examine(look.unlisted)).keys()
        lost = {name: look.files.get(name) or look.unlisted[name] for name in gone | (set(missed) - now.keys())}
        changed |= _renamed(lost, now, changed)
        moved_in = await asyncio.to_thread(_moved_in, look, now, changed, lost)
        for name, sides in changed.items():
            change = await asyncio.to_thread(versions.store, self._blobs, str(root / name), *sides)
            found.changes.append(change.model_copy(update={"moved_in": True}) if name in moved_in else change)
        if labels := [self._workspace.label(root / name) for name in missed if name not in changed]:
            names = ", ".join(labels[:_NAMED]) + (f" and {len(labels) - _NAMED:,} more" if labels[_NAMED:] else "")
            found.uncovered.append(f"{MISSED}{names}.")
        if look.untracked_folders is not None:
            filled = folders_above([*look.files, *look.ignored])
            old = look.untracked_folders | filled
            new = (await _untracked_folders(look) or set()) | folders_above(changed.keys() & now.keys())
            made = sorted(name for name in new - old if look.ignored.isdisjoint(with_folders_above(name)))
            found.folders += [str(root / name) for name in made[:MOST_CHANGES]]
            unseen = [root / name for name in sorted(old - filled - new)]
            found.removed_folders += map(str, (await asyncio.to_thread(missing, unseen))[:MOST_CHANGES])


async def _untracked_folders(look: Look) -> set[str] | None:
    """These only serve to tidy up after a rewind, so a slow repository goes without."""
    with suppress(TimeoutError, NoAnswerError):
        async with asyncio.timeout(SECONDS):
            return await look.lister.untracked_folders(look.ignored)
    return None


async def _old(look: Look, name: str) -> Version | None:
    file = look.files.get(name)
    if file is None:
        return Version()
    if file.indexed is None or file.size > LARGEST_FILE:
        return look.copies.get(name)
    with suppress(NoAnswerError):
        stored = await look.lister.run("cat-file", "blob", file.indexed)
        # The size tells whether git changed the line endings on checkout, or a filter changed more than that.
        for content in (stored, stored.replace(b"\n", b"\r\n")):
            if len(content) == file.size:
                return Version(content, stat.S_IMODE(file.mode))
    return None


def _renamed(
    lost: Mapping[str, File], now: Mapping[str, File], changed: Mapping[str, tuple[Version, Version]]
) -> dict[str, tuple[Version, Version]]:
    """The deletions of files that were not copied beforehand, but are whole under another name."""
    arrived = {(now[name].inode, now[name].size, now[name].modified): name for name in changed.keys() & now.keys()}
    heirs = {name: arrived.get((file.inode, file.size, file.modified)) for name, file in lost.items()}
    return {name: (changed[heir][1], Version()) for name, heir in heirs.items() if heir}


def _moved_in(
    look: Look, now: Mapping[str, File], changed: Mapping[str, tuple[Version, Version]], lost: Mapping[str, File]
) -> Collection[str]:
    """The changed files whose content may have been moved there from a place that cannot be put back."""
    sources = {(file.size, file.modified) for file in (look.files | look.unlisted).values()}
    unexplained = {file.inode for name, file in lost.items() if name not in changed}
    # Where letter case is ignored, a file that was renamed to another case still answers to its old name.
    spellings = {(name.casefold(), now[name].inode) for name in look.files.keys() & now.keys()}

    def is_doubtful(name: str, file: File, old: File | None) -> bool:
        if old and old.inode == file.inode:
            return False
        # A move keeps a file's time, and on POSIX systems sets its ctime.
        aged = file.modified < look.clock and (sys.platform == "win32" or file.modified < file.changed)
        if aged and (file.size, file.modified) not in sources:
            return True
        if old:  # if it has become a hard link, writing the old content back would change the other file too
            return file.inode in unexplained or file.links > 1
        return bool(unexplained) or (name.casefold(), file.inode) in spellings

    filled = (name for name, (_, after) in changed.items() if after.content)
    return {name for name in filled if is_doubtful(name, now[name], look.files.get(name))}


def _copy_unindexed(look: Look) -> None:
    """The most recently changed come first, since they are the ones being worked on."""
    room = MOST_BYTES
    unindexed = [(name, file) for name, file in look.files.items() if file.indexed is None]
    for name, file in sorted(unindexed, key=lambda entry: entry[1].modified, reverse=True)[: 10 * MOST_CHANGES]:
        if file.size <= room and (version := _version(look.lister.root / name, file)):
            look.copies[name] = version
            room -= file.size


def _differing(look: Look, now: Mapping[str, File]) -> list[str]:
    def facts(file: File | None) -> object:
        return file and file.facts

    def was_ignored(name: str) -> bool:
        return name not in look.files and not look.ignored.isdisjoint(with_folders_above(name))

    changed = (name for name in look.files.keys() | now.keys() if facts(look.files.get(name)) != facts(now.get(name)))
    return sorted((name for name in changed if not was_ignored(name)), key=lambda name: (name not in look.files, name))


def _version(path: Path, file: File | None) -> Version | None:
    """None means that it cannot be kept."""
    if file is None:
        return Version()
    with suppress(OSError):
        if stat.S_ISLNK(file.mode):
            return Version(link=os.readlink(path))  # noqa: PTH115, a Path would tidy the target
        if file.size <= LARGEST_FILE:
            return Version(path.read_bytes(), stat.S_IMODE(file.mode))
    return None
