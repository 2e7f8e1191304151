"""Pillion's own backend. It builds the agent loop for a turn, from the settings as they are when the turn starts."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from weakref import WeakKeyDictionary

from pillion.agent import prompt
from pillion.agent.compaction import Compactor
from pillion.agent.context import ContextCache
from pillion.agent.limits import Breaker
from pillion.agent.loop import Agent
from pillion.agent.prefix import PrefixKeeper
from pillion.agent.side_request import ask_once
from pillion.agent.steps import StepNotes
from pillion.agent.toolset import ToolSet
from pillion.backends.assembly import Assembler, Assembly
from pillion.domain.interfaces.blobs import Blobs
from pillion.domain.interfaces.models import Model
from pillion.domain.settings.models import Parameters
from pillion.domain.settings.root import Settings
from pillion.domain.variables import filled
from pillion.providers.registry import ModelRegistry
from pillion.store.thread_log import ThreadLog
from pillion.turns.registry import Registry
from pillion.turns.running import RunningTurn


@dataclass(frozen=True)
class LoopBackend:
    settings: Callable[[], Settings]
    models: ModelRegistry
    assembler: Assembler
    registry: Registry
    blobs: Blobs
    _caches: WeakKeyDictionary[ThreadLog, ContextCache] = field(default_factory=WeakKeyDictionary)
    caution = None

    async def answer(self, turn: RunningTurn, model: str) -> None:
        resolved, parts = await self._assemble(turn, model)
        async with self.assembler.answering(turn, parts):
            await self._agent(turn, resolved, parts).run()

    async def compact(self, turn: RunningTurn, model: str) -> None:
        await self._agent(turn, *await self._assemble(turn, model)).compact()

    async def release(self, thread_id: str) -> None:
        """The loop runs nothing between turns."""

    async def aclose(self) -> None:
        """The loop runs nothing between turns."""

    async def _assemble(self, turn: RunningTurn, name: str) -> tuple[Model, Assembly]:
        failover = self.assembler.assistants.of(turn.log.thread.info).failover
        model = await self.models.resolve(name, self.settings().failover if failover is None else failover)
        budget = self.assembler.budget(turn)

        async def sample(instructions: str, text: str, most_tokens: int) -> str:
            budget.check()
            answer, usage = await ask_once(model, instructions, text, Parameters(max_tokens=most_tokens))
            budget.spend(model.info.ref, usage)
            return answer

        contributors = [*self.registry.contributors, *self.registry.shared_contributors]
        return model, await self.assembler.assemble(turn, model, budget, contributors, sample)

    def _agent(self, turn: RunningTurn, model: Model, parts: Assembly) -> Agent:
        settings, thread, added = self.settings(), turn.log.thread, parts.contribution
        assistant = parts.context.assistant
        cache = self._caches.get(turn.log) or self._caches.setdefault(turn.log, ContextCache())
        tools = ToolSet(
            parts.offered([*parts.core_tools, *added.tools]),
            parts.offered(added.on_demand),
            cache.mentions(thread.history()),
        )
        own = filled(assistant.system_prompt or "", turn.state.start.variables or {})
        tools.load_named(f"{own} {' '.join(f'`{name}`' for name in assistant.tools or ())}")
        role = prompt.role(own, tools=bool(tools.specs))
        began = date.fromtimestamp(thread.info.created_at / 1000)
        facts = prompt.facts(parts.area.workspace.roots, began, parts.context.mode if tools.specs else None)
        clean, info = turn.log.redactor.text, model.info
        basis = hashlib.sha256(ascii((info.ref, info.edit_format, role, assistant.tools)).encode()).hexdigest()[:16]
        notes = StepNotes(self.blobs, clean)
        prefix = PrefixKeeper(
            turn, basis, role, [*facts, *added.instructions], tools, added, clean, info.context_window, cache
        )
        if assistant.context_messages is None:  # otherwise old messages drop out, and updates with them
            prefix.resume(notes.last_prefix(thread.ancestry(turn.state.id)))

        async def summariser() -> Model:
            return await self.models.resolve(settings.compaction.model) if settings.compaction.model else model

        return Agent(
            turn=turn,
            model=model,
            prefix=prefix,
            parameters=assistant.parameters or Parameters(),
            pipeline=parts.pipeline.with_tools(tools),
            compactor=Compactor(turn, settings.compaction, summariser, parts.budget, added.observers),
            budget=parts.budget,
            breaker=Breaker(turn, self.registry.step_limit or settings.limits.steps),
            notes=notes,
            cache=cache,
            observers=added.observers,
            context_messages=assistant.context_messages,
        )
