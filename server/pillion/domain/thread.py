"""The reducer that builds a thread from its events.

Invariants: turns form a tree, and the active branch is the path from the root to `head`. A finished item never changes.
The reducer accepts any order and any gaps, so a damaged record costs only what it held.
"""

from bisect import insort
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal

from pillion.domain.agents import Remote, Role
from pillion.domain.errors import ErrorInfo, PillionError
from pillion.domain.events import (
    Event,
    ItemEvent,
    TurnCompleted,
    TurnOutcome,
    TurnStarted,
    TurnUpdated,
)
from pillion.domain.items import CompactionItem, Item, extended, is_open
from pillion.domain.permissions import Mode
from pillion.domain.record import Record
from pillion.domain.summary import SummaryReducer, ThreadSummary
from pillion.domain.undo import UndoLog
from pillion.domain.usage import ContextUse, Step, Usage


class Turn(Record):
    """Where there are several turns at this place, `siblings` has all their ids, oldest first."""

    id: str
    parent_id: str | None = None
    status: Literal["running"] | TurnOutcome
    items: tuple[Item, ...]
    started_at: int
    model: str | None = None
    mode: Mode | None = None
    usage: Usage
    context: ContextUse | None = None
    error: ErrorInfo | None = None
    siblings: tuple[str, ...] | None = None
    excluded: bool | None = None


class ThreadPage(Record):
    """Turns of the active branch, oldest first. `warnings` tell of damaged records or a newer format."""

    thread: ThreadSummary
    turns: tuple[Turn, ...]
    has_earlier: bool
    warnings: tuple[str, ...]
    warning_parts: tuple[ErrorInfo, ...] | None = None


@dataclass(slots=True, eq=False)
class TurnState:
    start: TurnStarted
    items: list[Item] = field(default_factory=list)
    totals: TurnUpdated | TurnCompleted | None = None
    steps: tuple[Step, ...] = ()
    ordinal: int = 0
    excluded_at: int | None = None  # how many turns the thread had then

    @property
    def id(self) -> str:
        return self.start.turn_id

    @property
    def end(self) -> TurnCompleted | None:
        return self.totals if isinstance(self.totals, TurnCompleted) else None

    @property
    def usage(self) -> Usage:
        return self.totals.usage if self.totals else Usage()

    @property
    def context(self) -> ContextUse | None:
        return self.totals.context if self.totals else None

    @property
    def answer(self) -> str:
        """The model's last words."""
        said = (item.text for item in reversed(self.items) if item.type == "assistant" and item.status != "discarded")
        return next((text.strip() for text in said if text.strip()), "")

    def find(self, item_id: str) -> Item | None:
        index = self._index(item_id)
        return None if index is None else self.items[index]

    def snapshot(self, siblings: tuple[str, ...] | None = None) -> Turn:
        return Turn(
            id=self.id,
            parent_id=self.start.parent_id,
            status=self.end.status if self.end else "running",
            items=tuple(self.items),
            started_at=self.start.at,
            model=self.start.model,
            mode=self.start.mode,
            usage=self.usage,
            context=self.context,
            error=self.end.error if self.end else None,
            siblings=siblings,
            excluded=self.excluded_at is not None or None,
        )

    def events(self) -> Iterator[Event]:
        """The fewest that make this turn again."""
        yield self.start
        for item in self.items:
            yield ItemEvent(kind="item.started" if is_open(item) else "item.completed", turn_id=self.id, item=item)
        if self.end:
            yield self.end

    def put(self, item: Item) -> bool:
        if not self.items or item.seq > self.items[-1].seq:
            self.items.append(item)
        elif (index := self._index(item.id)) is None:
            insort(self.items, item, key=attrgetter("seq"))
        elif is_open(self.items[index]):
            self.items[index] = item
        else:
            return False
        return True

    def extend(self, item_id: str, text: str) -> bool:
        item = self.find(item_id)
        return item is not None and is_open(item) and self.put(extended(item, text))

    def _index(self, item_id: str) -> int | None:
        return next((at for at in reversed(range(len(self.items))) if self.items[at].id == item_id), None)


