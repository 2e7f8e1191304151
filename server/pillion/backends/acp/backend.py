"""The backend for turns that another vendor's agent runs.

The agent's session goes on only while it knows the chat as the log has it. After an edit, a rewind or another model's
turn, the agent gets a new session, and the chat so far as text.
"""

import asyncio
import base64
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pillion.agent import context
from pillion.backends.acp.host import Host
from pillion.backends.acp.presets import launch_of
from pillion.backends.assembly import Assembler, Assembly
from pillion.domain.agents import FROM_AGENT, Remote
from pillion.domain.errors import PillionError, sentence
from pillion.domain.events import ThreadUpdated, now
from pillion.domain.interfaces.blobs import Blobs
from pillion.domain.interfaces.processes import Processes
from pillion.domain.interfaces.providers import ModelInfo
from pillion.domain.interfaces.tools import ToolResult
from pillion.domain.items import BUILT_IN, ToolItem, UserItem
from pillion.domain.record import JsonObject
from pillion.domain.settings.mcp import McpServerSettings
from pillion.domain.settings.root import Settings
from pillion.domain.text import clip_middle
from pillion.domain.variables import filled
from pillion.providers.registry import ModelRegistry
from pillion.turns.registry import Registry
from pillion.turns.running import RunningTurn
from pillion.workspace.tracking import Look, Tracker

if TYPE_CHECKING:
    from pillion.backends.acp.connection import AgentConnection
    from pillion.mcp.serving import ToolServer

_LONGEST_RECAP = 200_000
_MOST_KEPT = 4
_CAUTION = "{} runs this chat. Pillion's sandbox and rules do not cover what it does by itself, only what it asks for."


@dataclass
class _Running:
    connection: "AgentConnection"
    host: Host
    tools: "ToolServer | None" = None


@dataclass(frozen=True)
class _Agent:
    info: ModelInfo


@dataclass
class AcpBackend:
    settings: Callable[[], Settings]
    models: ModelRegistry
    assembler: Assembler
    registry: Registry
    processes: Processes
    environ: Mapping[str, str]
    blobs: Blobs
    _running: dict[str, _Running] = field(default_factory=dict)
    caution = "This starts another vendor's agent, which Pillion's sandbox does not cover."

    async def answer(self, turn: RunningTurn, model: str) -> None:
        agent, budget = _Agent(await self.models.describe(model)), self.assembler.budget(turn)
        parts = await self.assembler.assemble(turn, agent, budget, self.registry.shared_contributors)
        async with self.assembler.answering(turn, parts):
            await self._converse(turn, parts)

    async def compact(self, turn: RunningTurn, model: str) -> None:
        name = (await self.models.describe(model)).name
        raise PillionError("invalid", f"{name} keeps its own history, and shortens it itself.").coded(
            "external.ownHistory", name=name
        )

    async def release(self, thread_id: str) -> None:
        if running := self._running.pop(thread_id, None):
            await running.connection.aclose()
            if running.tools:
                await running.tools.aclose()

    async def aclose(self) -> None:
        await asyncio.gather(*map(self.release, list(self._running)))

    async def _converse(self, turn: RunningTurn, parts: Assembly) -> None:
        thread, workspace, model = turn.log.thread, parts.area.workspace, parts.context.model.info.ref
        if not workspace.roots:
            raise PillionError("invalid", "Another vendor's agent needs a folder to work in; open one.").coded(
                "external.noFolder"
            )
        host = Host(turn, parts.pipeline, workspace, parts.area.toolbox.seen(thread.id))
        connection, recap = await self._session(turn, parts, host)
        tracker = Tracker(workspace, self.blobs, self.processes, self.environ)
        sent: set[str] = set()
        async with AsyncExitStack() as ending:
            ending.push_async_callback(_note_changes, turn, tracker, await tracker.before())
            while not sent or turn.steered():
                parts.budget.check()
                await turn.take_in()
                remote = Remote(model=model, session_id=connection.session_id or "", turn_id=turn.state.id)
                turn.log.append(ThreadUpdated(remote=remote))
                blocks, recap = self._blocks(turn, connection, recap, sent), ""
                parts.budget.spend(model, await connection.prompt(host, model, blocks))
                for observer in () if turn.steered() else parts.contribution.observers:
                    await observer.before_stop()

    async def _session(self, turn: RunningTurn, parts: Assembly, host: Host) -> tuple["AgentConnection", str]:
        """The agent's connection for this thread and, if its session is new, what it must be told first."""
        thread, info, folder = turn.log.thread, parts.context.model.info, parts.area.workspace.roots[0]
        launch, earlier, recap = launch_of(info.id, self.settings().agents), _continued(turn, info.ref), ""
        if not (thread.remote and thread.remote.model == info.ref):
            turn.warn(sentence("agent.external", _CAUTION.format(info.name), name=info.name))
        known = self._running.get(thread.id)
        if (
            known
            and known.connection.alive
            and known.connection.launch == launch
            and earlier
            and known.connection.session_id == earlier
        ):
            running, known.host = known, host
        else:
            idle = [
                key
                for key, each in self._running.items()
                if not each.connection.client.attending and each.host.turn.state.end
            ]
            for thread_id in [thread.id, *idle[:-_MOST_KEPT]]:
                await self.release(thread_id)
            await asyncio.to_thread(import_module, "pillion.backends.acp.connection")
            from pillion.backends.acp.connection import AgentConnection

            connection = await AgentConnection.start(
                info.name or info.id, launch, folder, self.processes, self.environ, lambda: self.settings().agents
            )
            self._running[thread.id] = running = _Running(connection, host)
            await connection.greet()
            servers: dict[str, McpServerSettings] = {}
            for source in self.registry.agent_servers:
                servers |= await source(parts.context)
            if tools := await _offer_tools(running, parts):
                servers["pillion"] = tools.settings
            if not await connection.open(turn, folder, servers, earlier):
                recap = _recap(
                    turn, filled(parts.context.assistant.system_prompt or "", turn.state.start.variables or {})
                )
        has_rules = bool(self.settings().permissions.deny)
        await running.connection.set_mode(turn, parts.context.mode, has_rules=has_rules)
        return running.connection, recap

    def _blocks(self, turn: RunningTurn, connection: "AgentConnection", recap: str, sent: set[str]) -> list[Any]:
        own = (item for item in turn.state.items if not (isinstance(item, ToolItem) and item.source == FROM_AGENT))
        new = [item for item in context.visible(own) if isinstance(item, UserItem) and item.id not in sent]
        sent.update([turn.state.id, *(item.id for item in new)])
        blocks: list[JsonObject] = [
            {"type": "text", "text": text} for text in (recap, *(item.text for item in new)) if text
        ]
        images = [image for item in new for image in item.images or ()]
        if images and not (connection.abilities.prompt_capabilities and connection.abilities.prompt_capabilities.image):
            text = f"{connection.name} takes no images, so they were left out."
            turn.warn(sentence("agent.noImages", text, name=connection.name))
            return blocks
        return blocks + [
            {"type": "image", "mimeType": each.media_type, "data": base64.b64encode(self.blobs.get(each.blob)).decode()}
            for each in images
        ]


