"""The user's files as they see them: an open document's buffer, otherwise the disk.

Invariant: `replace` changes a file only if it still holds what was read, and never saves or drops the user's typing.
"""

import asyncio
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pillion.domain.access.secrets import CONTROL_NAMES, is_control, is_secret
from pillion.domain.errors import ToolError
from pillion.domain.interfaces.editor import Buffer, Editor
from pillion.domain.permissions import FileAccess
from pillion.domain.text import well_formed
from pillion.portable.paths import plain_windows_path
from pillion.sandbox.certificates import is_certificate
from pillion.workspace import disk
from pillion.workspace.text import altered_on_loading, decode, with_lf

_BOM = "\ufeff"


@dataclass(frozen=True)
class Snapshot:
    """A file as the user sees it. `content` is None where there is no file.

    The content comes from `buffer` if there is one, and may then be `unsaved`. Just after an edit, `saved` is what the
    editor wrote to the disk in its place, as it does if it formats on saving.
    """

    path: Path
    content: bytes | None
    mode: int | None = None
    buffer: Buffer | None = None
    unsaved: bool = False
    saved: bytes | None = None


class Workspace:
    def __init__(
        self,
        roots: Callable[[], Sequence[Path]],
        editor: Editor,
        private: Sequence[Path],
        origins: Sequence[Path] = (),
        draft_notes: Path | None = None,
    ) -> None:
        """`origins` are the folders that this one is a worktree of. What is hidden there stays hidden."""
        self.origins = origins
        self.draft_notes = draft_notes
        self.editor = editor
        self.private = [_resolved(folder) for folder in private]
        self._roots = roots
        self._writing = asyncio.Lock()

    @property
    def roots(self) -> list[Path]:
        return [_resolved(root) for root in self._roots()]

    @property
    def skill_folders(self) -> list[Path]:
        """The folders of the user's skills and plugins, which tools and commands may read like the workspace."""
        own = (folder / name for folder in self.private for name in ("skills", "plugins"))
        shared = (Path.home() / name / "skills" for name in (".agents", ".claude"))
        return [_resolved(folder) for folder in (*own, *shared) if folder.is_dir()]

    def spelled(self, path: str) -> Path:
        """An absolute path with its links left in. A relative one starts at the first folder."""
        if not path or "\0" in path:
            raise ToolError("A path must not be empty or hold a NUL character.")
        if sys.platform == "win32":
            try:
                path = plain_windows_path(path)
            except ValueError as error:
                raise ToolError(f"{path} cannot be used: {error}.") from None
        given = Path(os.path.expanduser(path) if path == "~" or path.startswith("~/") else path)  # noqa: PTH111
        if given.is_absolute():
            return given
        if not (roots := self.roots):
            raise ToolError("No folder is open, so the path must be absolute.")
        return roots[0] / given

    def access(self, path: str, *, write: bool) -> FileAccess:
        spelled = self.spelled(path)
        real, link = _resolved(spelled), Path(os.path.normpath(spelled))
        roots = self.roots
        names = dict.fromkeys([*names_of(real, roots), *names_of(link, roots), *names_of(real, self.origins)])
        return FileAccess(real, tuple(names), write, self._concern(real, link, roots, write))

    def label(self, path: Path) -> str:
        """The shortest name that leads back to the file."""
        roots = self.roots
        inside = roots and path.is_relative_to(roots[0])
        return well_formed((path.relative_to(roots[0]) if inside else path).as_posix())

    async def read(self, path: Path) -> Snapshot:
        """`path` has its links resolved. Raises ToolError for a folder, a special file or a very large one."""
        if _resolved(path) != path:
            raise ToolError(f"{path} now leads elsewhere, through a link, so it was left alone.").coded(
                "disk.link", path=path
            )
        content, mode = await asyncio.to_thread(disk.read, path) or (None, None)
        for root in self.roots if content is None else ():
            if path.is_relative_to(root) and not root.is_dir():
                raise ToolError(
                    f"The folder {root} was moved or deleted. It must be opened again where it is now."
                ).coded("disk.folderGone", folder=root)
        return await self.with_buffer(path, content, mode)

    async def with_buffer(self, path: Path, content: bytes | None, mode: int | None = None) -> Snapshot:
        """The file as the user sees it, where the disk holds `content`."""
        await self.editor.look_at(path, content)
        buffer = self.editor.buffer(path)
        if buffer is None:
            return Snapshot(path, content, mode)
        stored, shown = decode(content or b""), well_formed(buffer.text).removeprefix(_BOM)
        if content is not None and shown == stored.text and not stored.legacy:
            return Snapshot(path, content, mode, buffer)
        if buffer.outdated or (not buffer.edited and altered_on_loading(stored, shown)):
            return Snapshot(path, content, mode)
        return Snapshot(path, shown.encode() if stored.legacy else stored.encode(shown), mode, buffer, unsaved=True)

    async def replace(
        self, seen: Snapshot, content: bytes | None, *, mode: int | None = None, exact: bool = False
    ) -> Snapshot:
        """Write, or with None delete, and return what is there afterwards. This keeps no copy: use a Safekeeper.

        `mode` is for a file that is created. With `exact`, what the editor changes on saving is taken back. Raises
        ToolError if nothing was changed: FileChangedError where the file no longer holds `seen.content`.
        """
        async with self._writing:
            now, saved = await self.read(seen.path), None
            if now.content != seen.content:
                raise disk.FileChangedError(seen.path)
            self.require_no_typing_lost(now, content)
            if not (now.buffer and content is not None and self._fits_buffer(now, content)):
                await asyncio.to_thread(disk.replace, now.path, now.content, content, mode, self.draft_notes)
            elif await self._edit_buffer(now, now.buffer, decode(content).text):
                stored, _ = await asyncio.to_thread(disk.read, now.path) or (None, None)
                saved = None if stored == content else stored
            if exact and saved is not None:
                await asyncio.to_thread(disk.replace, now.path, saved, content, mode, self.draft_notes)
                saved = None
            return replace(await self.read(now.path), saved=saved)

    def require_no_typing_lost(self, now: Snapshot, content: bytes | None) -> None:
        """A file with unsaved typing can be changed only through its buffer."""
        if now.unsaved and (content is None or not self._fits_buffer(now, content)):
            raise ToolError(f"{now.path} has unsaved changes in the editor; the user must save it first.").coded(
                "disk.unsaved", path=now.path
            )

    async def unsaved(self) -> list[Path]:
        """The open documents that a command would see an older version of."""
        found = []
        for path in self.editor.open_paths():
            with suppress(ToolError):
                if (await self.read(path)).unsaved:
                    found.append(path)
        return found

    def _fits_buffer(self, now: Snapshot, content: bytes) -> bool:
        old, new = decode(now.content or b""), decode(content)
        return self.editor.can("edit") and (old.codec, old.mark) == (new.codec, new.mark)

    async def _edit_buffer(self, now: Snapshot, buffer: Buffer, text: str) -> bool:
        """Returns whether the document was saved, which it is only if it held no unsaved typing."""
        disk.require_writable(now.path)
        if buffer.text.startswith(_BOM):
            text = _BOM + text
        if not await self.editor.edit(now.path, buffer, text):
            raise ToolError(
                f"The editor refused the edit, as it does if the user is typing. Read {now.path} again."
            ).coded("disk.editRefused", path=now.path)
        edited = self.editor.buffer(now.path)
        as_given = edited is not None and with_lf(edited.text) == with_lf(text)
        return not now.unsaved and as_given and await self.editor.save(now.path)

    def _concern(self, real: Path, link: Path, roots: Sequence[Path], write: bool) -> str | None:
        is_private, is_inside = (
            any(is_within(real, each) for each in self.private),
            any(map(real.is_relative_to, roots)),
        )
        of_skill = (is_private or not is_inside) and not write and any(map(real.is_relative_to, self.skill_folders))
        if is_private and not of_skill:
            return "This is in one of Pillion's own folders."
        if (is_secret(real) or is_secret(link)) and (write or is_secret(real.parent) or not is_certificate(real)):
            return "This may hold secrets."
        if not (is_inside or of_skill):
            return "This is outside the workspace." if real == link else f"This leads outside the workspace, to {real}."
        if write and _controls(real, link, roots):
            return "This file controls Pillion, the editor or version control."
        return None


def names_of(path: Path, roots: Sequence[Path]) -> list[str]:
    """What permission rules are matched against: the path from each folder that holds it, then the whole path."""
    return [*(path.relative_to(root).as_posix() for root in roots if path.is_relative_to(root)), path.as_posix()]


def is_within(path: Path, folder: Path) -> bool:
    """Blind to case, since macOS resolves a path without correcting it."""
    return [part.casefold() for part in path.parts[: len(folder.parts)]] == [part.casefold() for part in folder.parts]


def _controls(real: Path, link: Path, roots: Sequence[Path]) -> bool:
    for root in roots:
        if any(is_control(each.relative_to(root)) for each in (real, link) if each.is_relative_to(root)):
            return True
        if any(is_within(real, _resolved(root / name)) for name in CONTROL_NAMES):
            return True
    return False


def _resolved(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop of links
