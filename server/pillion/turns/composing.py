"""Adds to the user's message what comes from the assistant and the editor: a prefix, variables and the selection."""

import os
import platform
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

from pillion.agent import permissions
from pillion.domain.access.secrets import is_secret
from pillion.domain.errors import PillionError, ToolError
from pillion.domain.items import Attachment
from pillion.domain.settings.root import Settings
from pillion.domain.summary import ThreadSummary
from pillion.domain.text import clip_middle
from pillion.domain.variables import EditorState, filled, used
from pillion.threads.assistants import Assistants
from pillion.turns.mentions import mentions, spelled
from pillion.turns.prompt import Prompt
from pillion.workspace.text import decode
from pillion.workspace.workspace import Workspace, names_of

_LONGEST_VALUE = 200_000
_PLACE = re.compile(r"(?P<path>[^\0]+?)(?P<lines>:\d+(-\d+)?)?")


class Composer:
    def __init__(self, assistants: Assistants, workspace: Workspace, settings: Callable[[], Settings]) -> None:
        self._settings = settings
        self._assistants = assistants
        self._workspace = workspace

    def require_usable(self, thread: ThreadSummary) -> None:
        if thread.binned or self._assistants.of(thread).binned:
            raise PillionError("invalid", "This chat is in the recycle bin; restore it to go on.").coded("chat.binned")

    async def compose(self, thread: ThreadSummary, prompt: Prompt, editor: EditorState) -> Prompt:
        self.require_usable(thread)
        assistant = self._assistants.of(thread)
        prefix = assistant.message_prefix or ""
        wanted = f"{assistant.system_prompt or ''}\n{prefix}"
        file = Path(editor.file) if editor.file else None
        private = file is not None and self._is_private(file)  # merely having it open must not send it anywhere
        content = await self._text_of(file) if file and not private and "filecontent" in wanted.lower() else ""
        values = {
            "selection": "" if private else editor.selection,
            "currentFile": file and self._workspace.label(file),
            "currentFileName": file and file.name,
            "currentDir": file and self._workspace.label(file.parent),
            "language": editor.language,
            "lineNumber": editor.line,
            "fileContent": content,
            "workspace": "workspace" in wanted.lower() and next(iter(self._workspace.roots), None),
            "date": date.today(),
            "os": platform.system(),
        }
        variables = {name: clip_middle(str(values[name] or ""), _LONGEST_VALUE) for name in used(wanted, values)}
        contexts = [each.name for each in mentions(prompt.text, self._workspace) if each.kind == "context"]
        attached = list(prompt.attachments)
        if editor.attach and file and not private and not editor.selection:
            where = f"[The user has this file open, at line {editor.line}]"
            attached.append(Attachment(kind="editor", name=str(values["currentFile"]), text=where))
        if "selection" in contexts or (editor.attach and values["selection"]):
            place = f"{values['currentFile']}:{editor.line}-{editor.end_line or editor.line}" if file else ""
            selection = Attachment(
                kind="selection", name=place, text=str(values["selection"] or "[Nothing is selected]")
            )
            attached += [] if selection in attached else [selection]
        if "problems" in contexts:
            attached.append(Attachment(kind="problems", name="open files", text=await self._problems()))
        prompt = self._with_private_as_mentions(replace(prompt, attachments=tuple(attached)))
        return replace(prompt, prefix=filled(prefix, variables) or None, variables=variables or None)

    def _with_private_as_mentions(self, prompt: Prompt) -> Prompt:
        """Text from a secret or denied file is not attached. A mention takes its place, and that asks or is denied."""
        text, kept = prompt.text, []
        for each in prompt.attachments:
            if each.kind == "file" and is_secret(Path(each.name)):
                advice = "To send it all the same, mention it with @ and its path, which asks first."
                raise PillionError(
                    "invalid", f"{each.name} may hold secrets, so it cannot be attached. {advice}"
                ).coded("attachment.secret", name=each.name)
            place = _PLACE.fullmatch(each.name) if each.kind == "selection" else None
            if place and self._is_private(Path(*self._workspace.roots[:1], place["path"])):
                text += f" {spelled(place['path'])}{place['lines'] or ''}"
            else:
                kept.append(each)
        return replace(prompt, text=text, attachments=tuple(kept))

    def _is_private(self, file: Path) -> bool:
        with suppress(PillionError):  # with a broken config, nothing is known to be allowed
            hidden = permissions.hidden(self._settings().permissions.deny)
            return (
                is_secret(file)
                or is_secret(Path(os.path.realpath(file)))
                or hidden(names_of(file, self._workspace.roots))
            )
        return True

    async def _problems(self) -> str:
        editor, lines = self._workspace.editor, []
        for path in editor.open_paths():
            found = () if self._is_private(path) else await editor.diagnostics(path, wait=False) or ()
            lines += [f"{self._workspace.label(path)}:{each.line}: {each.severity}: {each.message}" for each in found]
        return clip_middle("\n".join(lines), _LONGEST_VALUE) or "[The editor reports none]"

    async def _text_of(self, file: Path) -> str:
        with suppress(ToolError):
            path = self._workspace.access(str(file), write=False).path
            stored = decode((await self._workspace.read(path)).content or b"")
            return "" if stored.binary or self._is_private(path) else stored.text
        return ""