async def _offer_tools(running: _Running, parts: Assembly) -> "ToolServer | None":
    """Serve the features' shared tools, such as those for sub-agents, if the agent can use MCP over HTTP."""
    tools = parts.offered([*parts.contribution.tools, *parts.contribution.on_demand])
    able = running.connection.abilities.mcp_capabilities
    if tools and able and able.http:
        await asyncio.to_thread(import_module, "pillion.mcp.serving")
        from pillion.mcp.serving import ToolServer

        async def call(name: str, arguments: JsonObject) -> ToolResult:
            if running.connection.client.attending is None:
                return ToolResult("No turn is running.", failed=True)
            return await running.connection.client.serve(running.host.call(name, arguments))

        running.tools = ToolServer([each.spec for each in tools], call)
    return running.tools


def _continued(turn: RunningTurn, model: str) -> str | None:
    """The id of the agent's session, if that still knows the chat up to this turn."""
    thread = turn.log.thread
    before = list(thread.ancestry(turn.state.start.parent_id))
    last = next(
        (each for each in before if not any(getattr(item, "source", None) == BUILT_IN for item in each.items[:1])), None
    )
    if not (thread.remote and last and (thread.remote.model, thread.remote.turn_id) == (model, last.id)):
        return None
    return None if any((each.excluded_at or 0) > last.ordinal for each in before) else thread.remote.session_id


def _recap(turn: RunningTurn, instructions: str) -> str:
    own = {item.id for item in turn.state.items}
    said = [
        f"[{item.name} {item.title or ''}]" if isinstance(item, ToolItem) else f"{item.type.capitalize()}: {item.text}"
        for item in context.visible(turn.history())
        if item.id not in own and item.type != "reasoning"
    ]
    earlier = said and "<earlier_chat>\n{}\n</earlier_chat>".format(clip_middle("\n\n".join(said), _LONGEST_RECAP))
    return "\n\n".join(filter(None, [instructions, earlier or ""]))


async def _note_changes(turn: RunningTurn, tracker: Tracker, looks: list[Look | str]) -> None:
    """Record what the agent wrote by itself, so that it can be reviewed and undone too."""
    found = await tracker.after(looks)
    known = {change.path for item in turn.state.items if isinstance(item, ToolItem) for change in item.changes or ()}
    if changes := tuple(each for each in found.changes if each.path not in known):
        title = f"changed {len(changes)} file{'s' * (len(changes) > 1)} by itself"
        facts: JsonObject = {
            "title": title,
            "started_at": now(),
            "changes": changes,
            "new_folders": tuple(found.folders) or None,
            "removed_folders": tuple(found.removed_folders) or None,
            "uncovered": tuple(found.uncovered),
        }
        turn.add(
            ToolItem(
                **turn.place(),
                status="completed",
                name="external",
                arguments={},
                source=FROM_AGENT,
                output=title,
                **facts,
            )
        )
