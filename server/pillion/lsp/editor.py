"""The Editor of an LSP client."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from pillion.domain.interfaces.editor import Ability, Buffer, Diagnostic, Location, Lookup
from pillion.lsp.documents import Document, chat_of, file_of
from pillion.lsp.peer import ANSWER_SECONDS, Peer
from pillion.protocol import editor as protocol
from pillion.protocol.method import Request
from pillion.workspace.diff import LineMatcher
from pillion.workspace.text import ending, split_lines

_DIAGNOSTICS_SECONDS = 5
_CHANGE_SECONDS = 2
_REQUESTS: dict[Ability, Request[Any, Any]] = {
    "save": protocol.SAVE,
    "diagnostics": protocol.DIAGNOSTICS,
    "definitions": protocol.DEFINITIONS,
    "references": protocol.REFERENCES,
}


class LspEditor:
    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._server = peer.server

    def can(self, ability: Ability) -> bool:
        if ability == "edit":
            return self._peer.declares("workspace.apply_edit")
        return self._peer.answers(_REQUESTS[ability])

    def open_paths(self) -> Sequence[Path]:
        return list(dict.fromkeys(document.file for document in self.documents() if not chat_of(document.file)))

    def buffer(self, path: Path) -> Buffer | None:
        document = self.document(path)
        return document.buffer if document else None

    async def look_at(self, path: Path, stored: bytes | None) -> None:
        """The client reports every change unasked."""

    def saved_since(self, path: Path, moment: float) -> bool:
        document = self.document(path)
        return bool(document and document.saved_at and document.saved_at >= moment)

    async def edit(self, path: Path, buffer: Buffer, text: str) -> bool:
        document = self.document(path)
        if document is None or document.buffer.version != buffer.version:
            return False
        params = types.ApplyWorkspaceEditParams(self.change(document, self._edits(buffer.text, text)), label="Pillion")
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                answer = await self._peer.send(types.WORKSPACE_APPLY_EDIT, params)
        except JsonRpcException:
            return False
        except TimeoutError:
            return True  # it may yet be applied
        if not (answer and answer.applied):
            return False
        with suppress(TimeoutError):  # some editors report a change a moment after they answer
            async with asyncio.timeout(_CHANGE_SECONDS):
                while document.version == buffer.version and document.source != text:
                    document.changed.clear()
                    await document.changed.wait()
        if document.buffer.outdated:  # the edit led back to the text last saved, but the editor will not reload it
            document.mark_unsaved()
        return True

    async def save(self, path: Path) -> bool:
        if (document := self.document(path)) is None:
            return False
        answer = await self._peer.ask(
            protocol.SAVE, protocol.SaveParams(uri=document.uri, version=document.buffer.version)
        )
        return bool(answer and answer.saved)

    async def diagnostics(self, path: Path, *, wait: bool) -> Sequence[Diagnostic] | None:
        params = protocol.DiagnosticsParams(uri=self.uri(path), wait=wait)
        if (answer := await self._peer.ask(protocol.DIAGNOSTICS, params, _DIAGNOSTICS_SECONDS)) is None:
            return None
        return [
            Diagnostic(each.line + 1, each.severity, f"{each.message} ({each.source})" if each.source else each.message)
            for each in answer.diagnostics
        ]

    async def find(self, lookup: Lookup, path: Path, line: int, prefix: str) -> Sequence[Location] | None:
        position = protocol.DocumentPosition(line=line - 1, character=self._peer.units(prefix))
        answer = await self._peer.ask(_REQUESTS[lookup], protocol.SymbolParams(uri=self.uri(path), position=position))
        if answer is None:
            return None
        return [Location(file, each.line + 1) for each in answer.locations if (file := file_of(each.uri))]

    def change(self, document: Document, edits: list[types.TextEdit]) -> types.WorkspaceEdit:
        """Versioned wherever the client can take that, which one that takes operations on files can."""
        forms = ("document_changes", "resource_operations")
        if not any(self._peer.declares(f"workspace.workspace_edit.{form}") for form in forms):
            return types.WorkspaceEdit(changes={document.uri: edits})
        target = types.OptionalVersionedTextDocumentIdentifier(uri=document.uri, version=document.version or 0)
        return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(text_document=target, edits=edits)])

    def _edits(self, before: str, after: str) -> list[types.TextEdit]:
        """Only the lines that differ, so that cursors, folds and marks elsewhere stay put."""
        old, new = split_lines(before), split_lines(after)

        def start_of(line: int) -> types.Position:
            if old and line == len(old) and not ending(old[-1]):
                return types.Position(line - 1, self._peer.units(old[-1]))
            return types.Position(line, 0)

        return [
            types.TextEdit(types.Range(start_of(i1), start_of(i2)), "".join(new[j1:j2]))
            for tag, i1, i2, j1, j2 in LineMatcher(old, new).get_opcodes()
            if tag != "equal"
        ]

    def documents(self) -> list[Document]:
        return [each for each in self._server.workspace.text_documents.values() if isinstance(each, Document)]

    def document(self, path: Path) -> Document | None:
        """A file can be open twice, through a link. The copy with typing in it counts."""
        copies = [document for document in self.documents() if document.file == path]
        return max(copies, key=lambda document: document.buffer.edited, default=None)

    def uri(self, path: Path) -> str:
        """As the editor spells it: its folder may be a link."""
        if document := self.document(path):
            return document.uri
        workspace = self._server.workspace
        for uri in [folder.uri for folder in workspace.folders.values()] or [workspace.root_uri or ""]:
            if (root := file_of(uri)) and path.is_relative_to(root):
                return str(uri).rstrip("/") + path.as_uri().removeprefix(root.as_uri().rstrip("/"))
        return path.as_uri()
