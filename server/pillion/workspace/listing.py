"""What a folder in a git repository holds at one moment, found without reading its files.

Invariant: git is only asked to list names and to print objects. That writes nothing to `.git`, and starts none of the
filters and monitors that a repository can configure.
"""

import asyncio
import os
import re
import stat
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pillion.domain.errors import PillionError
from pillion.workspace.git import Git, in_repository

SECONDS = 3
NOT_IN_GIT = "What commands changed in a folder that is not in a git repository."
_MOST_FOLDERS = 5_000
_INDEXED = re.compile(rb"\d+ ([0-9a-f]+) \d\t([^\0]+)\0[^\0]*?mtime: (\d+):(\d+)[^\0]*?size: (\d+)[^\n]*\n")
_GIT_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}
_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard")


class NoAnswerError(Exception):
    """Git cannot list the folder. The text says what is therefore not covered."""


@dataclass(frozen=True, slots=True)
class File:
    """A file or link as `lstat` shows it. `indexed` is git's object for it, if it is as it was when git made that."""

    size: int
    mode: int
    modified: int
    changed: int
    inode: int
    links: int
    indexed: str | None = None

    @property
    def facts(self) -> tuple[int, ...]:
        """These differ after any change."""
        return self.size, self.mode, self.modified, self.changed, self.inode


@dataclass(frozen=True)
class Lister:
    """Names are relative to `root`, with forward slashes."""

    git: Git
    root: Path

    async def files(self) -> dict[str, File]:
        """Those that git tracks, and the others that it does not ignore."""
        tracked, others = await self.run("ls-files", "-z", "--stage", "--debug"), await self.run(*_UNTRACKED)

        def examine() -> dict[str, File]:
            entries: dict[str, tuple[str, int, int] | None] = dict.fromkeys(_names(others))
            for found in _INDEXED.finditer(tracked):
                entries[os.fsdecode(found[2])] = found[1].decode(), int(found[3]) * 10**9 + int(found[4]), int(found[5])
            return _examined(self.root, entries)

        return await asyncio.to_thread(examine)

    async def examine(self, names: Iterable[str]) -> dict[str, File]:
        return await asyncio.to_thread(_examined, self.root, dict.fromkeys(names))

    async def ignored(self) -> frozenset[str]:
        """Files, and folders that are ignored whole. Git also lists a folder that merely holds nothing else."""
        names = _names(await self.run(*_UNTRACKED, "--ignored", "--directory"))
        return frozenset(names) - folders_above(names)

    async def untracked_folders(self, ignored: frozenset[str]) -> set[str] | None:
        """Empty ones too. None means that there are too many to list."""
        # Only `--killed` lists a folder that has taken the name of a tracked file.
        listed = (await self.run(*_UNTRACKED, "--killed", "--directory")).split(b"\0")
        pending = [os.fsdecode(name[:-1]) for name in listed if name.endswith(b"/")]

        def walk() -> set[str] | None:
            found: set[str] = set()
            while pending and len(found) < _MOST_FOLDERS:
                found.add(name := pending.pop().removeprefix("./"))
                with suppress(OSError), os.scandir(self.root / name) as entries:
                    inner = [each.name for each in entries if each.is_dir(follow_symlinks=False)]
                    pending.extend({f"{name}/{each}" for each in inner if ".git" not in inner} - ignored)
            return None if pending else found

        return await asyncio.to_thread(walk)

    async def run(self, *arguments: str) -> bytes:
        if not in_repository(self.root):
            raise NoAnswerError(NOT_IN_GIT)
        try:
            return await self.git.run(self.root, *arguments, **_GIT_ENVIRONMENT)
        except PillionError as error:
            raise NoAnswerError(NOT_IN_GIT) from error


def folders_above(names: Iterable[str]) -> set[str]:
    return {folder for parent in {name.rpartition("/")[0] for name in names} for folder in with_folders_above(parent)}


def with_folders_above(name: str) -> Iterator[str]:
    while name:
        yield name
        name = name.rpartition("/")[0]


def _names(listing: bytes) -> list[str]:
    return [os.fsdecode(name).removesuffix("/") for name in listing.split(b"\0") if name]


def _examined(root: Path, entries: Mapping[str, tuple[str, int, int] | None]) -> dict[str, File]:
    """`entries` have the index's object, time and size, for the files that it has."""

    @cache
    def behind_link(folder: str) -> bool:
        return bool(folder) and (behind_link(folder.rpartition("/")[0]) or (root / folder).is_symlink())

    files = {}
    deadline = time.monotonic() + SECONDS  # a thread outlives the timeout around it
    for name, indexed in entries.items():
        if time.monotonic() > deadline:
            raise TimeoutError
        with suppress(OSError):
            found = os.lstat(f"{root}/{name}")
            regular = stat.S_ISREG(found.st_mode)
            if (regular or stat.S_ISLNK(found.st_mode)) and not behind_link(name.rpartition("/")[0]):
                clean = indexed and regular and indexed[1:] == (found.st_mtime_ns, found.st_size)
                times, identity = (found.st_mtime_ns, found.st_ctime_ns), (found.st_ino, found.st_nlink)
                files[name] = File(
                    found.st_size, found.st_mode, *times, *identity, indexed[0] if indexed and clean else None
                )
    return files
