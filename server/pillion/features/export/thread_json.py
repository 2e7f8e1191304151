"""A thread as one JSON document, with every branch and its images.

Invariant: a document is safe to share and to take from others. It carries no copy of a changed file, and no permission.
"""

import base64
import hashlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from pydantic import Field, ValidationError

from pillion.domain.errors import PillionError
from pillion.domain.events import Event, HeadMoved, ItemEvent, ThreadUpdated, TurnCompleted, TurnExcluded, TurnStarted
from pillion.domain.interfaces.blobs import Blobs
from pillion.domain.items import Item, ToolItem, UserItem, is_open
from pillion.domain.record import Record, fault_of
from pillion.domain.reports.transfer import Tally
from pillion.domain.summary import ThreadSummary
from pillion.domain.thread import Thread, Turn
from pillion.store.threads import THREAD_ID, ThreadStore, new_log
from pillion.workspace.tracking import BEFORE_EXPORT

VERSION = 1


class _Document(Record):
    """`turns` are in the order of their making, and `head` ends the active branch. `images` are in base64, by blob."""

    format: Literal["pillion-thread"]
    version: int
    thread: ThreadSummary
    head: str | None = None
    turns: tuple[Turn, ...]
    images: dict[str, str] = Field(default_factory=dict)


def as_json(thread: Thread, blobs: Blobs) -> str:
    turns = [turn.snapshot() for turn in thread.turns.values()]
    images = {}
    for item in (item for turn in turns for item in turn.items if isinstance(item, UserItem | ToolItem)):
        for image in item.images or ():
            with suppress(PillionError):
                images[image.blob] = base64.b64encode(blobs.get(image.blob)).decode()
    document = _Document(
        format="pillion-thread",
        version=VERSION,
        thread=thread.summary(),
        head=thread.head,
        turns=tuple(turn.model_copy(update={"items": tuple(map(_portable, turn.items))}) for turn in turns),
        images=images,
    )
    return document.model_dump_json(indent=2, exclude_none=True) + "\n"


def bring_in(text: str, store: ThreadStore, blobs: Blobs, tally: Tally) -> str:
    """Returns the thread's id: its own, unless a thread that lacks some of its turns has that one."""
    document = _parsed(text)
    try:
        images = [base64.b64decode(data) for data in document.images.values()]
    except ValueError:
        raise PillionError("invalid", "An image in this file is not base64; export the chat again.").coded(
            "import.badImage"
        ) from None
    info, turn_ids = document.thread, [turn.id for turn in document.turns]
    log = new_log(info.workspace, info.created_at, _events(document))
    for image in images:
        blobs.put(image)
    thread_id = info.id
    if not THREAD_ID.fullmatch(thread_id) or (
        store.has(thread_id) and set(turn_ids) - store.open(thread_id).thread.turns.keys()
    ):
        thread_id = hashlib.sha256(log).hexdigest()[:12]
    tally.count("chats", new=store.install(thread_id, log))
    return thread_id


def _parsed(text: str) -> _Document:
    try:
        document = _Document.model_validate_json(text)
    except ValidationError as error:
        raise PillionError("invalid", f"This is not a chat that Pillion exported as JSON ({fault_of(error)}).").coded(
            "import.notAChat", detail=fault_of(error)
        ) from None
    if document.version > VERSION:
        raise PillionError("invalid", "A newer Pillion exported this chat; update to import it.").coded("file.newer")
    return document


def _events(document: _Document) -> Iterator[Event]:
    info = document.thread
    overrides = info.overrides and info.overrides.model_copy(update={"mode": None})
    yield ThreadUpdated(title=info.title if info.named else None, assistant_id=info.assistant_id, overrides=overrides)
    for turn in document.turns:
        yield TurnStarted(turn_id=turn.id, parent_id=turn.parent_id, at=turn.started_at, model=turn.model)
        yield from (ItemEvent(kind="item.completed", turn_id=turn.id, item=_portable(item)) for item in turn.items)
        status = "interrupted" if turn.status == "running" else turn.status
        yield TurnCompleted(
            turn_id=turn.id, at=turn.started_at, status=status, usage=turn.usage, context=turn.context, error=turn.error
        )
    yield from (TurnExcluded(turn_id=turn.id, excluded=True) for turn in document.turns if turn.excluded)
    yield HeadMoved(turn_id=document.head)


def _portable(item: Item) -> Item:
    if is_open(item):
        item = item.model_copy(update={"status": "interrupted"})
    if isinstance(item, ToolItem) and (item.changes or item.new_folders or item.removed_folders):
        forgotten = dict.fromkeys(("changes", "new_folders", "removed_folders"))
        return item.model_copy(update={**forgotten, "uncovered": (BEFORE_EXPORT,)})
    return item
