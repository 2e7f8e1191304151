"""The things that a turn is made of."""

import json
from typing import Annotated, Literal

from pydantic import Field

from pillion.domain.access.rules import ALL_EDITS
from pillion.domain.errors import ErrorInfo
from pillion.domain.forms import FormField
from pillion.domain.paths import FilePath
from pillion.domain.record import JsonObject, Record

ItemStatus = Literal["running", "awaitingApproval", "completed", "failed", "denied", "interrupted", "discarded"]
Decision = Literal["allow", "allowForThread", "allowAlways", "deny"]
BUILT_IN = "builtIn"
UPDATE = "update"
"""The source of a message that tells the model what has changed since its system prompt was written."""


class Image(Record):
    """`blob` is the SHA-256 of the bytes. `description` stands in for them with a model that cannot see."""

    blob: str
    media_type: str
    name: str
    description: str | None = None


class Attachment(Record):
    """Text that goes to the model with a message. `kind` says what it came from, such as `file` or `selection`."""

    kind: str
    name: str
    text: str


class FileChange(Record):
    """A file before and after a tool touched it, as blobs. A side is absent where there was no file.

    `afterMode` is there only if the mode changed. A side that is a symbolic link has its target in place of a blob.
    `movedIn` says that a command may have moved the file here from a place that is not covered.
    """

    path: FilePath
    before: str | None = None
    after: str | None = None
    mode: int | None = None
    after_mode: int | None = None
    before_link: FilePath | None = None
    after_link: FilePath | None = None
    moved_in: bool | None = None


class Approval(Record):
    """Why an item waits for the user, and what they said.

    `rules` are what `allowForThread` and `allowAlways` would save; with none, only `allow` and `deny` are offered.
    With `threadRules`, `allowForThread` saves those wider rules instead.
    With a `question`, the answer is the `message` of an `allow`: one of `choices`, or any text. With a `form`, it is
    `values`, which are never stored. `shown` is the exact text to be approved, and `link` a page to open first.
    """

    reason: str | None = None
    rules: tuple[str, ...] | None = None
    thread_rules: tuple[str, ...] | None = None
    question: str | None = None
    choices: tuple[str, ...] | None = None
    form: tuple[FormField, ...] | None = None
    shown: str | None = None
    link: str | None = None
    decision: Decision | None = None
    values: JsonObject | None = Field(default=None, exclude=True)
    message: str | None = None


class BaseItem(Record):
    """`seq` is the item's place in its turn; items can finish in another order than they began."""

    id: str
    seq: int
    status: ItemStatus


class ModelOutput(BaseItem):
    """Items of one turn that share a `step` came in one response, from `model`.

    `replay` holds what a wire API wants back unchanged, such as signatures, under that API's name.
    """

    step: int = 0
    model: str | None = None
    replay: JsonObject | None = None


class UserItem(BaseItem):
    """A message added while the turn ran has the `step` whose request first carries it.

    A model is sent `prefix`, `text`, then `attachments`. With a `source`, such as `hook`, the user did not write it,
    but for `builtIn`: a slash command, which no model is sent.
    """

    type: Literal["user"] = "user"
    text: str
    step: int | None = None
    images: tuple[Image, ...] | None = None
    prefix: str | None = None
    attachments: tuple[Attachment, ...] | None = None
    source: str | None = None


class AssistantItem(ModelOutput):
    type: Literal["assistant"] = "assistant"
    text: str


class ReasoningItem(ModelOutput):
    type: Literal["reasoning"] = "reasoning"
    text: str


class ToolItem(ModelOutput):
    """A call and its result. `callId` is the provider's id for it, which need not be unique.

    `startedAt` is saved before the call may have any effect, so a call without it never ran.
    `title` names the target in a few words and `diff` is a unified diff of a proposed edit; both are for people only.
    `uncovered` says what a command may have changed beyond `changes`. With a `source`, no model made the call: it
    fetched something for the user's message, and a model is sent its output as part of that.
    `newFolders` are the folders that the call made, and `removedFolders` the empty ones that it removed.
    `fileVersion` is the blob of the file that a finding is about.
    `wrapped` says that the model made the call through `call_tool`, and is sent it back in that form.
    """

    type: Literal["tool"] = "tool"
    name: str
    arguments: JsonObject
    output: str = ""
    call_id: str | None = None
    title: str | None = None
    diff: str | None = None
    approval: Approval | None = None
    started_at: int | None = None
    ended_at: int | None = None
    images: tuple[Image, ...] | None = None
    changes: tuple[FileChange, ...] | None = None
    new_folders: tuple[FilePath, ...] | None = None
    removed_folders: tuple[FilePath, ...] | None = None
    uncovered: tuple[str, ...] | None = None
    file_version: str | None = None
    wrapped: bool | None = None
    source: str | None = None


class NoticeItem(BaseItem):
    """Something that Pillion tells or asks the user. Models never see it.

    The answer to a built-in slash `command` is Markdown, and may name a thread that the front `opens`.
    `parts` are the sentences of `text`, for a front that has words of its own.
    """

    type: Literal["notice"] = "notice"
    text: str
    level: Literal["info", "warning"] = "info"
    approval: Approval | None = None
    command: str | None = None
    opens: str | None = None
    parts: tuple[ErrorInfo, ...] | None = None


class CompactionItem(BaseItem):
    """Shortens what a model is sent of the items up to and including the item `through`.

    With `method` `prune` they lose their tool output; with `summary`, `text` takes their place.
    """

    type: Literal["compaction"] = "compaction"
    text: str
    method: Literal["prune", "summary"]
    through: str


Item = Annotated[
    UserItem | AssistantItem | ReasoningItem | ToolItem | NoticeItem | CompactionItem, Field(discriminator="type")
]


def is_open(item: Item) -> bool:
    return item.status in ("running", "awaitingApproval")


def extended(item: Item, text: str) -> Item:
    """The item after a delta."""
    if isinstance(item, ToolItem):
        return item.model_copy(update={"output": item.output + text})
    return item.model_copy(update={"text": item.text + text})


def standing_answers(approval: Approval) -> dict[Decision, str]:
    """The answers that save rules, each with a label that shows what it saves."""
    if not approval.rules:
        return {}
    in_chat = ", ".join("all edits" if rule == ALL_EDITS else rule for rule in approval.thread_rules or approval.rules)
    return {
        "allowForThread": f"Allow {in_chat} in this chat",
        "allowAlways": f"Always allow {', '.join(approval.rules)}",
    }


def subject_of(item: ToolItem | NoticeItem) -> str | None:
    """Exactly what is to be approved."""
    if isinstance(item, NoticeItem) or (item.approval and item.approval.question):
        return item.approval.shown if item.approval else None
    command = item.arguments.get("command") if item.name == "shell" else None
    return item.diff or str(command or json.dumps(item.arguments, indent=1, ensure_ascii=False))
