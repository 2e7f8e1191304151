"""What a list shows of a thread. It is reduced without the thread's turns, so the index can go on from any offset."""

from pillion.domain.assistants import DEFAULT_ASSISTANT, Overrides
from pillion.domain.events import Event, ItemEvent
from pillion.domain.items import UserItem
from pillion.domain.paths import FilePath
from pillion.domain.record import Record
from pillion.domain.usage import Usage

_TITLE_LENGTH = 60


class ThreadSummary(Record):
    """Until it is `named`, its title is its opening words. `usage` covers every branch, since all were paid for."""

    id: str
    title: str = ""
    named: bool = False
    workspace: FilePath | None = None
    assistant_id: str = DEFAULT_ASSISTANT
    parent_id: str | None = None
    overrides: Overrides | None = None
    pinned: bool = False
    binned: bool = False
    created_at: int = 0
    updated_at: int = 0
    usage: Usage = Usage.model_construct()


class SummaryReducer:
    """Gathers changes, and makes a new summary only when one is asked for: a long log has thousands."""

    def __init__(self, summary: ThreadSummary) -> None:
        self.thread_id = summary.id
        self.updated_at = summary.updated_at
        self._summary = summary
        self._titled = bool(summary.title)
        self._changes: dict[str, object] = {}
        self._spent: list[Usage] = []

    @property
    def summary(self) -> ThreadSummary:
        if self._changes or self._spent or self.updated_at != self._summary.updated_at:
            totals = {"updated_at": self.updated_at, "usage": Usage.total([self._summary.usage, *self._spent])}
            self._summary = self._summary.model_copy(update=self._changes | totals)
            self._changes, self._spent = {}, []
        return self._summary

    def begin(self, at: int, workspace: str | None) -> None:
        self.updated_at = at
        self._changes |= {"created_at": at, "workspace": workspace}

    def apply(self, event: Event) -> None:
        if event.kind == "turn.started":
            self.updated_at = max(self.updated_at, event.at)
        elif event.kind == "turn.completed":
            self.updated_at = max(self.updated_at, event.at)
            self._spent.append(event.usage)
        elif event.kind == "thread.updated":
            fields = ("assistant_id", "overrides", "pinned", "binned")
            self._changes |= {name: value for name in fields if (value := getattr(event, name)) is not None}
            self._spent += [event.usage] if event.usage else []
            if event.role:
                self._changes["parent_id"] = event.role.parent_id
            if event.title:
                self._entitle(event.title, named=True)
        elif (
            not self._titled
            and isinstance(event, ItemEvent)
            and isinstance(event.item, UserItem)
            and not event.item.source
        ):
            self._entitle(_opening_words(event.item.text), named=False)

    def _entitle(self, title: str, *, named: bool) -> None:
        self._changes |= {"title": title, "named": named}
        self._titled = bool(title)


def _opening_words(text: str) -> str:
    words = " ".join(text[: _TITLE_LENGTH * 10].split())
    return words if len(words) <= _TITLE_LENGTH else words[: _TITLE_LENGTH - 1] + "…"
