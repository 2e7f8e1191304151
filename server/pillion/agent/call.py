"""A tool call that is under way: its item, and what its tool may do to it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any

from pillion.domain.interfaces.outputs import Capture
from pillion.domain.interfaces.turns import ActiveTurn
from pillion.domain.items import Approval, FileChange, NoticeItem, ToolItem
from pillion.domain.permissions import Effect, Verdict
from pillion.domain.settings.permissions import PermissionSettings

MAX_OUTPUT = 60_000
Judge = Callable[[Sequence[Effect], Iterable[str]], Verdict]
Fetch = Callable[..., Awaitable[None]]
_NOBODY = "No turn was running, so the user could not be asked."


def approval_for(verdict: Verdict) -> Approval:
    return Approval(reason=verdict.reason, rules=verdict.rules or None, thread_rules=verdict.thread_rules or None)


class Call:
    """One call's item, and the RunningCall that its tool is given."""

    def __init__(
        self, turn: ActiveTurn, item: ToolItem, settings: PermissionSettings, judge: Judge, fetch: Fetch
    ) -> None:
        self.item = item
        self.settings = settings
        self._turn = turn
        self._judge = judge
        self._fetch = fetch

    def amend(self, **changes: Any) -> None:
        self.item = self.item.model_copy(update=changes)
        self._turn.amend(self.item.id, **changes)

    async def wait_for(self, approval: Approval, item_id: str | None = None) -> Approval:
        try:
            async with asyncio.timeout(self.settings.approval_timeout):
                return await self._turn.ask(item_id or self.item.id, approval)
        except TimeoutError:
            message = f"No answer came within {self.settings.approval_timeout:g} seconds."
            return approval.model_copy(update={"decision": "deny", "message": message})

    async def fetch(self, name: str, /, **arguments: Any) -> None:
        await self._fetch(name, **arguments)

    def show(self, text: str) -> None:
        self._turn.extend(self.item.id, text)

    def capture(self) -> Capture:
        return self._turn.outputs.capture()

    async def fitted(self, output: str) -> str:
        if len(output) <= MAX_OUTPUT:
            return output
        await asyncio.to_thread((capture := self.capture()).add, output)
        return await capture.take()

    async def record(
        self,
        changes: Sequence[FileChange],
        uncovered: Sequence[str] | None = None,
        folders: Sequence[str] | None = None,
        removed_folders: Sequence[str] = (),
    ) -> None:
        self.amend(
            changes=tuple(changes) or None,
            uncovered=None if uncovered is None else tuple(uncovered),
            new_folders=self.item.new_folders if folders is None else tuple(folders) or None,
            removed_folders=tuple(removed_folders) or None,
        )
        await self._turn.require_saved(durably=True)

    async def ask(self, question: str, choices: Sequence[str]) -> str | None:
        answer = await self.wait_for(Approval(question=question, choices=tuple(choices) or None))
        self.amend(status="running", approval=answer)
        return None if answer.decision == "deny" else answer.message or "Yes."

    def judge(self, effects: Sequence[Effect], also_allowed: Iterable[str]) -> Verdict:
        return self._judge(effects, also_allowed)

    async def confirm(self, text: str, verdict: Verdict) -> Approval:
        if self._turn.ended:
            return Approval(decision="deny", message=_NOBODY)
        self._turn.add(notice := NoticeItem(**self._turn.place(), status="running", text=text))
        try:
            answer = await self.wait_for(approval_for(verdict).model_copy(update={"reason": None}), notice.id)
        except asyncio.CancelledError:
            self._turn.amend(notice.id, status="interrupted")
            raise
        self._turn.amend(notice.id, status="denied" if answer.decision == "deny" else "completed", approval=answer)
        return answer
