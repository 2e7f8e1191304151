"""The editor's open documents. This is imported before `initialize` is answered, so it imports nothing heavy."""

import asyncio
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec, TextDocument

from pillion.domain.interfaces.editor import Buffer
from pillion.workspace.text import altered_on_loading, bare, decode, line_offset, split_lines

CHATS = Path(".pillion/chats")


class Splice(NamedTuple):
    """From `line` on, the lines `before` became the lines `after`. They have no endings, and some may be unchanged."""

    line: int
    before: list[str]
    after: list[str]


class Document(TextDocument):
    """Also tells typing from a file that changed under its buffer, which LSP does not report."""

    def __init__(self, item: types.TextDocumentItem, file: Path, codec: PositionCodec) -> None:
        super().__init__(item.uri, item.text, item.version, item.language_id, position_codec=codec)
        self.file = file
        self.opened_as = Path(to_fs_path(item.uri) or file)  # `file` has its links resolved
        self._lines: list[str] | None = None
        self.anchor = 0, 0  # a line just above the latest change, and its offset
        self._splices: list[Splice] = []
        self.changed = asyncio.Event()
        self.saved_at: float | None = None
        self._saved: str | None = None
        self._saved_stamp: tuple[int, int, int] | None = None
        if not self._opened_with_typing():
            self.mark_saved()

    @property
    def lines(self) -> list[str]:
        if self._lines is None:
            self._lines = split_lines(self.source)
        return self._lines

    @property
    def buffer(self) -> Buffer:
        edited = self.source != self._saved
        return Buffer(self.source, self.version or 0, edited, not edited and self._stamp() != self._saved_stamp)

    def mark_saved(self) -> None:
        self._saved, self._saved_stamp = self.source, self._stamp()

    def mark_unsaved(self) -> None:
        self._saved = None

    def apply_change(self, change: types.TextDocumentContentChangeEvent) -> None:
        """Only the lines around the change are split anew. One more on each side counts, as a CR may meet an LF."""
        text, lines = self.source, self.lines
        if isinstance(change, types.TextDocumentContentChangePartial):
            span = sorted((change.range.start, change.range.end))
            first, last = max(min(span[0].line, len(lines)) - 1, 0), span[1].line + 2
            old, base = lines[first:last], line_offset(lines, first, self.anchor)
            self.anchor = first, base
            start, end = (base + self._offset(old, types.Position(at.line - first, at.character)) for at in span)
            self._source = text[:start] + change.text + text[end:]
            new = split_lines(text[base:start] + change.text + text[end : base + sum(map(len, old))])
        else:
            first, old, new, self._source = 0, lines, split_lines(change.text), change.text
            self.anchor = 0, 0
        self._lines = [*lines[:first], *new, *lines[first + len(old) :]]
        self._splices.append(Splice(first, [*map(bare, old)], [*map(bare, new)]))
        self.changed.set()

    def take_splices(self) -> list[Splice]:
        """The changes since the last call."""
        taken, self._splices = self._splices, []
        return taken

    def offset_of(self, position: types.Position) -> int:
        return self._offset(self.lines, position)

    def column_of(self, position: types.Position) -> int:
        """In characters, whatever the client counts in."""
        return self._offset(self.lines[position.line : position.line + 1], types.Position(0, position.character))

    def notice_reload(self) -> None:
        if (stamp := self._stamp()) is None or stamp == self._saved_stamp or stamp[0] > 4 * len(self.source) + 4:
            return
        try:
            stored = decode(self.file.read_bytes())
        except OSError:
            return
        if [*map(bare, split_lines(stored.text))] == [*map(bare, self.lines)] or (
            stored.legacy and _ascii_of(stored.text).split() == _ascii_of(self.source).split()
        ):
            self.mark_saved()

    def _opened_with_typing(self) -> bool:
        """An editor keeps unsaved text through its own restart and through the server's."""
        try:
            stored = decode(self.file.read_bytes() if self.file.is_file() else b"")
        except OSError:
            return False
        return not altered_on_loading(stored, self.source.removeprefix("\ufeff"))

    def _offset(self, lines: list[str], position: types.Position) -> int:
        """pygls misplaces a position that lies past the end of its line or of the text."""
        offset, units = sum(map(len, lines[: position.line])), 0
        line = bare(lines[position.line]) if position.line < len(lines) else ""
        if line.isascii():
            return offset + min(position.character, len(line))
        for character in line:
            if units >= position.character:
                break
            offset, units = offset + 1, units + self.position_codec.client_num_units(character)
        return offset

    def _stamp(self) -> tuple[int, int, int] | None:
        try:
            status = self.file.stat()
        except OSError:
            return None
        return status.st_size, status.st_mtime_ns, status.st_ino


def _ascii_of(text: str) -> bytes:
    return text.encode("ascii", "ignore")


def file_of(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(os.path.realpath(path)) if path else None


def chat_of(path: Path) -> str | None:
    """The thread that this file is a chat buffer of."""
    return path.stem if path.suffix == ".md" and path.parent.parts[-2:] == CHATS.parts else None


def document_at(server: LanguageServer, uri: str) -> Document | None:
    found = server.workspace.text_documents.get(unquote(uri))
    return found if isinstance(found, Document) else None


def install(server: LanguageServer, on_change: Callable[[Path], None]) -> None:
    """`on_change` hears of every document that is opened, changed or closed."""

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        if file := file_of(item.uri):
            server.workspace.text_documents[unquote(item.uri)] = Document(item, file, server.workspace.position_codec)
            on_change(file)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        if found := document_at(server, params.text_document.uri):
            found.notice_reload()
            on_change(found.file)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        if found := document_at(server, params.text_document.uri):
            found.mark_saved()
            found.saved_at = time.monotonic()

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        if file := file_of(params.text_document.uri):
            on_change(file)