@dataclass
class Thread:
    reducer: SummaryReducer
    allow: tuple[str, ...] = ()
    role: Role | None = None
    agents: tuple[str, ...] = ()
    handled: tuple[str, ...] = ()
    remote: Remote | None = None
    head: str | None = None
    turns: dict[str, TurnState] = field(default_factory=dict)
    unfinished: dict[str, TurnState] = field(default_factory=dict)
    children: dict[str | None, list[str]] = field(default_factory=dict)
    undo: UndoLog = field(default_factory=UndoLog)

    @classmethod
    def empty(cls, thread_id: str) -> "Thread":
        return cls(SummaryReducer(ThreadSummary(id=thread_id)))

    @property
    def info(self) -> ThreadSummary:
        return self.reducer.summary

    @property
    def id(self) -> str:
        return self.reducer.thread_id

    def apply(self, event: Event) -> bool:
        """Apply one event. Returns False for a stale one, which changed nothing."""
        if applied := self._apply(event):
            self.reducer.apply(event)
        return applied

    def _apply(self, event: Event) -> bool:
        match event.kind:  # not by class: a failed isinstance is slow on pydantic models
            case "item.completed" | "item.started" | "item.updated":
                return self._turn(event.turn_id).put(event.item)
            case "item.delta":
                return self._turn(event.turn_id).extend(event.item_id, event.text)
            case "turn.started":
                return self._begin(event)
            case "turn.completed" | "turn.updated":
                return self._total(event)
            case "head.moved":
                if event.turn_id is not None and event.turn_id not in self.turns:
                    return False
                self.head = event.turn_id
            case "turn.excluded":
                if event.turn_id not in self.turns:
                    return False
                self.turns[event.turn_id].excluded_at = len(self.turns) if event.excluded else None
            case "thread.updated":
                self.allow += event.allow or ()
                self.agents += event.agents or ()
                self.handled += event.handled or ()
                self.role, self.remote = event.role or self.role, event.remote or self.remote
            case _:
                return self.undo.apply(event, len(self.turns))
        return True

    def turn(self, turn_id: str) -> TurnState:
        if turn_id not in self.turns:
            raise PillionError("notFound", "There is no such turn in this chat; read the chat again.").coded(
                "turn.gone"
            )
        return self.turns[turn_id]

    def ancestry(self, turn_id: str | None) -> Iterator[TurnState]:
        """From that turn back to the first."""
        while turn_id is not None:
            turn = self.turns[turn_id]
            yield turn
            turn_id = turn.start.parent_id

    def branch(self) -> list[TurnState]:
        return list(self.ancestry(self.head))[::-1]

    def history(self) -> list[Item]:
        return [item for _, items in self.included() for item in items]

    def included(self) -> Iterator[tuple[TurnState, list[Item]]]:
        """The active branch without its excluded turns, and without the summaries that may still tell of them."""
        tainted_before = 0
        for turn in self.branch():
            if turn.excluded_at is not None:
                tainted_before = max(tainted_before, turn.excluded_at)
            elif turn.ordinal < tainted_before:
                yield turn, [item for item in turn.items if not isinstance(item, CompactionItem)]
            else:
                yield turn, turn.items

    def siblings(self, turn_id: str) -> tuple[str, ...] | None:
        ids = self.children[self.turns[turn_id].start.parent_id]
        return tuple(ids) if ids[1:] else None

    def latest_under(self, turn_id: str) -> str:
        """The newest turn that is this one or descends from it."""
        family = {turn_id}
        for turn in self.turns.values():
            if turn.start.parent_id in family:
                family.add(turn_id := turn.id)
        return turn_id

    def prompts(self) -> list[str]:
        """What the user typed on the active branch, oldest first."""
        return [item.text for turn in self.branch() for item in turn.items if item.type == "user" and not item.source]

    def summary(self) -> ThreadSummary:
        usage = sum((turn.usage for turn in self.unfinished.values()), self.info.usage)
        return self.info.model_copy(update={"usage": usage})

    def _begin(self, start: TurnStarted) -> bool:
        if start.turn_id in self.turns:
            return False
        if start.parent_id is not None and start.parent_id not in self.turns:
            start = start.model_copy(update={"parent_id": self.head})
        self.turns[start.turn_id] = self.unfinished[start.turn_id] = TurnState(start, ordinal=len(self.turns))
        self.children.setdefault(start.parent_id, []).append(start.turn_id)
        self.head = start.turn_id
        return True

    def _total(self, totals: TurnUpdated | TurnCompleted) -> bool:
        turn = self._turn(totals.turn_id)
        if turn.end:
            return False
        turn.totals = totals
        if isinstance(totals, TurnCompleted):
            turn.steps = totals.steps or turn.steps
            del self.unfinished[turn.id]
        elif totals.step:
            turn.steps += (totals.step,)
        return True

    def _turn(self, turn_id: str) -> TurnState:
        if turn_id not in self.turns:  # its first record was damaged
            self._begin(TurnStarted(turn_id=turn_id, parent_id=self.head, at=self.info.created_at))
        return self.turns[turn_id]
