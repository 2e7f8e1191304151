"""What the user does with sub-agents, from any front."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from pillion.agent.pipeline import Pipeline
from pillion.agent.toolset import ToolSet
from pillion.domain.errors import CodedError, ErrorInfo, PillionError, ToolError, sentence
from pillion.domain.interfaces.tools import CallScope, PreparedCall, Tool
from pillion.domain.items import BUILT_IN, ToolItem
from pillion.domain.record import JsonObject
from pillion.domain.settings.root import Settings
from pillion.domain.text import fenced, well_formed
from pillion.domain.thread import Thread, TurnState
from pillion.features.subagents.tools import AgentTools
from pillion.threads.agent_tree import role_of
from pillion.tools.simple import SimpleTool
from pillion.turns.prompt import Prompt
from pillion.turns.running import RunningTurn
from pillion.turns.slash_command import CommandResult, CommandWork, answer, code, escaped, listing, plain

_T = TypeVar("_T")


@dataclass(frozen=True)
class AgentCommands:
    settings: Callable[[], Settings]
    shared: AgentTools

    async def agents(self, thread: Thread, arguments: str) -> CommandResult:
        supervisor, merger = self.shared.supervisor, self.shared.merger
        action, _, name = arguments.partition(" ")
        if not action:
            nodes = supervisor.agent_tree.tree(thread.id) if thread.id else []
            lines = [
                f"{'↳ ' * (each.depth - 1)}{code(each.name)} {'closed' if each.closed else each.state}. "
                f"{plain(each.activity)}"
                for each in nodes
            ]
            return listing(lines, sentence("command.noAgents", "This chat has no sub-agents."))
        child = supervisor.agent_tree.child(thread, name)
        match action.lower():
            case "open":
                return CommandResult(opens=child.id)
            case "diff":
                if diff := await merger.diff(child):
                    return CommandResult(text=fenced(diff, "diff"))
                return answer(sentence("command.allMerged", "Nothing is unmerged."))
            case "merge":
                return CommandResult(text=plain(await self.merge(child), 4_000))
            case "mark":
                return CommandResult(text=plain(await self.merge(child, mark=True), 4_000))
            case "resolve":
                try:
                    return answer(escaped(await self.shared.resolve(child)))
                except ToolError as error:
                    raise PillionError.of(error.info) from None
            case "stop":
                await supervisor.turns.interrupt(child.id)
                return answer(sentence("command.stopped", "Stopped."))
            case "close":
                return answer(escaped(await merger.close(child)))
        raise PillionError(
            "invalid", "After /agents, write open, diff, merge, resolve, mark, stop or close, and a name."
        ).coded("agent.usage")

    def work(self, thread: Thread, arguments: str) -> CommandWork | None:
        """A merge that is sent as a message is made in that message's turn."""
        action, _, name = arguments.partition(" ")
        if action.lower() not in ("merge", "mark"):
            return None
        child = self.shared.supervisor.agent_tree.child(thread, name)

        async def merge(turn: RunningTurn) -> CommandResult:
            refusals: list[ErrorInfo] = []
            await self._merge_in(turn, child, mark=action.lower() == "mark", refusals=refusals)
            return CommandResult(text=plain(_outcome(turn.state, refusals), 4_000))

        return merge

    async def merge(self, child: Thread, *, mark: bool = False) -> str:
        """Merge in a turn of the parent, so that it can be rewound and the model knows of it. Deny rules hold."""
        role = role_of(child)
        return await self.merge_as(role.parent_id, f"/agents {'mark' if mark else 'merge'} {role.name}", child, mark)

    async def merge_as(self, thread_id: str, message: str, child: Thread, mark: bool) -> str:
        """Merge in a new turn of that thread, which shows `message`. Returns what the merge did."""
        turns = self.shared.supervisor.turns
        refusals: list[ErrorInfo] = []
        work = partial(self._merge_in, child=child, mark=mark, refusals=refusals)
        turn_id = await turns.start(thread_id, Prompt(message, source=BUILT_IN), work, model=None, mode=None)
        return _outcome(await turns.finished(thread_id, turn_id), refusals)

    async def _merge_in(self, turn: RunningTurn, child: Thread, *, mark: bool, refusals: list[ErrorInfo]) -> None:
        tools = ToolSet([_noting_failures(self.shared.merge_tool(lambda _: child), refusals)])
        await Pipeline(turn, tools, "unrestricted", lambda: self.settings().permissions).fetch(
            "merge_agent", agent=child.id, **({"on_conflict": "mark"} if mark else {})
        )


def _noting_failures(tool: Tool, failures: list[ErrorInfo]) -> Tool:
    """A call's item keeps only the English of why it failed, so the error itself is put in `failures`."""

    async def noted(work: Awaitable[_T]) -> _T:
        try:
            return await work
        except CodedError as error:
            failures.append(error.info)
            raise

    async def prepare(arguments: JsonObject, scope: CallScope) -> PreparedCall:
        prepared = await noted(tool.prepare(arguments, scope))
        return replace(prepared, run=lambda call: noted(prepared.run(call)))

    return SimpleTool(tool.spec, tool.read_only, prepare)


def _outcome(turn: TurnState, refusals: Sequence[ErrorInfo]) -> str:
    """What the turn's merge did. Raises PillionError if it was not made."""
    call = next((item for item in turn.items if isinstance(item, ToolItem)), None)
    if call is None or call.status != "completed":
        if not (call and call.output):
            raise PillionError("invalid", "The merge was stopped.").coded("merge.stopped")
        as_saved = (each.cleaned(well_formed) for each in refusals)
        known = next((each for each in as_saved if each.code and each.message == call.output), None)
        raise PillionError.of(known or sentence("merge.failed", call.output, detail=call.output), "invalid")
    return call.output
