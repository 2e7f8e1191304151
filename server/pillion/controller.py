"""The chat controller: what a front talks to, and what a feature registers with."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from pillion.backends.acp.backend import AcpBackend
from pillion.backends.assembly import Assembler
from pillion.backends.dispatch import Dispatcher
from pillion.backends.loop import LoopBackend
from pillion.backends.work_areas import WorkAreas
from pillion.background import Background
from pillion.domain.errors import PillionError
from pillion.domain.events import ThreadUpdated
from pillion.domain.interfaces.editor import Editor
from pillion.domain.interfaces.listener import Listener, Topic
from pillion.domain.items import BUILT_IN, NoticeItem
from pillion.domain.permissions import Mode
from pillion.domain.settings.mcp import McpServer
from pillion.domain.thread import Thread
from pillion.domain.variables import EditorState
from pillion.portable.files import remove_abandoned_drafts
from pillion.services import Services
from pillion.threads.agent_tree import AgentTree
from pillion.threads.branches import Branches
from pillion.threads.service import Threads
from pillion.threads.titles import Titles
from pillion.threads.trash import Trash
from pillion.tools.web import web_tools
from pillion.turns.approvals import Approvals
from pillion.turns.composing import Composer
from pillion.turns.expanding import Expander
from pillion.turns.prompt import Prompt
from pillion.turns.registry import Registry
from pillion.turns.running import RunningTurn
from pillion.turns.service import Turns
from pillion.turns.slash.chats import ChatCommands
from pillion.turns.slash.models import ModelCommands
from pillion.turns.slash.runner import SlashCommands
from pillion.turns.slash_command import CommandResult
from pillion.turns.suggestions import Suggester
from pillion.turns.warnings import Warnings
from pillion.turns.watcher import watch
from pillion.workspace.finder import Finder
from pillion.workspace.search import Searcher
from pillion.workspace.search_paths import SearchPaths
from pillion.workspace.workspace import Workspace


class Chat:
    """The chats of one front, in one workspace. It closes with `app`, if not before.

    `editor_servers` are MCP servers that the editor brings. With `wait_for_children`, a turn waits for its sub-agents:
    the terminal, ACP and schedules need that, because there nothing outlasts a turn.
    """

    def __init__(
        self,
        app: Services,
        roots: Callable[[], Sequence[Path]],
        editor: Editor,
        listener: Listener,
        *,
        titles: bool = True,
        wait_for_children: bool = False,
        editor_servers: Sequence[McpServer] = (),
    ) -> None:
        self.app = app
        self.listener = listener
        self.wait_for_children = wait_for_children
        self.editor_servers = editor_servers
        self._home = Path.home()
        self.instances: dict[object, Any] = {}
        self.registry = Registry()
        self.warnings = Warnings()
        self.background = Background()
        self.workspace = workspace = Workspace(roots, editor, app.folders.private, (), app.folders.draft_notes)
        self.finder = Finder(workspace, Searcher(app.processes, app.environ))
        self.threads = threads = Threads(
            app.store, lambda: next(map(str, workspace.roots), None), listener, app.redactor
        )
        self.agent_tree = AgentTree(threads)
        self.branches = Branches(threads)
        self.trash = Trash(threads, self.agent_tree, app.assistants, app.history, app.index, app.shredder, self.stop)
        self.turns = Turns(threads, app.background)
        self.approvals = Approvals(threads, self.turns, app.config, self.agent_tree)
        self.composer = Composer(app.assistants, workspace, app.config.read)
        self.suggester = Suggester(self.registry, self.finder)
        self.slash = SlashCommands(self.registry)
        self.work_areas = WorkAreas(workspace, self.agent_tree, app.blobs, app.sandbox, app.processes, app.environ)
        self.backends = self._backends()

        self.turns.on_end.append(app.reporter.after_turn)
        if titles:
            self.turns.on_end.append(Titles(app.config.read, app.registry, app.ledger, app.background).after_turn)
        self.registry.add_commands(
            *self.slash.commands(),
            *ChatCommands(threads, app.assistants, app.history, self.branches).commands(),
            *ModelCommands(threads, app.assistants, app.config, app.registry, app.ledger).commands(),
        )
        for feature in app.features:
            if hasattr(feature, "register"):
                feature.register(self)
        self._follow_other_windows()
        self.background.start(asyncio.to_thread(remove_abandoned_drafts, app.folders.draft_notes), finish_at_exit=True)
        app.closing.push_async_callback(self.aclose)

    def search_paths(self, workspace: Workspace | None = None) -> SearchPaths:
        """Where instructions, skills, hooks and the like are looked for: in this workspace, or in a worktree."""
        config = self.app.config
        return SearchPaths(
            workspace or self.workspace, self._home, config.path.parent, lambda: config.read().plugins.disabled
        )

    async def send(
        self,
        thread_id: str,
        prompt: Prompt,
        *,
        model: str | None = None,
        mode: Mode | None = None,
        editor: EditorState | None = None,
        replaces: str | None = None,
        allow: Sequence[str] = (),
    ) -> str:
        """Start a turn, and return its id.

        With `replaces`, the message is an edit of that turn's message. It starts a branch beside that turn, and keeps
        what was attached. `allow` are permission rules for this turn alone.
        """

        async def answer(turn: RunningTurn) -> None:
            turn.grant(allow)
            await self.backends.answer(turn)

        thread = self.threads.open(thread_id).thread
        if replaces and (original := Prompt.of(thread.turn(replaces))):
            prompt = replace(
                prompt, images=prompt.images or original.images, attachments=prompt.attachments or original.attachments
            )
        prompt.check()
        if name := self.slash.named(prompt.text):
            return await (
                self.compact(thread_id, model=model) if name == "compact" else self._as_turn(name, thread, prompt.text)
            )
        prompt = await self.composer.compose(thread.info, prompt, editor or EditorState())
        return await self.turns.start(thread_id, prompt, answer, model=model, mode=mode, beside=replaces)

    async def steer(self, thread_id: str, prompt: Prompt, *, editor: EditorState | None = None) -> None:
        """Add a message to the running turn. It carries all that one which starts a turn does."""
        prompt.check()
        if name := self.slash.named(prompt.text):
            raise PillionError("busy", f"/{name} cannot join a turn; wait for it or stop it first.").coded("chat.busy")
        thread = self.threads.open(thread_id).thread
        await self.turns.steer(thread_id, await self.composer.compose(thread.info, prompt, editor or EditorState()))

    async def command(self, thread_id: str | None, text: str, assistant_id: str | None = None) -> CommandResult | None:
        """Run a built-in slash command without leaving a turn, also while one runs. Other text gives None."""
        if (name := self.slash.named(text)) is None or name == "compact":
            return None
        thread = self.threads.open(thread_id).thread if thread_id else Thread.empty("")
        if not thread_id:
            thread.apply(ThreadUpdated(assistant_id=assistant_id))
        return await self.slash.run(name, thread, text)

    async def regenerate(
        self, thread_id: str, turn_id: str | None = None, *, model: str | None = None, mode: Mode | None = None
    ) -> str:
        """Answer a turn's messages again, on a branch beside it. The default is the latest turn."""
        thread = self.threads.open(thread_id).thread
        self.composer.require_usable(thread.info)
        turn = thread.turn(turn_id or thread.head or "")
        if (prompt := Prompt.of(turn)) is None:
            raise PillionError("invalid", "That turn has no message to answer again.").coded("turn.noMessage")
        return await self.turns.start(thread_id, prompt, self.backends.answer, model=model, mode=mode, beside=turn.id)

    async def compact(self, thread_id: str, *, model: str | None = None) -> str:
        """Start a turn that only summarises the history."""
        self.composer.require_usable(self.threads.open(thread_id).thread.info)
        return await self.turns.start(thread_id, None, self.backends.compact, model=model, mode=None)

    async def stop(self, thread_id: str) -> None:
        """End a thread's turn, and whatever else it has running, such as a dev server."""
        await self.turns.interrupt(thread_id)
        await self.backends.release(thread_id)

    async def aclose(self) -> None:
        async with AsyncExitStack() as closing:  # which goes on after a failure, from the last to the first
            for close in (self.finder.aclose, *self.registry.closers, self.backends.aclose, self.background.aclose):
                closing.push_async_callback(close)
            await self.turns.aclose()

    async def _as_turn(self, name: str, thread: Thread, text: str) -> str:
        async with self.threads.claimed(thread.id):
            pass  # a command must not act, and then be refused
        outcome = self.slash.work(name, thread, text) or await self.slash.run(name, thread, text)

        async def report(turn: RunningTurn) -> None:
            result = outcome if isinstance(outcome, CommandResult) else await outcome(turn)
            words = result.text or f"Go on in the chat {result.opens}."
            turn.add(
                NoticeItem(
                    **turn.place(), status="completed", text=words, command=name, opens=result.opens, parts=result.parts
                )
            )

        return await self.turns.start(thread.id, Prompt(text, source=BUILT_IN), report, model=None, mode=None)

    def _backends(self) -> Dispatcher:
        app, registry, settings = self.app, self.registry, self.app.config.read
        expander = Expander(settings, registry, app.git)
        assembler = Assembler(settings, app.assistants, self.agent_tree, self.work_areas, app.ledger, expander)
        registry.contributors.append(web_tools(settings, app.http_options, app.environ))
        return Dispatcher(
            settings,
            app.registry,
            app.assistants,
            self.work_areas,
            loop=LoopBackend(settings, app.registry, assembler, registry, app.blobs),
            acp=AcpBackend(settings, app.registry, assembler, registry, app.processes, app.environ, app.blobs),
        )

    def _follow_other_windows(self) -> None:
        app = self.app
        files: dict[Topic, Path] = {"config": app.config.path, "assistants": app.state.path, "threads": app.store.marks}
        self.background.keep_running(lambda: watch(self.threads, self.turns, files, self.listener))
        if not self.wait_for_children:
            app.history.on_change = lambda: self.listener.changed("threads")
